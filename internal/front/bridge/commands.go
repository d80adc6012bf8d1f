package bridge

import (
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"github.com/skybeam-project/skybeam/catalog"
	"github.com/skybeam-project/skybeam/internal/front/flags"
	"github.com/skybeam-project/skybeam/internal/front/words"
	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/pipelines"
	"github.com/skybeam-project/skybeam/pipelines/cone"
	"github.com/skybeam-project/skybeam/pipelines/group"
	"github.com/skybeam-project/skybeam/pipelines/index"
	"github.com/skybeam-project/skybeam/pipelines/info"
	"github.com/skybeam-project/skybeam/pipelines/match"
	"github.com/skybeam-project/skybeam/pipelines/merge"
	"github.com/skybeam-project/skybeam/schema"
	"github.com/skybeam-project/skybeam/schema/option"
)

func matchCommand(cmd *command) {
	job := &match.Job{Wording: wording}
	cmd.matches = true
	options := flags.NewMatch(cmd.flags, job)
	cmd.writes(&job.Output, &job.Options, func() {
		flags.Output(cmd.flags, &job.Output, &job.KeepOrder, &job.AnyOrder, &job.BlockRows)
		options.AddFiles()
	})
	cmd.inputs = several(options.Finish, &job.Catalogs)
	summed := func(c *call, r *match.Result) *answer {
		a := c.summedUp(r, &r.Summary, job.Output, words.Match(wording, job, r))
		if c.Diagnose {
			a.Hints = append(a.Hints, r.Hints...)
		}
		return a
	}
	cmd.inMemory = func(ctx context.Context, c *call, catalogs []*catalog.Catalog) (*answer, error) {
		o := job.MatchOptions()
		o.Diagnose = c.Diagnose
		m, err := catalog.Examine(ctx, o, flags.WithAstrometry(catalogs, job.Catalogs)...)
		if err != nil {
			return nil, err
		}
		a := summed(c, new(m.Summary(wording)))
		a.table, m.Rows = m.Rows, nil
		if o.Diagnose {
			a.Report = c.server.reports.add(func(w io.Writer) error { return m.WriteReport(w, wording) })
		}
		return a, nil
	}
	cmd.job = func(ctx context.Context, c *call, scratch string) (*answer, error) {
		if c.Diagnose && c.Keywords[string(option.Output)] == nil {
			job.Report = cmp.Or(job.Report, storage.Join(scratch, "report.html"))
		}
		r, err := match.Run(ctx, *job)
		if err != nil {
			return nil, err
		}
		a := summed(c, &r)
		if job.Report != "" {
			a.Report = c.server.reports.addFile(ctx, job.Report)
		}
		return a, nil
	}
}

func groupCommand(cmd *command) {
	job := &group.Job{}
	cmd.matches = true
	flags.Group(cmd.flags, job)
	flags.MOC(cmd.flags, &job.Region)
	cmd.writes(&job.Output, &job.Options, func() { flags.Output(cmd.flags, &job.Output, &job.KeepOrder, &job.AnyOrder, &job.BlockRows) })
	cmd.inputs = only(&job.Input)
	cmd.inMemory = func(ctx context.Context, c *call, catalogs []*catalog.Catalog) (*answer, error) {
		t, r, err := catalog.Group(ctx, job.GroupOptions(), catalogs[0])
		return c.summedUp(r, &r.Summary, "", words.Group(&r)).with(t), err
	}
	cmd.job = func(ctx context.Context, c *call, _ string) (*answer, error) {
		r, err := group.Run(ctx, *job)
		return c.summedUp(r, &r.Summary, job.Output, words.Group(&r)), err
	}
}

func mergeCommand(cmd *command) {
	job := &merge.Job{}
	cmd.matches = true
	options := flags.NewMerge(cmd.flags, job)
	cmd.writes(&job.Output, &job.Options, func() {
		flags.Output(cmd.flags, &job.Output, &job.KeepOrder, &job.AnyOrder, &job.BlockRows)
		options.AddFiles()
	})
	cmd.inputs = several(options.Finish, &job.Catalogs)
	cmd.inMemory = func(ctx context.Context, c *call, catalogs []*catalog.Catalog) (*answer, error) {
		t, r, err := catalog.Merge(ctx, job.MergeOptions(), flags.WithAstrometry(catalogs, job.Catalogs)...)
		return c.summedUp(r, &r.Summary, "", words.Merge(&r)).with(t), err
	}
	cmd.job = func(ctx context.Context, c *call, _ string) (*answer, error) {
		r, err := merge.Run(ctx, *job)
		return c.summedUp(r, &r.Summary, job.Output, words.Merge(&r)), err
	}
}

