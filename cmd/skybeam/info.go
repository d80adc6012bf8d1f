package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/skybeam-project/skybeam/internal/front/flags"
	"github.com/skybeam-project/skybeam/internal/front/words"
	"github.com/skybeam-project/skybeam/pipelines"
	"github.com/skybeam-project/skybeam/pipelines/info"
)

func infoCommand() *cobra.Command {
	var input pipelines.Input
	var count, asJSON bool
	cmd := &cobra.Command{
		Use:   "info A",
		Short: "Show a catalogue's format, rows and columns, and the position that a match would use",
		Long: `Show a catalogue's format, rows and columns, and the position that a match would use.

If no position can be used, the columns are still shown, and the exit status is 1.`,
		Example: `  skybeam info gaia.vot
  skybeam info 'catalogue.fits#2'
  skybeam info hip_main.dat.gz --ra1 col9 --dec1 col10`,
		Args: cobra.ExactArgs(1),
	}
	f := cmd.Flags()
	f.SortFlags = false
	flags.Position(f, 1, &input)
	f.BoolVar(&count, "count", false, "read all of a large text file or VOTable, for its exact rows and types")
	f.BoolVar(&asJSON, "json", false, "print JSON")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		input.Path = args[0]
		result, err := info.Run(cmd.Context(), input, count)
		if err == nil && asJSON {
			encoder := json.NewEncoder(os.Stdout)
			encoder.SetIndent("", "  ")
			err = encoder.Encode(result)
		} else if err == nil {
			err = printInfo(os.Stdout, &result)
		}
		if err == nil && result.Problem != "" {
			err = errors.New(result.Problem)
		}
		if err != nil {
			return jobFailure{err, true}
		}
		return nil
	}
	return cmd
}

func printInfo(w io.Writer, r *info.Result) error {
	var text strings.Builder
	t := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintf(t, "Format:\t%s", r.Format)
	if r.Table != "" {
		fmt.Fprintf(t, ", table %s", r.Table)
	}
	if r.Files > 1 {
		fmt.Fprintf(t, ", %s", words.Counted(int64(r.Files), "file"))
	}
	if r.HasMore {
		fmt.Fprintf(t, "\nRows:\tmore than %s (--count has the service count them all)\n", humanize.Comma(r.Rows))
	} else if r.Estimated {
		fmt.Fprintf(t, "\nRows:\tabout %s (--count reads them all)\n", humanize.Comma(r.Rows))
	} else {
		fmt.Fprintf(t, "\nRows:\t%s\n", humanize.Comma(r.Rows))
	}
	if r.Position != "" {
		fmt.Fprintf(t, "Position:\t%s\n", r.Position)
	}
	if r.First != nil {
		fmt.Fprintf(t, "First:\tRA %.7f, Dec %+.7f (ICRS degrees)\n", r.First[0], r.First[1])
	}
	fmt.Fprintf(t, "Columns:\t%d\n\nname\ttype\tunit\tUCD\tdescription\n", len(r.Columns))
	for _, c := range r.Columns {
		fmt.Fprintf(t, "%s\t%s\t%s\t%s\t%.100s\n", c.Name, c.Type, c.Unit, c.UCD, strings.Join(strings.Fields(c.Description), " "))
	}
	_ = t.Flush() // a Builder takes all
	for line := range strings.Lines(text.String()) {
		if _, err := fmt.Fprintln(w, strings.TrimRight(line, " \n")); err != nil {
			return err
		}
	}
	return nil
}
