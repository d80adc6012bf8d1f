package main

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/pipelines/match"
)

func matchCommand() *cobra.Command {
	var job match.Job
	cmd := &cobra.Command{
		Use:   "match A [B [C ...]]",
		Short: "Find the same objects in catalogues",
		Long: `Find the rows of catalogues that lie within a radius, or their errors, of each other.

A catalogue is a file, a folder, a quoted glob or a URL. A alone is matched with
itself; a third and later ones are each matched to A. The output has A's columns,
B's columns, then sep_arcsec. A number after a flag names the catalogue.`,
		Example: `  skybeam match mine.csv gaia.parquet -o matched.parquet
  skybeam match mine.fits 'tiles/*.parquet' --radius 2arcsec --find best --join left -o matched.csv
  skybeam match gaia.parquet 2mass.fits --epoch 2000 --where1 'phot_g_mean_mag < 18' -o matched/
  skybeam match xray.fits optical.parquet --error1 pos_err:arcsec --error2 0.1arcsec --probability
  skybeam match g.parquet r.parquet i.parquet --suffixes _g,_r,_i -o gri.parquet`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 || len(args) > match.MaxCatalogs {
				return fmt.Errorf("match takes from 1 to %d catalogues, and was given %d; a glob must be in quotes", match.MaxCatalogs, len(args))
			}
			return nil
		},
	}
	f := cmd.Flags()
	f.SortFlags = false
	addOutputFlags(f, &job.Output, &job.KeepOrder, &job.AnyOrder, &job.BlockRows)
	f.Var(angleFlag(&job.Radius), "radius", "greatest separation, in mas, arcsec, arcmin or deg (default 1arcsec, or none with errors)")
	f.StringVar((*string)(&job.Find), "find", "", "pairs to keep: all; best1 or best2, the best for each row of A or B; mutual; best, one to one (default all)")
	f.IntVar(&job.Neighbours, "neighbours", 0, "keep the `K` best partners of each row of A")
	f.StringVar(&job.Join, "join", "1and2", "rows to write: 1and2, all1, all2, 1or2, 1not2, 2not1, 1xor2; or inner, left, right, outer")
	f.BoolVar(&job.Counts, "counts", false, "add n_candidates, the partners of A's row before any was chosen")
	f.StringSliceVar(&job.Suffixes, "suffixes", nil, "`endings` for names that clash, one for each catalogue (default _1,_2)")
	f.Float64Var(&job.Sigma, "sigma", 0, "take errors as Gaussian, and match within `N` standard deviations")
	f.BoolVar(&job.Probability, "probability", false, "add p_any and p_i, from Gaussian errors and the local density of B")
	f.Float64Var(&job.Completeness, "completeness", 0, "`share` of A that has a counterpart, for --probability (default estimated)")
	f.StringVar(&job.Epoch, "epoch", "", "move positions by their proper motions to this `date`: a Julian year, MJD, JD or ISO date")
	f.IntVar(&job.Order, "order", 0, "compare all pairs within HEALPix cells of order `M`, from 1, as Zhao et al. 2010 do (default a faster way)")
	f.StringVar(&job.Report, "report", "", "also write this HTML `file`, with plots that show whether the match can be trusted")
	catalogs := addCatalogFlags(f)
	flags := addJobFlags(cmd, &job.Options)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := refuseSpareFlags(f, len(args)); err != nil {
			return err
		}
		if f.Changed("neighbours") && job.Neighbours == 0 {
			return errors.New("--neighbours must be 1 or more")
		}
		for i, path := range args {
			catalogs[i].Path = path
		}
		job.Catalogs, job.Stdout = catalogs[:len(args)], os.Stdout
		job.Command = commandLine()
		return flags.run(job.Output == "", func() (string, error) {
			result, err := match.Run(cmd.Context(), job)
			return describe(&result.Summary, job.Output, describePairs(&job, &result)), err
		})
	}
	return cmd
}

// addCatalogFlags adds the numbered flags. Help shows those of A and B.
func addCatalogFlags(f *pflag.FlagSet) []match.Catalog {
	catalogs := make([]match.Catalog, match.MaxCatalogs)
	for i := range catalogs {
		c, name, of := &catalogs[i], func(stem string) string { return fmt.Sprint(stem, i+1) }, fmt.Sprintf("%c's", 'A'+i)
		addInputFlags(f, i+1, &c.Input)
		f.StringVar(&c.Error, name("error"), "", of+" positional `error`: an angle, or COL[,COL[,COL]][:UNIT]")
		f.StringVar(&c.ErrorLevel, name("error-level"), "", "what "+of+" errors are: 1sigma, 90 or 95 (`level`)")
		f.Var(angleFlag(&c.ErrorFloor), name("error-floor"), "least error of "+of+" rows")
		f.StringVar(&c.Epoch, name("epoch"), "", "`date` of "+of+" positions, or its column (default ref_epoch)")
		f.StringVar(&c.Motion, name("pm"), "", of+" proper motion `columns`: PMRA,PMDEC[,PARALLAX,RV][:UNIT] (default found)")
	}
	f.VisitAll(func(flag *pflag.Flag) { flag.Hidden = catalogueOf(flag) > 2 })
	return catalogs
}

// stemOf returns a flag's name without a catalogue's number.
func stemOf(flag *pflag.Flag) string { return strings.TrimRight(flag.Name, "0123456789") }

// catalogueOf returns the number that a flag ends in, or 0.
func catalogueOf(flag *pflag.Flag) int {
	n, _ := strconv.Atoi(flag.Name[len(stemOf(flag)):])
	return n
}

func refuseSpareFlags(f *pflag.FlagSet, catalogues int) (err error) {
	f.VisitAll(func(flag *pflag.Flag) {
		if flag.Changed && catalogueOf(flag) > catalogues {
			err = fmt.Errorf("--%s is for catalogue %d, and only %s given", flag.Name, catalogueOf(flag), counted(int64(catalogues), "catalogue"))
		}
	})
	return err
}

// commandLine returns the command as it could be typed again, without the secrets in URLs.
func commandLine() string {
	words := []string{"skybeam"}
	for _, word := range os.Args[1:] {
		if flag, value, ok := strings.Cut(word, "="); ok && strings.HasPrefix(flag, "-") {
			words = append(words, flag+"="+storage.Redact(value))
		} else {
			words = append(words, storage.Redact(word))
		}
	}
	return shellescape.QuoteCommand(words)
}
