// Package match is the cross-match of two catalogues.
package match

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/output"
	"github.com/skybeam-project/skybeam/internal/xmatch"
	"github.com/skybeam-project/skybeam/pipelines"
)

// Find says which of the pairs within the radius are kept.
type Find = xmatch.Find

// The ways to choose pairs.
const (
	All   = xmatch.All   // every pair
	Best1 = xmatch.Best1 // for each row of A, the nearest row of B
)

// DefaultRadius is the radius of a Job that gives none.
const DefaultRadius = healpix.Arcsec

// Job is a cross-match.
type Job struct {
	A, B   pipelines.Input
	Radius healpix.Angle
	Find   Find // by default All
	// Output is a file, whose extension picks its format, or with a final slash a
	// folder of Parquet shards. If it is empty, CSV is written to Stdout.
	Output string
	Stdout io.Writer
	// BlockRows overrides the planned size of a block, in rows of A and B together.
	BlockRows int64

	pipelines.Options
}

// complete fills in the defaults, and checks what can be checked without I/O.
func (j *Job) complete() (output.Format, error) {
	j.Radius, j.Find = cmp.Or(j.Radius, DefaultRadius), cmp.Or(j.Find, All)
	switch {
	case j.A.Path == "" || j.B.Path == "":
		return "", errors.New("the name of a catalogue is empty")
	case !(j.Radius > 0 && j.Radius <= 180*healpix.Degree):
		return "", errors.New("--radius must be more than 0 and at most 180deg")
	case j.Find != All && j.Find != Best1:
		return "", fmt.Errorf("--find is %q; it must be all or best1", j.Find)
	case j.BlockRows < 0:
		return "", errors.New("--block-rows must not be negative")
	case j.Output == "" && j.Stdout == nil:
		return "", errors.New("the job has neither an Output nor a Stdout")
	case j.Output == "" && j.IfChanged:
		return "", errors.New("--if-changed needs an output to compare with; give -o")
	}
	if err := cmp.Or(j.A.Check(1), j.B.Check(2), j.Runner.Validate()); err != nil {
		return "", err
	}
	return output.FormatOf(j.Output)
}
