package meteor

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/internal/swath/orbit"
	"github.com/skybeam-project/skybeam/schema"
	"github.com/skybeam-project/skybeam/schema/option"
)

// Hints is what the user knows of a stream. What the stream says itself of its date and its satellite comes first.
type Hints struct {
	TLEs      []orbit.TLE
	Date      time.Time // midnight in UTC, or zero
	Satellite string
}

// Cut is a scene, and where its lines are in a stream.
type Cut struct {
	Scene    schema.Scene
	From, To int64
	Keys     []int64 // of the units that were received
	Lines    []int32 // at which each of them starts
}

// Pass is an unbroken run of the scan.
type Pass struct {
	Satellite  string    `json:"satellite"`
	Instrument string    `json:"instrument"`
	Link       string    `json:"link"`
	Start      time.Time `json:"start"`
	End        time.Time `json:"end"`
	Lines      int64     `json:"lines"`
	LostLines  int64     `json:"lost_lines"`
	Channels   []int     `json:"channels"`
	Orbit      string    `json:"orbit"`
	// ClockCorrection is the most that was added to the packets' times, by the satellite's other clocks.
	ClockCorrection float64 `json:"clock_correction_seconds"`
	// TLEDistance is how far the TLE lies from the on-board positions. It is nil unless there were both.
	TLEDistance *float64 `json:"tle_distance_km"`
}

// Plan is the scenes of some streams.
type Plan struct {
	Cuts   []Cut
	Passes []Pass
	Losses Losses
	// LeftOut says why each file or pass that has no scenes could not be used.
	LeftOut []error
	// PassesOffDate send a date of their own that is not the one in the hints.
	PassesOffDate int
}

// Add plans a stream's scenes from the surveys of all its splits, in order.
// It leaves out what cannot be used, and returns the first reason if that is everything.
func (p *Plan) Add(s *Stream, surveys []*Survey, hints *Hints) error {
	var units []Unit
	var losses Losses
	for _, survey := range surveys {
		for _, unit := range survey.Units {
			units = appendUnit(units, unit)
		}
		losses.add(survey.Losses)
	}
	f := s.format()
	losses.SkippedBytes = s.Size() - losses.Frames*int64(f.framing.size)
	for _, file := range s.Files {
		losses.SkippedBytes -= int64(len(file.Header))
	}
	losses.SkippedBytes = max(losses.SkippedBytes, 0)
	p.Losses.add(losses)

	faults := len(p.LeftOut)
	if f.records == nil {
		units = p.setClocks(s, units)
	}
	units, undated := s.date(units, hints.Date)
	p.LeftOut = append(p.LeftOut, undated...)
	timing, before := newTiming(f, units), len(p.Cuts)
	passes := withoutScraps(timing.passes(units), f.unitLines)
	p.Losses.UntimedLines += int64(f.unitLines * timing.unplaced(units, passes))
	for _, pass := range passes {
		file := &s.Files[s.fileAt(pass[0].First)]
		start, without := UTC(pass[0].Time), *p
		if pass[0].Dated && !hints.Date.IsZero() && !start.Truncate(24*time.Hour).Equal(hints.Date) {
			p.PassesOffDate++
		}
		if err := p.addPass(file, pass, timing, hints); err != nil {
			*p = without
			p.LeftOut = append(p.LeftOut, s.faultOf(pass, err))
		}
	}
	switch name := storage.Redact(s.Files[0].Path); {
	case len(p.Cuts) > before:
		return nil
	case len(p.LeftOut) > faults:
	case 2*losses.BadFrames > losses.Frames:
		p.LeftOut = append(p.LeftOut, option.Errorf("%s: %d of its %d frames fail their Reed-Solomon check; if only the parity is bad, pass %s",
			name, losses.BadFrames, losses.Frames, option.IgnoreParity))
	default:
		p.LeftOut = append(p.LeftOut, fmt.Errorf("%s: its %d frames of %s hold no lines whose times can be trusted; it is too short or too damaged", name, losses.Frames, f.link))
	}
	return p.LeftOut[faults]
}

// faultOf names the pass of which an error speaks.
func (s *Stream) faultOf(pass []slot, err error) error {
	layout := time.DateTime
	if pass[0].Time < 2*orbit.Day { // it has no date yet
		layout = time.TimeOnly
	}
	return fmt.Errorf("%s, the pass of %s UTC: %w", storage.Redact(s.Files[s.fileAt(pass[0].First)].Path), UTC(pass[0].Time).Format(layout), err)
}

