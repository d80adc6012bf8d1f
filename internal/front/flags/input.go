package flags

import (
	"fmt"
	"strconv"

	"github.com/spf13/pflag"

	"github.com/skybeam-project/skybeam/pipelines"
)

// Input adds the flags that say how to read catalogue n, counted from 1.
func Input(f *pflag.FlagSet, n int, in *pipelines.Input) {
	name, of := Position(f, n, in)
	f.StringSliceVar(&in.Columns, name("columns"), nil, "`names` of "+of+" columns to keep, with commas (default all)")
	f.StringVar(&in.Where, name("where"), "", "keep only "+of+" rows for which this `expression` is true, as in 'mag < 20'")
	if n == 1 {
		addRegionFlags(f, &in.Region)
	}
}

// Position returns how the flags of catalogue n are named, and how their help names it.
func Position(f *pflag.FlagSet, n int, in *pipelines.Input) (name func(string) string, of string) {
	name = func(stem string) string { return fmt.Sprint(stem, n) }
	of = fmt.Sprintf("%c's", 'A'+n-1)
	f.StringVar(&in.RA, name("ra"), "", "`column` of "+of+" right ascension (default found)")
	f.StringVar(&in.Dec, name("dec"), "", "`column` of "+of+" declination")
	f.StringVar(&in.Unit, name("unit"), "", "`unit` of "+of+" position: deg, rad, or hour for RA (default as the file says, else deg)")
	f.StringVar(&in.Frame, name("frame"), "", "`frame` of "+of+" position: icrs or galactic (default as the file says)")
	addOverflowFlag(f, &in.AcceptOverflow)
	return name, of
}

// overflowFlag sets the AcceptOverflow of each of a command's inputs.
type overflowFlag []*bool

func (o *overflowFlag) Type() string   { return "bool" }
func (o *overflowFlag) String() string { return strconv.FormatBool(len(*o) > 0 && *(*o)[0]) }

func (o *overflowFlag) Set(text string) error {
	on, err := strconv.ParseBool(text)
	for _, accept := range *o {
		*accept = on
	}
	return err
}

// IsBoolFlag keeps "(default false)" out of the help.
func (o *overflowFlag) IsBoolFlag() bool { return true }

func addOverflowFlag(f *pflag.FlagSet, accept *bool) {
	const name = "accept-overflow"
	if f.Lookup(name) == nil {
		f.VarPF(new(overflowFlag), name, "", "read the result of a query even if the service says that it cut it short").NoOptDefVal = "true"
	}
	all := f.Lookup(name).Value.(*overflowFlag)
	*all = append(*all, accept)
}
