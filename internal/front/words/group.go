package words

import (
	"fmt"

	"github.com/skybeam-project/skybeam/pipelines/group"
)

// Group returns the line of a group's summary that says what it found.
func Group(r *group.Result) string {
	found := fmt.Sprintf("%s of two rows or more, and %s", Counted(r.Groups, "group"), Counted(r.Singles, "single row"))
	if r.Groups > 0 {
		found += "; the largest group has " + Counted(r.Largest, "row")
	}
	return found
}
