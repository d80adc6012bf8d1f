package main

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/pflag"

	"github.com/skybeam-project/skybeam/internal/front/words"
	"github.com/skybeam-project/skybeam/pipelines"
)

func addRecordingFlags(f *pflag.FlagSet, in *pipelines.Recordings) {
	f.StringVar(&in.TLE, "tle", "", "`file` of two-line element sets, for passes without the positions that N2-3 and N2-4 send in LRPT")
	f.StringVar(&in.Date, "date", "", "the `day` in UTC, as YYYY-MM-DD, on which a stream with no date starts (default from the file's name)")
	f.StringVar(&in.Satellite, "satellite", "", "`name` of the sender of a stream that does not say: N2, N2-2, N2-3 or N2-4")
	f.BoolVar(&in.IgnoreParity, "ignore-parity", false, "keep LRPT frames that Reed-Solomon cannot correct")
}

func describeReception(r *pipelines.Reception) string {
	var text strings.Builder
	const mostListed = 10
	for _, p := range r.Passes[:min(len(r.Passes), mostListed)] {
		fmt.Fprintf(&text, "%s %s, %s to %s UTC: %s, %s lost; channels %s; orbit from %s\n", p.Satellite, p.Link,
			p.Start.Format(time.DateTime), p.End.Format(time.TimeOnly), words.Counted(p.Lines, "line"), humanize.Comma(p.LostLines), listed(p.Channels), p.Orbit)
		if p.ClockCorrection != 0 {
			fmt.Fprintf(&text, "  Its packets' clock was wrong, and was corrected by %+.2f s to agree with the satellite's other clocks\n", p.ClockCorrection)
		}
		if p.TLEDistance != nil {
			fmt.Fprintf(&text, "  The TLE lies %.1f km from its on-board positions\n", *p.TLEDistance)
		}
	}
	if len(r.Passes) > mostListed {
		fmt.Fprintf(&text, "and %d more, which --summary lists\n", len(r.Passes)-mostListed)
	}
	var counts []string
	for _, c := range []struct {
		n          int64
		noun, fate string
	}{
		{r.Frames, "frame", " read"}, {r.CorrectedFrames, "frame", " corrected"}, {r.BadFrames, "frame", " beyond correction"},
		{r.Breaks, "break", " in the data"}, {r.DamagedPackets, "packet", " damaged"}, {r.SkippedBytes, "byte", " outside any frame"},
		{r.MendedLines, "line", " with a mended time"}, {r.UntimedLines, "line", " dropped for want of a time"},
		{r.DamagedStrips, "strip", " lost from damaged scenes"},
	} {
		if c.n > 0 {
			counts = append(counts, words.Counted(c.n, c.noun)+c.fate)
		}
	}
	if counts != nil {
		fmt.Fprintln(&text, strings.Join(counts, "; "))
	}
	leftOut := slices.Concat(r.LeftOut, r.UnreadableScenes)
	for _, why := range leftOut[:min(len(leftOut), mostListed)] {
		fmt.Fprintln(&text, "Left out", why)
	}
	if len(leftOut) > mostListed {
		fmt.Fprintf(&text, "Left out %d more, which --summary lists\n", len(leftOut)-mostListed)
	}
	if r.PassesOffDate > 0 {
		fmt.Fprintf(&text, "--date contradicts the date that the stream itself sends for %d of the passes; the stream's was used\n", r.PassesOffDate)
	}
	if r.Unfitted {
		text.WriteString("This instrument's pointing has not been checked against a coastline, so places may be off by 10 km or more\n")
	}
	return text.String()
}

func listed(numbers []int) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(numbers), "[]"), " ", ",")
}
