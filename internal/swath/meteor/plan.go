package meteor

import (
	"cmp"
	"errors"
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
	// Unplaced keeps the passes that have no date or no orbit. Their scenes have no navigation.
	Unplaced bool `json:",omitempty"`
}

// Cut is a scene, and where its lines are in some streams.
type Cut struct {
	Scene  schema.Scene
	Pass   int // of the plan, from 1
	Ranges []Range
	Keys   []int64 // of the units that were received
	Lines  []int32 // at which each of them starts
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
	// Files are the recordings that have some of it. Copies is in how many takes, as from different receivers, they have it.
	Files  []string `json:"files"`
	Copies int      `json:"copies"`
}

// NoOrbit is the Orbit of a pass that cannot be placed.
const NoOrbit = "none"

// ErrUnplaced marks the fault of a pass that has an image, but lacks the time or the orbit to place it by.
var ErrUnplaced = errors.New("the pass cannot be placed")

type unplaced struct{ error }

func (u unplaced) Unwrap() error        { return u.error }
func (u unplaced) Is(target error) bool { return target == ErrUnplaced }

// Plan is the scenes of some streams.
type Plan struct {
	Cuts   []Cut
	Passes []Pass
	Losses Losses
	// StrayPackets have a time that fits no strip.
	StrayPackets int64
	// LeftOut says why each file or pass that has no scenes could not be used.
	LeftOut []error
	// PassesOffDate send a date of their own that is not the one in the hints.
	PassesOffDate int
	// Unplaced says why the TLEs did not serve each pass that was kept without an orbit.
	Unplaced []error

	takes int
}

// NewPlan plans the scenes of some streams, from the surveys of all the splits of each, in order.
// It leaves out what cannot be used, and also returns the first reason if that is everything.
func NewPlan(streams []Stream, surveys [][]*Survey, hints *Hints) (*Plan, error) {
	p := new(Plan)
	var all []reception
	for i := range streams {
		all = append(all, p.receive(&streams[i], i, surveys[i], hints)...)
	}
	for _, pass := range mergeReceptions(all) {
		first := pass.slots[0]
		if first.Dated && !hints.Date.IsZero() && !UTC(first.Time).Truncate(24*time.Hour).Equal(hints.Date) {
			p.PassesOffDate++
		}
		without := *p
		if err := p.addPass(streams, &pass, hints); err != nil {
			*p = without
			p.LeftOut = append(p.LeftOut, unplaced{streams[first.stream].faultOf(pass.slots, err)})
		}
	}
	if len(p.Cuts) == 0 && len(p.LeftOut) > 0 {
		return p, p.LeftOut[0]
	}
	return p, nil
}

// receive returns the passes in a stream.
func (p *Plan) receive(s *Stream, number int, surveys []*Survey, hints *Hints) (passes []reception) {
	var units []Unit
	for _, survey := range surveys {
		for _, unit := range survey.Units {
			units = appendUnit(units, unit)
		}
	}
	f, losses, faults := s.format(), s.lossesOf(surveys), len(p.LeftOut)
	p.Losses.add(losses)
	for _, take := range s.takesOf(units) {
		p.takes++
		for i := range take {
			take[i].stream, take[i].take = number, p.takes
		}
		if f.records == nil {
			take = p.setClocks(s, take, hints)
		}
		take, undated := s.date(take, hints)
		p.LeftOut = append(p.LeftOut, undated...)
		timing := newTiming(f, take)
		found := withoutScraps(timing.passes(take), f.unitLines)
		untimed, strays := timing.unplaced(take, found)
		p.Losses.UntimedLines, p.StrayPackets = p.Losses.UntimedLines+int64(f.unitLines*untimed), p.StrayPackets+int64(strays)
		for _, slots := range found {
			if slices.ContainsFunc(slots, func(s slot) bool { return s.Channels != 0 }) {
				passes = append(passes, reception{f, timing, slots, []int{p.takes}})
			}
		}
	}
	switch name := storage.Redact(s.Files[0].Path); {
	case len(passes) > 0 || len(p.LeftOut) > faults:
	case 2*losses.BadFrames > losses.Frames:
		p.LeftOut = append(p.LeftOut, option.Errorf("%s: %d of its %d frames fail their Reed-Solomon check; if only the parity is bad, pass %s",
			name, losses.BadFrames, losses.Frames, option.IgnoreParity))
	default:
		p.LeftOut = append(p.LeftOut, fmt.Errorf("%s: its %d frames of %s hold no lines whose times can be trusted; it is too short or too damaged", name, losses.Frames, f.link))
	}
	return passes
}

