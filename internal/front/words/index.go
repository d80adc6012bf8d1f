package words

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/skybeam-project/skybeam/pipelines/index"
)

// Index puts the summary of an index in
func Index(job *index.Job, r *index.Result) string {
	var text strings.Builder
	if n := len(r.AlreadyHeld); n == 1 {
		fmt.Fprintf(&text, "Passed over %s, which the index already holds as %s\n", r.AlreadyHeld[0], r.HeldAs[0])
	} else if n > 1 {
		fmt.Fprintf(&text, "Passed over %s and %d more, which the index already holds, the first as %s\n", r.AlreadyHeld[0], n-1, r.HeldAs[0])
	}
	if r.Skipped {
		return text.String() + UpToDate(job.Output)
	}
	text.WriteString(Faults(r.Faults))
	if job.Append {
		fmt.Fprintf(&text, "Added %s, writing %s\n", Counted(r.RowsAdded, "row"), Counted(int64(r.FilesWritten), "file"))
	}
	fmt.Fprintf(&text, "%s, %s without a position; %s of %s in all; %s in the margin of %.10g arcsec\nWrote %s in %.2f s\n",
		Counted(r.Rows, "row"), humanize.Comma(r.RowsWithoutPosition), Counted(int64(r.Leaves), "leaf file"),
		humanize.IBytes(uint64(r.Bytes)), Counted(r.MarginRows, "row"), r.MarginArcsec, job.Output, r.Seconds)
	return text.String()
}
