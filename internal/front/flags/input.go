package flags

import (
	"fmt"
	"strconv"

	"github.com/spf13/pflag"

	"github.com/skybeam-project/skybeam/pipelines"
	"github.com/skybeam-project/skybeam/schema/option"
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
	f.StringVar(&in.RA, name("ra"), "", "`column` of "+of+" right ascension, or those of its parts with commas (default found)")
	f.StringVar(&in.Dec, name("dec"), "", "`column` of "+of+" declination")
	f.StringVar(&in.Unit, name("unit"), "", "`unit` of "+of+" position: deg, rad, hour for RA, or hhmmss (default as the file says, else deg)")
	f.StringVar(&in.Frame, name("frame"), "", "`frame` of "+of+" position, such as icrs, galactic, ecliptic, b1950 or j1975 (default as the file says)")
	addCommonFlag(f, option.AcceptOverflow, "read the result of a query even if the service says that it cut it short", &in.AcceptOverflow)
	addCommonFlag(f, option.SkipBadRows, "leave out, and count, rows with an impossible position or the wrong number of values", &in.SkipBadRows)
	return name, of
}

// commonFlag sets one switch of each of a command's inputs.
type commonFlag []*bool

func (c *commonFlag) Type() string   { return "bool" }
func (c *commonFlag) String() string { return strconv.FormatBool(len(*c) > 0 && *(*c)[0]) }

func (c *commonFlag) Set(text string) error {
	on, err := strconv.ParseBool(text)
	for _, value := range *c {
		*value = on
	}
	return err
}

// IsBoolFlag keeps "(default false)" out of the help.
func (c *commonFlag) IsBoolFlag() bool { return true }

func addCommonFlag(f *pflag.FlagSet, name option.Name, usage string, value *bool) {
	if f.Lookup(string(name)) == nil {
		f.VarPF(new(commonFlag), string(name), "", usage).NoOptDefVal = "true"
	}
	all := f.Lookup(string(name)).Value.(*commonFlag)
	*all = append(*all, value)
}
