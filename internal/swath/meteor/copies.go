package meteor

import (
	"cmp"
	"math"
	"slices"

	"github.com/skybeam-project/skybeam/internal/swath/orbit"
)

// A take is files that follow on from each other. Two receivers' copies of a pass are two takes.

// takesOf cuts a stream's units where a file begins before the last one has ended.
func (s *Stream) takesOf(units []Unit) (takes [][]Unit) {
	t := newTiming(s.format(), units)
	start, file, last := 0, -1, -1
	for i := 0; i < len(units) && len(s.Files) > 1; i++ {
		if !t.believed(units, i) {
			continue
		}
		own := s.fileAt(units[i].First)
		if last >= 0 && own != file && math.Remainder(units[i].Time-units[last].Time, orbit.Day) < t.period/2 {
			first := i
			for s.fileAt(units[first-1].First) == own {
				first--
			}
			takes, start = append(takes, units[start:first:first]), first
		}
		file, last = own, i
	}
	return append(takes, units[start:])
}

// reception is a pass as some takes have it.
type reception struct {
	format *format
	timing timing
	slots  []slot
	takes  []int
}

// mergeReceptions joins those that are the same pass, and returns the passes in order of time.
func mergeReceptions(all []reception) (passes []reception) {
	slices.SortStableFunc(all, func(a, b reception) int { return cmp.Compare(a.slots[0].Time, b.slots[0].Time) })
	const concurrent = 8 // passes that may be under way at once, by all links of all satellites
next:
	for _, r := range all {
		for i := len(passes) - 1; i >= max(len(passes)-concurrent, 0); i-- {
			if shift, same := passes[i].shiftOf(&r); same {
				passes[i].absorb(&r, shift)
				continue next
			}
		}
		passes = append(passes, r)
	}
	return passes
}

// shiftOf reports whether a reception that starts no earlier is on this one's beat, and what to add to its indexes.
func (r *reception) shiftOf(other *reception) (shift int, same bool) {
	gap := other.slots[0].Time - r.slots[len(r.slots)-1].Time
	if r.format.link != other.format.link || gap >= LongestGap || slices.Contains(r.takes, other.takes[0]) {
		return 0, false
	}
	// Without a date they may be of different days. Only strips that overlap have a beat that is slow enough to rule that out.
	if !IsDated(UTC(other.slots[0].Time)) && (r.timing.lines || gap > 0) {
		return 0, false
	}
	if a, b := senderOf(r.slots), senderOf(other.slots); a != nil && b != nil && a != b {
		return 0, false
	}
	start, period := r.timing.fit(r.slots)
	otherStart, otherPeriod := other.timing.fit(other.slots)
	first := other.slots[0].index
	beats := (otherStart + otherPeriod*float64(first) - start) / period
	return int(math.Round(beats)) - first, math.Abs(beats-math.Round(beats))*period <= r.timing.jitter+max(gap, 0)*clockError
}

func (r *reception) absorb(other *reception, shift int) {
	all := slices.Clone(r.slots)
	for _, s := range other.slots {
		s.index += shift
		all = append(all, s)
	}
	slices.SortStableFunc(all, func(a, b slot) int { return cmp.Compare(a.index, b.index) })
	r.slots, r.takes = all[:0], append(r.takes, other.takes...)
	for _, s := range all {
		switch last := len(r.slots) - 1; {
		case last < 0 || r.slots[last].index != s.index:
			r.slots = append(r.slots, s)
		case !r.timing.lines: // a line is whole or absent, but each copy of a strip may lack other packets
			u := r.slots[last].Unit
			u.Channels, u.twin, s.twin = u.Channels|s.Channels, s.Unit, u.twin
			if s.Service != nil && (u.Service == nil || s.Service.Parity < u.Service.Parity) {
				u.Instrument, u.Service = s.Instrument, s.Service
			}
		}
	}
}

// Range is a part of one of a plan's streams.
type Range struct {
	Stream   int
	From, To int64
}

// rangesOf returns where some units lie. Lines have a range for each run from one take, in order. Strips have one for each take.
func rangesOf(slots []slot, lines bool) (ranges []Range) {
	var takes []int
	for _, s := range slots {
		for u := s.Unit; u != nil; u = u.twin {
			at := len(takes) - 1
			if !lines {
				at = slices.Index(takes, u.take)
			}
			if at < 0 || takes[at] != u.take {
				at, takes, ranges = len(takes), append(takes, u.take), append(ranges, Range{Stream: u.stream, From: u.First})
			}
			ranges[at].To = max(ranges[at].To, u.Last+1)
		}
	}
	return ranges
}
