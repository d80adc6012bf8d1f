package words

import (
	"fmt"

	"github.com/skybeam-project/skybeam/pipelines/cone"
)

// Cone puts the summary of a cone search in words.
func Cone(job *cone.Job, r *cone.Result) string {
	if r.Skipped {
		return UpToDate(job.Output)
	}
	c := job.Input.Region.Cone
	return Faults(r.Faults) + fmt.Sprintf("%s within %s of %.10g, %.10g in %.2f s\n", Counted(r.Rows, "row"), c.Radius, c.Centre.RA, c.Centre.Dec, r.Seconds)
}
