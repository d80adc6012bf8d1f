package main

import (
	"fmt"

	"github.com/spf13/pflag"

	"github.com/skybeam-project/skybeam/pipelines"
)

// addInputFlags adds the flags that say how to read catalogue n, counted from 1.
func addInputFlags(f *pflag.FlagSet, n int, in *pipelines.Input) {
	name, of := addPositionFlags(f, n, in)
	f.StringSliceVar(&in.Columns, name("columns"), nil, "`names` of "+of+" columns to keep, with commas (default all)")
	f.StringVar(&in.Where, name("where"), "", "keep only "+of+" rows for which this `expression` is true, as in 'mag < 20'")
	if n == 1 {
		addRegionFlags(f, &in.Region)
	}
}

// addPositionFlags returns how the flags of catalogue n are named, and how their help names it.
func addPositionFlags(f *pflag.FlagSet, n int, in *pipelines.Input) (name func(string) string, of string) {
	name = func(stem string) string { return fmt.Sprint(stem, n) }
	of = fmt.Sprintf("%c's", 'A'+n-1)
	f.StringVar(&in.RA, name("ra"), "", "`column` of "+of+" right ascension (default found)")
	f.StringVar(&in.Dec, name("dec"), "", "`column` of "+of+" declination")
	f.StringVar(&in.Unit, name("unit"), "", "`unit` of "+of+" position: deg, rad, or hour for RA (default as the file says, else deg)")
	f.StringVar(&in.Frame, name("frame"), "", "`frame` of "+of+" position: icrs or galactic (default as the file says)")
	return name, of
}

// addOutputFlags adds the flags of a job that writes one table from blocks.
