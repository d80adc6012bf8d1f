package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/skybeam-project/skybeam/internal/front/flags"
	"github.com/skybeam-project/skybeam/pipelines"
	"github.com/skybeam-project/skybeam/service"
)

func serveCommand() *cobra.Command {
	config := service.Config{Limits: service.DefaultLimits()}
	var tokenFile string
	var named []string
	var quiet bool
	cmd := &cobra.Command{
		Use:   "serve [NAME=]INDEX...",
		Short: "Offer catalogues for cone searches and cross-matches over HTTP",
		Long: `Offer catalogues over HTTP: on a web page, by Simple Cone Search, by the API of
CDS's xMatch, and as jobs. A catalogue that is a plain file is indexed first.

By default only this machine can reach the service.`,
		Example: `  skybeam serve gaia.hats 2mass.hats
  skybeam serve dr3=s3://surveys/gaia --listen :8080 --token-file token.txt`,
	}
	f := cmd.Flags()
	f.SortFlags = false
	f.StringArrayVar(&named, "catalogue", nil, "one more `[NAME=]INDEX` to serve, as a --config file can list them")
	f.StringVar(&config.Listen, "listen", service.DefaultAddress, "`HOST:PORT` to listen on")
	f.StringVar(&tokenFile, "token-file", "", "admit only the clients that send the token in this `file`")
	f.BoolVar(&config.Public, "public", false, "admit everyone who can reach the address")
	f.StringSliceVar(&config.AllowedHosts, "allow-host", nil, "`names` under which clients reach the service, such as a reverse proxy's")
	f.StringVar(&config.CertificateFile, "tls-cert", "", "serve HTTPS with the certificate in this PEM `file`")
	f.StringVar(&config.KeyFile, "tls-key", "", "PEM `file` of the certificate's key")
	f.StringVar(&config.Folder, "folder", "", "`folder` for uploads, jobs and new indexes (default in the user's cache)")
	addLimitFlags(f, &config.Limits)
	f.BoolVarP(&quiet, "quiet", "q", false, "log nothing")
	addConfigFlag(f)
	flags.Running(f, &config.Jobs)

	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if err := applyConfig(f); err != nil {
			return err
		}
		if l := config.Limits; l.Rows == 0 || l.Queue == 0 || l.Time == 0 || l.JobTime == 0 || l.KeepJobs == 0 {
			return errors.New("each limit must be more than 0")
		}
		for _, arg := range append(args, named...) {
			config.Catalogs = append(config.Catalogs, catalogOf(arg))
		}
		if f.Changed("token-file") {
			if config.Token, err = readToken(tokenFile); err != nil {
				return fmt.Errorf("--token-file: %w", err)
			}
		}
		if !quiet {
			config.Log = os.Stderr
		}
		pipelines.LimitMemory(cmp.Or(config.Jobs.Memory, pipelines.DefaultMemory()))
		server, err := service.Start(cmd.Context(), config)
		if err == nil {
			fmt.Println("Serving at", server.URL())
			err = server.Serve(cmd.Context())
		}
		if err != nil {
			return jobFailure{error: err}
		}
		return nil
	}
	return cmd
}

func addLimitFlags(f *pflag.FlagSet, l *service.Limits) {
	f.Var(flags.Size(&l.Upload), "max-upload", "most bytes of a request's files; each may unpack to ten times as much")
	f.Var(flags.Count(&l.Rows), "max-rows", "most rows of a result that is not a job's")
	f.Var(withUnit{flags.Angle(&l.Radius)}, "max-radius", "greatest radius of a match that is not a job")
	f.Var(withUnit{flags.Angle(&l.Cone)}, "max-cone", "greatest radius of a cone search")
	f.DurationVar(&l.Time, "max-time", l.Time, "most time for a request that is not a job")
	f.DurationVar(&l.JobTime, "max-job-time", l.JobTime, "most time for a job")
	f.DurationVar(&l.KeepJobs, "keep-jobs", l.KeepJobs, "how long a job is kept once it has ended, in hours, as in 48h")
	f.IntVar(&l.Queue, "max-queue", l.Queue, "how many matches may wait, and how many jobs")
	f.Var(flags.Size(&l.Disk), "max-disk", "most bytes of all the uploads, results and jobs")
	for name, bytes := range map[string]int64{"max-upload": l.Upload, "max-disk": l.Disk} {
		f.Lookup(name).DefValue = humanize.IBytes(uint64(bytes))
	}
}

// withUnit is an angle whose unit must be given, since a match is usually in arcseconds and a cone in degrees.
type withUnit struct{ pflag.Value }

func (w withUnit) Set(text string) error {
	if _, err := strconv.ParseFloat(strings.TrimSpace(text), 64); err == nil {
		return errors.New("give its unit, as in 5deg or 180arcsec")
	}
	return w.Value.Set(text)
}

// catalogOf reads [NAME=]PATH. A path may have an equals sign of its own.
func catalogOf(arg string) service.Catalog {
	name, path, isNamed := strings.Cut(arg, "=")
	if _, err := os.Stat(arg); err == nil || !isNamed || !service.IsName(name) {
		return service.Catalog{Path: arg}
	}
	return service.Catalog{Name: name, Path: path}
}

func readToken(path string) (string, error) {
	text, err := os.ReadFile(path)
	words := strings.Fields(strings.TrimPrefix(string(text), "\ufeff"))
	switch {
	case err != nil:
		return "", err
	case len(words) != 1:
		return "", errors.New("the file must hold one token, with no spaces in it")
	}
	return words[0], nil
}
