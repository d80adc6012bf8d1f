package flags

import (
	"strconv"

	"github.com/spf13/pflag"
)

// Output adds the flags of a job that writes one table from blocks.
func Output(f *pflag.FlagSet, output *string, keepOrder, anyOrder *bool, blockRows *int64) {
	f.VarP(OutputPath(output), "output", "o", "file to write, whose extension picks the format, FOLDER/ or NAME.hats (default CSV to standard output)")
	f.BoolFunc("keep-order", "write the rows in A's order, as a single table is by default; --keep-order=false is quicker", func(value string) (err error) {
		*keepOrder, err = strconv.ParseBool(value)
		*anyOrder = !*keepOrder
		return err
	})
	f.Var(Count(blockRows), "block-rows", "rows in each block of the sky (default planned from the job)")
}
