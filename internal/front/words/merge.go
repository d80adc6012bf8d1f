package words

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/skybeam-project/skybeam/pipelines/merge"
)

// Merge returns the lines of a merge's summary that say what it found.
func Merge(r *merge.Result) string {
	var counts []string
	for i, objects := range slices.Backward(r.SeenBy) {
		counts = append(counts, fmt.Sprintf("%s in %s", humanize.Comma(objects), Counted(int64(i+1), "catalogue")))
	}
	found := fmt.Sprintf("%s, from rows linked %s: %s", Counted(r.Objects, "object"), r.Rule, strings.Join(counts, ", "))
	if r.Crowded > 0 {
		found += fmt.Sprintf("\n%s flagged as crowded, because a group had two rows of one catalogue and was split", Counted(r.Crowded, "object"))
	}
	return found
}
