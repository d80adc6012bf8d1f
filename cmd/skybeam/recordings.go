package main

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/pflag"

	"github.com/skybeam-project/skybeam/internal/front/words"
	"github.com/skybeam-project/skybeam/internal/swath/meteor"
	"github.com/skybeam-project/skybeam/pipelines"
)

const streamKinds = `A stream is LRPT (soft symbols, .cadu or .vcdu), HRPT or KMSS-2, and is told by its
content. Several receivers' copies of one pass are merged.`

const isDark = "is dark, as at night, when only the thermal channels 4 to 6 show anything"

// mostListed is how many things of a kind are printed.
const mostListed = 10

// list prints a line for each of the first few items.
func list(text *strings.Builder, verb string, items []string) {
	for _, item := range items[:min(len(items), mostListed)] {
		fmt.Fprintln(text, verb, item)
	}
	if len(items) > mostListed {
		fmt.Fprintf(text, "%s %d more, which --summary lists\n", verb, len(items)-mostListed)
	}
}

func addRecordingFlags(f *pflag.FlagSet, in *pipelines.Recordings) {
	f.StringVar(&in.TLE, "tle", "", "`file` of orbits (TLE, or OMM in CSV or JSON), for passes without the positions that N2-3 and N2-4 send in LRPT")
	f.StringVar(&in.Date, "date", "", "the `day` in UTC, as YYYY-MM-DD, on which a stream with no date starts (default from the file's name)")
	f.StringVar(&in.Satellite, "satellite", "", "`name` of the sender of a stream that does not say: N2, N2-2, N2-3 or N2-4")
	f.BoolVar(&in.IgnoreParity, "ignore-parity", false, "keep LRPT frames that Reed-Solomon cannot correct")
}

func describeReception(r *pipelines.Reception) string {
	var text strings.Builder
	for _, p := range r.Passes[:min(len(r.Passes), mostListed)] {
		orbit := "orbit from " + p.Orbit
		if p.Orbit == meteor.NoOrbit {
			orbit = "no orbit"
		}
		fmt.Fprintf(&text, "%s %s, %s to %s UTC: %s, %s lost; channels %s; %s\n", p.Satellite, p.Link,
			meteor.Clock(p.Start), p.End.Format(time.TimeOnly), words.Counted(p.Lines, "line"), humanize.Comma(p.LostLines), listed(p.Channels), orbit)
		if p.Copies > 1 {
			fmt.Fprintf(&text, "  Merged from %d copies\n", p.Copies)
		}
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
	list(&text, "Left out", slices.Concat(r.LeftOut, r.UnreadableScenes))
	if r.PassesOffDate > 0 {
		fmt.Fprintf(&text, "--date contradicts the date that the stream itself sends for %d of the passes; the stream's was used\n", r.PassesOffDate)
	}
	if r.Unfitted {
		text.WriteString("This instrument's pointing has not been checked against a coastline, so places may be off by 10 km or more; skybeam geotiff --coastline checks it\n")
	}
	return text.String()
}

func listed(numbers []int) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(numbers), "[]"), " ", ",")
}
