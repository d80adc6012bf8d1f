package orbit

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// TLE is a two-line element set. Angles are in radians.
type TLE struct {
	Text   string
	Number int // in NORAD's catalogue
	Epoch  float64

	Drag, Inclination, Node, Eccentricity, Perigee, Anomaly float64
	Motion                                                  float64 // radians a minute
}

const (
	tleColumns      = 69
	degree          = math.Pi / 180
	revolutionsADay = 2 * math.Pi / 1440
)

// ParseTLEs reads the element sets of the wanted satellites. Other lines are passed over.
func ParseTLEs(text string, wanted func(number int) bool) (sets []TLE, err error) {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if !strings.HasPrefix(line, "1 ") || len(line) < 7 {
			continue
		}
		number, err := strconv.Atoi(strings.TrimSpace(line[2:7]))
		if err != nil || !wanted(number) {
			continue
		}
		set, err := parseTLE(line, lines[min(i+1, len(lines)-1)])
		if err != nil {
			return nil, fmt.Errorf("line %d: the element set %w; download it again", i+1, err)
		}
		set.Number = number
		sets = append(sets, set)
	}
	return sets, nil
}

func parseTLE(one, two string) (TLE, error) {
	if len(one) < tleColumns || len(two) < tleColumns || two[0] != '2' || one[2:7] != two[2:7] {
		return TLE{}, errors.New("is not two lines of 69 columns")
	}
	if !checksumHolds(one) || !checksumHolds(two) {
		return TLE{}, errors.New("fails its checksum")
	}
	var bad error
	number := func(field string) float64 {
		value, err := strconv.ParseFloat(strings.ReplaceAll(field, " ", ""), 64)
		if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
			bad = fmt.Errorf("has %q for a number", field)
		}
		return value
	}
	year := 1957 + (int(number(one[18:20]))+43)%100
	return TLE{
		Text:         one[:tleColumns] + "\n" + two[:tleColumns],
		Epoch:        float64(time.Date(year, 1, 0, 0, 0, 0, 0, time.UTC).Unix()) + number(one[20:32])*Day,
		Drag:         number(one[53:54] + "." + one[54:59] + "e" + one[59:61]),
		Inclination:  number(two[8:16]) * degree,
		Node:         number(two[17:25]) * degree,
		Eccentricity: number("." + two[26:33]),
		Perigee:      number(two[34:42]) * degree,
		Anomaly:      number(two[43:51]) * degree,
		Motion:       number(two[52:63]) * revolutionsADay,
	}, bad
}

func checksumHolds(line string) bool { return checksumOf(line) == int(line[tleColumns-1]-'0') }

func checksumOf(line string) int {
	sum := 0
	for _, c := range line[:tleColumns-1] {
		if c >= '0' && c <= '9' {
			sum += int(c - '0')
		} else if c == '-' {
			sum++
		}
	}
	return sum % 10
}

// Nearest returns the satellite's set whose epoch is nearest to a time.
func Nearest(sets []TLE, number int, time float64) (best TLE, found bool) {
	for _, set := range sets {
		if set.Number == number && (!found || math.Abs(set.Epoch-time) < math.Abs(best.Epoch-time)) {
			best, found = set, true
		}
	}
	return best, found
}