func (s *Stream) lossesOf(surveys []*Survey) (losses Losses) {
	for _, survey := range surveys {
		losses.add(survey.Losses)
	}
	losses.SkippedBytes = s.Size() - losses.Frames*int64(s.format().framing.size)
	for _, file := range s.Files {
		losses.SkippedBytes -= int64(len(file.Header))
		for _, part := range file.Parts {
			losses.add(part.Losses)
		}
	}
	losses.SkippedBytes = max(losses.SkippedBytes, 0)
	return losses
}

// faultOf names the pass of which an error speaks.
func (s *Stream) faultOf(pass []slot, err error) error {
	return fmt.Errorf("%s, the pass of %s UTC: %w", storage.Redact(s.Files[s.fileAt(pass[0].First)].Path), Clock(UTC(pass[0].Time)), err)
}

func (p *Plan) addPass(streams []Stream, r *reception, hints *Hints) error {
	f, stream := r.format, &streams[r.slots[0].stream]
	craft, err := identify(r.slots, hints)
	if err != nil {
		return err
	}
	pass := slices.DeleteFunc(slices.Clone(r.slots), func(s slot) bool { return s.Channels == 0 })
	start, period := r.timing.fit(pass)
	first, last := pass[0].index, pass[len(pass)-1].index
	// A strip with no pixels may still have a position.
	path, err := craft.courseOf(r.slots, start+period*float64(first), start+period*float64(last+1), hints.TLEs)
	if err != nil && !hints.Unplaced {
		return err
	} else if err != nil && len(hints.TLEs) > 0 {
		p.Unplaced = append(p.Unplaced, stream.faultOf(pass, whyUnplaced(craft, start, err)))
	}
	template := schema.Scene{
		Satellite: craft.fullName(), Instrument: f.instrument, Link: f.link, Width: f.width, Bits: f.bits,
		Start: start + period*float64(first), LinePeriod: period / float64(f.unitLines),
		Lines: (last - first + 1) * f.unitLines, Channels: channelsOf(f, pass), Navigation: schema.Navigation{TLE: path.tle},
	}
	if f.cameras == 0 {
		craft.pointing.aim(&template)
	}
	if file := &stream.Files[stream.fileAt(pass[0].First)]; file.Header != nil {
		template.StationHeader = &file.Header
	}
	described := describe(&template, int64(len(pass)*f.unitLines))
	described.TLEDistance, described.Files, described.Copies = path.tleKm, filesOf(streams, pass), len(r.takes)
	if path.Orbit == nil {
		described.Orbit = NoOrbit
	}
	for _, s := range pass {
		if s.mended || s.correction != 0 {
			p.Losses.MendedLines += int64(f.unitLines)
		}
		if rounded := math.Round(s.correction*100) / 100; math.Abs(rounded) > math.Abs(described.ClockCorrection) {
			described.ClockCorrection = rounded
		}
	}
	p.Passes = append(p.Passes, described)
	for _, cut := range cutPass(f, template, pass) {
		cut.Pass = len(p.Passes)
		if err := navigate(&cut.Scene, path.Orbit); err != nil {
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

// whyUnplaced names what a pass lacks before any TLE can fit it.
func whyUnplaced(c *craft, start float64, err error) error {
	switch {
	case !IsDated(UTC(start)):
		return option.Errorf("it has no date; pass %s", option.Date.As("YYYY-MM-DD"))
	case c == &someCraft:
		return option.Errorf("it does not say which satellite sent it; pass %s", option.Satellite)
	}
	return err
}

func filesOf(streams []Stream, pass []slot) (paths []string) {
	for _, part := range rangesOf(pass, false) {
		s := &streams[part.Stream]
		for _, file := range s.Files[s.fileAt(part.From) : s.fileAt(part.To-1)+1] {
			paths = append(paths, storage.Redact(file.Path))
		}
	}
	return paths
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
		cut, lastStrip := Cut{Scene: whole, Ranges: rangesOf(slots, f.records != nil)}, -1
		for _, s := range slots {
			line := lineOf(s) - top
			for u := s.Unit; u != nil; u = u.twin {
				cut.Keys, cut.Lines = append(cut.Keys, f.keyOf(u.Key, u.stream)), append(cut.Lines, int32(line))
			}
			if strip := line / schema.StripLines; strip != lastStrip {
				cut.Scene.Strips, lastStrip = cut.Scene.Strips+1, strip
			}
		}
		cut.Scene.Start, cut.Scene.Lines = whole.LineTime(float64(top)), (lastStrip+1)*schema.StripLines
		cuts = append(cuts, cut)
	}
	return cuts
}
