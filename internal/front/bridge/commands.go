package bridge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/pflag"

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
	"github.com/skybeam-project/skybeam/schema/option"
)

// command is one use of a function of the package. Its flags are the command line's.
type command struct {
	flags *pflag.FlagSet
	// onlyForJobs are the flags that a request in memory cannot honour.
	onlyForJobs []*pflag.Flag
	options     *pipelines.Options
	// output is nil if the job writes nothing.
	output *string

	// inputs follows the setting of the flags, and returns where the job keeps each of the call's inputs.
	inputs func(c *call) ([]*pipelines.Input, error)
	// inMemory and job are the two ways to do the work. Either may be nil.
	inMemory func(ctx context.Context, c *call, catalogs []*catalog.Catalog) (*answer, error)
	job      func(ctx context.Context, c *call, scratch string) (*answer, error)
}

var commands = map[string]func(*command){
	"match": matchCommand, "group": groupCommand, "cone": coneCommand, "index": indexCommand,
	"info": infoCommand, "read": readCommand, "open": openCommand,
}

func newCommand(name string) (*command, error) {
	define, known := commands[name]
	if !known {
		return nil, fmt.Errorf("there is no function %q that takes keywords", name)
	}
	cmd := &command{flags: pflag.NewFlagSet(name, pflag.ContinueOnError), options: &pipelines.Options{}}
	cmd.flags.SortFlags = false
	define(cmd)
	return cmd, nil
}

// addForJobs notes the flags that add defines. So a new flag among them is never ignored.
func (cmd *command) addForJobs(add func()) {
	before := 0
	cmd.flags.VisitAll(func(*pflag.Flag) { before++ })
	add()
	cmd.flags.VisitAll(func(flag *pflag.Flag) {
		before--
		if name := option.Name(flag.Name); before < 0 && name != option.Memory && name != option.Workers && name != option.MOC {
			cmd.onlyForJobs = append(cmd.onlyForJobs, flag)
		}
	})
}

// writes adds the flags of any job, after those that add defines.
func (cmd *command) writes(output *string, options *pipelines.Options, add func()) {
	cmd.output, cmd.options = output, options
	cmd.addForJobs(func() {
		add()
		flags.Publishing(cmd.flags, options)
		flags.Running(cmd.flags, options)
	})
}

func only(in *pipelines.Input) func(*call) ([]*pipelines.Input, error) {
	return func(*call) ([]*pipelines.Input, error) { return []*pipelines.Input{in}, nil }
}

// inWords returns the summary of a job that wrote its output, or else of rows that are handed back.
func (c *call) inWords(s *pipelines.Summary, output, found string) string {
	if c.Keywords[string(option.Output)] == nil {
		return words.InMemory(s, found)
	}
	return words.Job(s, output, found)
}

func matchCommand(cmd *command) {
	job := &match.Job{Wording: wording}
	options := flags.NewMatch(cmd.flags, job)
	cmd.writes(&job.Output, &job.Options, func() {
		flags.Output(cmd.flags, &job.Output, &job.KeepOrder, &job.AnyOrder, &job.BlockRows)
		options.AddFiles()
	})
	cmd.inputs = func(c *call) (inputs []*pipelines.Input, err error) {
		err = options.Finish(make([]string, len(c.Inputs)))
		for i := range job.Catalogs {
			inputs = append(inputs, &job.Catalogs[i].Input)
		}
		return inputs, err
	}
	summed := func(c *call, r *match.Result) *answer {
		return &answer{Summary: r, Text: c.inWords(&r.Summary, job.Output, words.Match(wording, job, r))}
	}
	cmd.inMemory = func(ctx context.Context, c *call, catalogs []*catalog.Catalog) (*answer, error) {
		for i := range catalogs {
			catalogs[i] = catalogs[i].With(job.Catalogs[i].Astrometry)
		}
		o := job.MatchOptions()
		o.Diagnose = c.Diagnose
		m, err := catalog.Examine(ctx, o, catalogs...)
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
	flags.Group(cmd.flags, job)
	flags.MOC(cmd.flags, &job.Region)
	cmd.writes(&job.Output, &job.Options, func() { flags.Output(cmd.flags, &job.Output, &job.KeepOrder, &job.AnyOrder, &job.BlockRows) })
	cmd.inputs = only(&job.Input)
	summed := func(c *call, r *group.Result, t *catalog.Table) *answer {
		return &answer{Summary: r, Text: c.inWords(&r.Summary, job.Output, words.Group(r)), rows: rows{table: t}}
	}
	cmd.inMemory = func(ctx context.Context, c *call, catalogs []*catalog.Catalog) (*answer, error) {
		t, r, err := catalog.Group(ctx, job.GroupOptions(), catalogs[0])
		return summed(c, &r, t), err
	}
	cmd.job = func(ctx context.Context, c *call, _ string) (*answer, error) {
		r, err := group.Run(ctx, *job)
		return summed(c, &r, nil), err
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
		start := time.Now()
		t, err := catalogs[0].Cone(ctx, around.Cone.Centre, around.Cone.Radius)
		if err != nil {
			return nil, err
		}
		job.Input.Region.Cone = around.Cone
		r := &cone.Result{Rows: int64(t.Len()), Seconds: time.Since(start).Seconds()}
		return &answer{Summary: r, Text: words.Cone(job, r), rows: rows{table: t}}, nil
	}
	cmd.job = func(ctx context.Context, _ *call, _ string) (*answer, error) {
		job.Input.Region.Cone = around.Cone
		r, err := cone.Run(ctx, *job)
		return &answer{Summary: r, Text: words.Cone(job, &r)}, err
	}
}

func indexCommand(cmd *command) {
	job := &index.Job{}
	cmd.writes(&job.Output, &job.Options, func() { flags.Index(cmd.flags, job) })
	cmd.inputs = only(&job.Input)
	cmd.job = func(ctx context.Context, _ *call, _ string) (*answer, error) {
		r, err := index.Run(ctx, *job)
		return &answer{Summary: r, Text: words.Index(job, &r)}, err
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
		t, err := catalogs[0].Rows(ctx)
		return &answer{rows: rows{table: t}}, err
	}
}

// openCommand only describes the catalogue. Like any other call, it opens one that is not open yet.
func openCommand(cmd *command) {
	var in pipelines.Input
	flags.Position(cmd.flags, 1, &in)
	cmd.inputs = only(&in)
	cmd.inMemory = func(_ context.Context, _ *call, catalogs []*catalog.Catalog) (*answer, error) {
		d := catalogs[0].Describe()
		var names []string
		for i := range d.Fields {
			names = append(names, d.Fields[i].Name)
		}
		return &answer{Summary: map[string]any{"columns": names, "rows": d.Rows, "position": d.Position}}, nil
	}
}
