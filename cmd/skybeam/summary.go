package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/skybeam-project/skybeam/pipelines"
)

// describe puts a job's summary in words, around the lines that say what it found.
func describe(s *pipelines.Summary, output, found string) string {
	if s.Skipped {
		return upToDate(output)
	}
	var text strings.Builder
	for i := range s.Inputs {
		fmt.Fprintf(&text, "%c: %s\n", 'A'+i, describeInput(&s.Inputs[i]))
	}
	fmt.Fprintf(&text, "%s\nWrote %s to %s in %.2f s\n", found, counted(s.RowsWritten, "row"), cmp.Or(output, "standard output"), s.Seconds)
	return text.String()
}

func describeInput(in *pipelines.InputSummary) string {
	text := fmt.Sprintf("%s: %s, %s without a position", in.Path, counted(in.Rows, "row"), humanize.Comma(in.RowsWithoutPosition))
	for _, some := range []struct {
		rows int64
		what string
	}{
		{in.RowsLeftOut, "left out"}, {in.RowsWithoutError, "with a missing or negative error"}, {in.RowsWithZeroError, "with an error of zero"},
		{in.RowsWithoutMotion, "without a proper motion"}, {in.RowsWithoutEpoch, "without an epoch"},
	} {
		if some.rows > 0 {
			text += fmt.Sprintf(", %s %s", humanize.Comma(some.rows), some.what)
		}
	}
	if in.RowsOfTotals > 0 {
		text += "; " + counted(in.RowsOfTotals, "row") + " of totals skipped"
	}
	if in.RowsRead < in.Rows {
		text += fmt.Sprintf("; %s read", humanize.Comma(in.RowsRead))
	}
	text += "; position from " + in.Position
	for _, used := range [][2]string{{"errors", in.Errors}, {"proper motion", in.Motion}, {"epoch", in.Epoch}} {
		if used[1] != "" {
			text += "; " + used[0] + " " + used[1]
		}
	}
	switch first, last := fmt.Sprintf("%.2f", in.FirstDate), fmt.Sprintf("%.2f", in.LastDate); {
	case in.FirstDate == 0:
	case first == last:
		text += ", which is " + first
	default:
		text += ", from " + first + " to " + last
	}
	return text
}

func counted(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return humanize.Comma(n) + " " + noun
}

func upToDate(output string) string { return output + " is up to date\n" }

func listed(numbers []int) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(numbers), "[]"), " ", ",")
}
