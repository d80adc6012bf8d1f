package orbit

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// ParseElements reads the element sets of the wanted satellites: as TLEs, or as Orbit Mean-Elements Messages in CSV or JSON.
func ParseElements(text string, wanted func(number int) bool) ([]TLE, error) {
	text = strings.TrimPrefix(text, "\uFEFF")
	trimmed := strings.TrimSpace(text)
	heading, _, _ := strings.Cut(trimmed, "\n")
	var messages []message
	var err error
	switch {
	case strings.HasPrefix(trimmed, "["):
		err = json.Unmarshal([]byte(trimmed), &messages)
	case strings.HasPrefix(trimmed, "{"):
		err = json.Unmarshal([]byte("["+trimmed+"]"), &messages)
	case strings.Contains(heading, ",") && strings.Contains(strings.ToUpper(heading), "MEAN_MOTION"):
		messages, err = messagesInCSV(strings.ReplaceAll(trimmed, "\r", "\n"))
	case strings.Contains(text, "MEAN_MOTION"):
		return nil, errors.New("it is OMM, but neither JSON nor CSV with commas and with its keywords on the first line; download it as one of those")
	default:
		return ParseTLEs(text, wanted)
	}
	if err != nil {
		return nil, fmt.Errorf("it is not sound OMM (%w); download it again", err)
	}
	var sets []TLE
	for i, m := range messages {
		number, err := strconv.Atoi(strings.TrimSuffix(m.text("NORAD_CAT_ID"), ".0"))
		if err != nil || !wanted(number) {
			continue
		}
		set, err := m.elements(number)
		if err != nil {
			return nil, fmt.Errorf("element set %d %w; download it again", i+1, err)
		}
		sets = append(sets, set)
	}
	return sets, nil
}

// message is an OMM by its keywords. CelesTrak's JSON has numbers where Space-Track's has texts.
type message map[string]any

func (m message) text(keyword string) string {
	if m[keyword] == nil {
		return ""
	}
	return strings.TrimSpace(fmt.Sprint(m[keyword]))
}

func messagesInCSV(text string) (messages []message, err error) {
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil {
		return nil, err
	}
	for _, row := range rows[1:] {
		m := message{}
		for i, keyword := range rows[0] {
			m[strings.ToUpper(strings.TrimSpace(keyword))] = row[i]
		}
		messages = append(messages, m)
	}
	return messages, nil
}

// epoch is in UTC, unless it has a zone. Its day may be counted from the start of the year.
func (m message) epoch() (time.Time, error) {
	for _, day := range []string{time.DateOnly, "2006-002"} {
		for _, zone := range []string{"", "Z07:00", "Z0700", "Z07"} {
			if epoch, err := time.Parse(day+"T15:04:05"+zone, strings.Replace(m.text("EPOCH"), " ", "T", 1)); err == nil {
				return epoch.UTC(), nil
			}
		}
	}
	return time.Time{}, fmt.Errorf("has %q for its EPOCH, where a time such as 2026-03-01T12:00:00 belongs", m.text("EPOCH"))
}

func (m message) elements(number int) (TLE, error) {
	epoch, bad := m.epoch()
	within := func(keyword string, low, high float64) float64 {
		value, err := strconv.ParseFloat(m.text(keyword), 64)
		if err != nil || !(value >= low && value <= high) {
			bad = fmt.Errorf("has %q for its %s, where a number from %v to %v belongs", m.text(keyword), keyword, low, high)
		}
		return value
	}
	set := TLE{
		Number: number, Epoch: float64(epoch.UnixMicro()) / 1e6, Drag: within("BSTAR", -9, 9), Eccentricity: within("ECCENTRICITY", 0, 0.999),
		Inclination: within("INCLINATION", 0, 180) * degree, Node: within("RA_OF_ASC_NODE", 0, 360) * degree,
		Perigee: within("ARG_OF_PERICENTER", 0, 360) * degree, Anomaly: within("MEAN_ANOMALY", 0, 360) * degree,
		Motion: within("MEAN_MOTION", 0, 20) * revolutionsADay,
	}
	if bad != nil {
		return TLE{}, bad
	}
	set.Text = set.lines(epoch)
	return set, nil
}

// lines writes the elements as a TLE, which is how a scene records them.
func (t *TLE) lines(epoch time.Time) string {
	digits, exponent := 0.0, 0
	if math.Abs(t.Drag) >= 1e-10 {
		exponent = int(math.Floor(math.Log10(math.Abs(t.Drag)))) + 1
		digits = min(math.Round(math.Abs(t.Drag)/math.Pow10(exponent-5)), 99999)
	}
	sign := " "
	if t.Drag < 0 {
		sign = "-"
	}
	day := float64(epoch.YearDay()) + math.Mod(t.Epoch, Day)/Day
	one := fmt.Sprintf("1 %05dU          %02d%012.8f  .00000000  00000+0 %s%05.0f%+d 0  999", t.Number, epoch.Year()%100, day, sign, digits, exponent)
	two := fmt.Sprintf("2 %05d %8.4f %8.4f %07.0f %8.4f %8.4f %11.8f    0",
		t.Number, t.Inclination/degree, t.Node/degree, t.Eccentricity*1e7, t.Perigee/degree, t.Anomaly/degree, t.Motion/revolutionsADay)
	return fmt.Sprintf("%s%d\n%s%d", one, checksumOf(one), two, checksumOf(two))
}