func coneCommand(cmd *command) {
	job, f := &cone.Job{}, cmd.flags
	flags.Input(f, 1, &job.Input)
	flags.MOC(f, &job.Input.Region)
	f.Lookup("cone").Hidden = true
	cmd.writes(&job.Output, &job.Options, func() {
		f.Var(flags.OutputPath(&job.Output), string(option.Output), "file to write, whose extension picks the format, or FOLDER/ (by default the rows are returned)")
	})
	// In memory the cone is no part of the input, which would have to be planned again for each.
	around := job.Input.Region
	cmd.inputs = func(c *call) (_ []*pipelines.Input, err error) {
		if job.Input.Region.Cone != nil {
			return nil, keywordError{errors.New("cone() takes its centre and radius as arguments; leave out cone=")}
		}
		around.Cone, err = flags.ParseCone(c.Words)
		return []*pipelines.Input{&job.Input}, option.Usage(err)
	}
	cmd.inMemory = func(ctx context.Context, _ *call, catalogs []*catalog.Catalog) (*answer, error) {
		if job.Input.SkipBadRows {
			return nil, errNeedsJob // which counts them
		}
		start := time.Now()
		t, err := catalogs[0].Cone(ctx, around.Cone.Centre, around.Cone.Radius)
		if err != nil {
			return nil, err
		}
		job.Input.Region.Cone = around.Cone
		r := &cone.Result{Rows: int64(t.Len()), Seconds: time.Since(start).Seconds()}
		return (&answer{Summary: r, Text: words.Cone(job, r)}).with(t), nil
	}
	cmd.job = func(ctx context.Context, _ *call, _ string) (*answer, error) {
		job.Input.Region.Cone = around.Cone
		r, err := cone.Run(ctx, *job)
		return &answer{Summary: r, Text: words.Cone(job, &r), Hints: hintsOf(r.Faults)}, err
	}
}

func indexCommand(cmd *command) {
	job := &index.Job{}
	cmd.writes(&job.Output, &job.Options, func() { flags.Index(cmd.flags, job) })
	cmd.inputs = only(&job.Input)
	cmd.job = func(ctx context.Context, _ *call, _ string) (*answer, error) {
		r, err := index.Run(ctx, *job)
		return &answer{Summary: r, Text: words.Index(job, &r), Hints: hintsOf(r.Faults)}, err
	}
}

func infoCommand(cmd *command) {
	var in pipelines.Input
	flags.Position(cmd.flags, 1, &in)
	count := cmd.flags.Bool("count", false, "read all of a large text file or VOTable, for its exact rows and types")
	cmd.inputs = only(&in)
	cmd.job = func(ctx context.Context, c *call, _ string) (*answer, error) {
		r, err := info.Run(ctx, in, *count)
		if r.Cause != nil {
			r.Problem = failureOf(r.Cause, c.aliases).Message
		}
		if c.Inputs[0].Table != nil {
			r.Path, r.Format = in.Name, "memory"
		}
		return &answer{Summary: r}, err
	}
}

func readCommand(cmd *command) {
	var in pipelines.Input
	flags.Input(cmd.flags, 1, &in)
	flags.MOC(cmd.flags, &in.Region)
	cmd.inputs = only(&in)
	cmd.inMemory = func(ctx context.Context, _ *call, catalogs []*catalog.Catalog) (*answer, error) {
		t, faults, err := catalogs[0].Rows(ctx)
		return (&answer{Hints: hintsOf(faults)}).with(t), err
	}
}

// openCommand only describes the catalogue. Like any other call, it opens one that is not open yet.
func openCommand(cmd *command) {
	var in pipelines.Input
	flags.Position(cmd.flags, 1, &in)
	cmd.inputs = only(&in)
	cmd.inMemory = func(_ context.Context, _ *call, catalogs []*catalog.Catalog) (*answer, error) {
		d := catalogs[0].Describe()
		return &answer{Summary: map[string]any{"columns": schema.Names(d.Fields), "rows": d.Rows, "position": d.Position}}, nil
	}
}
