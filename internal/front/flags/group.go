package flags

import (
	"github.com/spf13/pflag"

	"github.com/skybeam-project/skybeam/pipelines/group"
)

// Group adds the flags that say what makes a group, and what the result has. None names a file or a URL.
func Group(f *pflag.FlagSet, job *group.Job) {
	f.Var(Angle(&job.Radius), "radius", "longest step, in mas, arcsec, arcmin or deg (default 1arcsec)")
	f.StringVar(&job.Link, "where", "", "link only rows for which this `expression` is true, as in 'abs(a.cz - b.cz) < 500'")
	f.StringVar(&job.Keep, "keep", "all", "rows to write: all, singles, or of each group the first, min:COLUMN or max:COLUMN")
	f.StringVar(&job.SourceColumn, "source-column", "", "add a column, of this `name`, with each row's file")
	f.Lookup("source-column").NoOptDefVal = "source_file"
	Input(f, 1, &job.Input)
}