func (p *Plan) addPass(file *File, pass []slot, timing timing, hints *Hints) error {
	f := &formats[file.Format]
	craft, err := identify(pass, hints)
	if err != nil {
		return err
	}
	withService := pass // a strip with no pixels may still have a position
	pass = slices.DeleteFunc(slices.Clone(pass), func(s slot) bool { return s.Channels == 0 })
	if len(pass) == 0 {
		return nil
	}
	start, period := timing.fit(pass)
	first, last := pass[0].index, pass[len(pass)-1].index
	path, err := craft.courseOf(withService, start+period*float64(first), start+period*float64(last+1), hints.TLEs)
	if err != nil {
		return err
	}
	template := schema.Scene{
		Satellite: craft.fullName(), Instrument: f.instrument, Link: f.link, Width: f.width, Bits: f.bits,
		Start: start + period*float64(first), LinePeriod: period / float64(f.unitLines),
		Lines: (last - first + 1) * f.unitLines, Channels: channelsOf(f, pass), Navigation: schema.Navigation{TLE: path.tle},
	}
	if f.cameras == 0 {
		craft.pointing.aim(&template)
	}
	if file.Header != nil {
		template.StationHeader = &file.Header
	}
	described := describe(&template, int64(len(pass)*f.unitLines))
	described.TLEDistance = path.tleKm
	for _, s := range pass {
		if s.mended || s.correction != 0 {
			p.Losses.MendedLines += int64(f.unitLines)
		}
		if math.Abs(s.correction) > math.Abs(described.ClockCorrection) {
			described.ClockCorrection = math.Round(s.correction*100) / 100
		}
	}
	p.Passes = append(p.Passes, described)
	for _, cut := range cutPass(f, template, pass) {
		if err := navigate(&cut.Scene, path); err != nil {
			return err
		}
		for camera := min(f.cameras, 1); camera <= f.cameras; camera++ {
			if camera > 0 {
				cut.Scene.Camera, cut.Scene.Optics = new(camera), kmssOptics(camera)
			}
			p.Cuts = append(p.Cuts, cut)
		}
	}
	return nil
}

// describe sums up a whole pass, of whose lines some were received.
func describe(s *schema.Scene, received int64) Pass {
	pass := Pass{
		Satellite: s.Satellite, Instrument: s.Instrument, Link: s.Link, Start: UTC(s.Start), End: UTC(s.LineTime(float64(s.Lines))),
		Lines: int64(s.Lines), LostLines: int64(s.Lines) - received, Orbit: "on-board positions",
	}
	if s.Navigation.TLE != nil {
		pass.Orbit = "TLE"
	}
	for _, channel := range s.Channels {
		pass.Channels = append(pass.Channels, channel.Number)
	}
	return pass
}

func channelsOf(f *format, pass []slot) (channels []schema.Channel) {
	counts := make([]int, len(f.channels))
	for _, s := range pass {
		for i := range counts {
			counts[i] += int(s.Channels >> i & 1)
		}
	}
	most := slices.Max(counts)
	for i, n := range counts {
		// A damaged header may name a channel that was never sent.
		if n > most/10 || n >= 16 {
			name := fmt.Sprint(f.instrument, " channel ", i+1)
			if f.channels[i] != "" {
				name += " (" + f.channels[i] + ")"
			}
			channels = append(channels, schema.Channel{Number: i + 1, Name: name, Coverage: float64(n) / float64(most)})
		}
	}
	return channels
}

// cutPass cuts a pass into scenes. Each repeats the first strip of the next, so that it can be resampled alone and leave no seam.
func cutPass(f *format, whole schema.Scene, pass []slot) (cuts []Cut) {
	lineOf := func(s slot) int { return (s.index - pass[0].index) * f.unitLines }
	from := func(line int) int {
		i, _ := slices.BinarySearchFunc(pass, line, func(s slot, line int) int { return cmp.Compare(lineOf(s), line) })
		return i
	}
	for top := 0; top == 0 || top+schema.StripLines < whole.Lines; top += f.sceneLines {
		slots := pass[from(top):from(top+f.sceneLines+schema.StripLines)]
		if len(slots) == 0 {
			continue
		}
		cut, lastStrip := Cut{Scene: whole, From: slots[0].First}, -1
		for _, s := range slots {
			line := lineOf(s) - top
			cut.Keys, cut.Lines, cut.To = append(cut.Keys, s.Key), append(cut.Lines, int32(line)), max(cut.To, s.Last+1)
			if strip := line / schema.StripLines; strip != lastStrip {
				cut.Scene.Strips, lastStrip = cut.Scene.Strips+1, strip
			}
		}
		cut.Scene.Start, cut.Scene.Lines = whole.LineTime(float64(top)), (lastStrip+1)*schema.StripLines
		cuts = append(cuts, cut)
	}
	return cuts
}
