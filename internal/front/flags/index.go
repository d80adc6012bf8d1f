package flags

import (
	"github.com/spf13/pflag"

	"github.com/skybeam-project/skybeam/pipelines/index"
)

// Index adds the flags of an index.
func Index(f *pflag.FlagSet, job *index.Job) {
	f.StringVarP(&job.Output, "output", "o", "", "`folder` to write")
	f.BoolVar(&job.Append, "append", false, "add the rows to the index that is there, passing over files that it already holds")
	f.Var(Angle(&job.Margin), "margin", "how far around each leaf to copy its neighbours' rows; matches up to this radius read least (default 5arcsec)")
	f.Var(Count(&job.LeafRows), "leaf-rows", "about the most rows in a leaf (default planned from the catalogue)")
	Input(f, 1, &job.Input)
	MOC(f, &job.Input.Region)
}
