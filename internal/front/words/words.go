// Package words puts the summary of a job in words, for the command, the Python package and the service.
package words

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/skybeam-project/skybeam/pipelines"
)

// Job puts a job's summary in words, around the lines that say what it found.
func Job(s *pipelines.Summary, output, found string) string {
	if s.Skipped {
		return UpToDate(output)
	}
	return fmt.Sprintf("%s%s\nWrote %s to %s in %.2f s\n", describeInputs(s), found, Counted(s.RowsWritten, "row"), cmp.Or(output, "standard output"), s.Seconds)
}

// InMemory is Job for work whose rows were handed back, and not written anywhere.
func InMemory(s *pipelines.Summary, found string) string {
	return fmt.Sprintf("%s%s\n%s in %.2f s\n", describeInputs(s), found, Counted(s.RowsWritten, "row"), s.Seconds)
}

func describeInputs(s *pipelines.Summary) string {
	var text strings.Builder
	for i := range s.Inputs {
		fmt.Fprintf(&text, "%c: %s\n%s", 'A'+i, describeInput(&s.Inputs[i]), Faults(s.Inputs[i].Faults))
	}
	return text.String()
}

func describeInput(in *pipelines.InputSummary) string {
	text := fmt.Sprintf("%s: %s, %s without a position", in.Path, Counted(in.Rows, "row"), humanize.Comma(in.RowsWithoutPosition))
	for _, some := range []struct {
		rows int64
		what string
	}{
		{in.RowsLeftOut, "left out"}, {in.RowsWithoutError, "with a missing or negative error"}, {in.RowsWithZeroError, "with an error of zero"},
		{in.RowsWithoutMotion, "without a proper motion"}, {in.RowsWithoutEpoch, "without an epoch"},
		{in.RowsWithoutRadius, "with a missing or negative radius"}, {in.RowsWithoutRedshift, "without a redshift between 0 and 30"},
	} {
		if some.rows > 0 {
			text += fmt.Sprintf(", %s %s", humanize.Comma(some.rows), some.what)
		}
	}
	if in.RowsOfTotals > 0 {
		text += "; " + Counted(in.RowsOfTotals, "row") + " of totals skipped"
	}
	if in.RowsRead < in.Rows {
		text += fmt.Sprintf("; %s read", humanize.Comma(in.RowsRead))
	}
	text += "; position from " + in.Position
	for _, used := range [][2]string{{"errors", in.Errors}, {"radius", in.Radius}, {"redshift", in.Redshift}, {"proper motion", in.Motion}, {"epoch", in.Epoch}} {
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

// Counted returns a number of things, such as "1 row" or "1,200 rows".
func Counted(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return humanize.Comma(n) + " " + noun
}

// UpToDate is the summary of a job that was skipped.
func UpToDate(output string) string { return output + " is up to date\n" }
