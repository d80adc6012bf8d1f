package flags

import (
	"strings"

	"github.com/spf13/pflag"

	"github.com/skybeam-project/skybeam/pipelines/group"
)

// Group adds the flags that say what makes a group, and what the result has. None names a file or a URL.
func Group(f *pflag.FlagSet, job *group.Job) {
	f.Var(Angle(&job.Radius), "radius", "longest step, in mas, arcsec, arcmin or deg (default 1arcsec)")
	f.StringVar(&job.Link, "where", "", "link only rows for which this `expression` is true, as in 'abs(a.cz - b.cz) < 500'")
	f.StringVar(&job.Keep, "keep", "all", "rows to write: all, singles, or of each group the first, min:COLUMN or max:COLUMN; or mean, a row of each group's mean position")
	f.Var(listFlag{&job.Aggregate}, "aggregate", "add count, mean, median, std, min or max of each group's values, as in 'mean(mag),std(mag)'")
	f.StringVar(&job.ID, "id", "", "name each group by this `column` of its first row (default that row's number)")
	f.StringVar(&job.SourceColumn, "source-column", "", "add a column, of this `name`, with each row's file")
	f.Lookup("source-column").NoOptDefVal = "source_file"
	Input(f, 1, &job.Input)
}

// listFlag is a list with commas, to which each use of the flag adds. Its items may have commas within brackets.
type listFlag struct{ text *string }

func (listFlag) Type() string     { return "list" }
func (l listFlag) String() string { return *l.text }

func (l listFlag) Set(s string) error {
	*l.text = strings.TrimPrefix(*l.text+","+s, ",")
	return nil
}
