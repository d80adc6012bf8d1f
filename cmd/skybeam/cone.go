package main

import (
	"errors"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skybeam-project/skybeam/internal/front/flags"
	"github.com/skybeam-project/skybeam/internal/front/words"
	"github.com/skybeam-project/skybeam/pipelines/cone"
)

func coneCommand() *cobra.Command {
	var job cone.Job
	cmd := &cobra.Command{
		Use:   "cone A RA DEC RADIUS",
		Short: "Write the rows of a catalogue that lie near a position",
		Long: `Write the rows of a catalogue that lie near a position, with their distance
from it in sep_arcsec.

RA and DEC are ICRS degrees, or sexagesimal with RA in hours, as in 10:00:29.6
+02:30:00. RADIUS takes mas, arcsec, arcmin or deg; a bare number is arcsec.
Of an indexed catalogue only the parts near the cone are read.`,
		Example: `  skybeam cone gaia 56.75 24.12 30arcmin -o pleiades.csv
  skybeam cone stars.fits 201.7 -47.48 1deg --columns1 id,mag --where1 'mag < 15'`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 4 {
				return errors.New("cone takes a catalogue, an RA, a Dec and a radius, as in: stars.fits 56.75 24.12 30arcmin")
			}
			return nil
		},
	}
	f := cmd.Flags()
	f.VarP(flags.OutputPath(&job.Output), "output", "o", "file to write, whose extension picks the format, or FOLDER/ (default CSV to standard output)")
	flags.Input(f, 1, &job.Input)
	flags.MOC(f, &job.Input.Region)
	f.Lookup("cone").Hidden = true
	common := addJobFlags(cmd, &job.Options)

	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if job.Input.Region.Cone != nil {
			return errors.New("the cone is given by RA, DEC and RADIUS; leave out --cone")
		}
		if job.Input.Region.Cone, err = flags.ParseCone(args[1:]); err != nil {
			return err
		}
		job.Input.Path, job.Stdout = args[0], os.Stdout
		return common.run(job.Output == "", func() (string, error) {
			r, err := cone.Run(cmd.Context(), job)
			return words.Cone(&job, &r), err
		})
	}
	return cmd
}

var negativeNumber = regexp.MustCompile(`^-[0-9.]`)

// shieldNegatives puts a space before a cone's southern declination, which would otherwise be taken for a flag.
func shieldNegatives(args []string) []string {
	args = slices.Clone(args)
	for i := 1; i < len(args) && args[0] == "cone"; i++ {
		if isValue := strings.HasPrefix(args[i-1], "--") && !strings.Contains(args[i-1], "="); negativeNumber.MatchString(args[i]) && !isValue {
			args[i] = " " + args[i]
		}
	}
	return args
}
