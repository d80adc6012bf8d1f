// Package crossmatch runs the graph that the match and group jobs share.
package crossmatch

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"golang.org/x/sync/errgroup"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/engine/staging"
	"github.com/skybeam-project/skybeam/internal/match/diagnosis"
	"github.com/skybeam-project/skybeam/internal/match/rule"
	"github.com/skybeam-project/skybeam/internal/match/xmatch"
	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/internal/storage/publish"
	"github.com/skybeam-project/skybeam/internal/table/format"
	"github.com/skybeam-project/skybeam/internal/table/output"
	"github.com/skybeam-project/skybeam/pipelines"
	"github.com/skybeam-project/skybeam/pipelines/internal/launch"
	"github.com/skybeam-project/skybeam/runners"
	"github.com/skybeam-project/skybeam/schema"
	"github.com/skybeam-project/skybeam/schema/option"
	"github.com/skybeam-project/skybeam/transforms"
)

// Job is a match or a group job whose own options have been checked.
type Job struct {
	// Companions are the files that the caller adds to the commit.
	Companions []string

	Name   string
	Inputs []pipelines.Input
	Rule   *rule.Builder
	Rank   string // the column by which a group picks a row
	Mode   xmatch.Mode
	// Recipe is the job's options, as far as its rows depend on them.
	Recipe any

	// KeepOrder and AnyOrder override the default: a single table in A's order, and a folder in none.
	KeepOrder, AnyOrder bool

	Output    string
	Stdout    io.Writer
	BlockRows int64
	Order     int
	pipelines.Options
}

// Outcome is what a job came to.
type Outcome struct {
	pipelines.Summary
	Counts       map[string]int64
	Maxima       map[string]float64
	Rule         *rule.Rule
	Completeness float64
	// Diagnosis is nil for a group job.
	Diagnosis *diagnosis.Diagnosis
	Hints     []string
	position  [2]string // the output's columns, if it is Placed
}

func (j *Job) check() error {
	for _, in := range j.Inputs {
		if in.Path == "" {
			return errors.New("the name of a catalogue is empty")
		}
	}
	if j.BlockRows < 0 {
		return errors.New("--block-rows must not be negative")
	}
	if err := launch.CheckStdout(j.Output, j.Stdout, j.Options); err != nil {
		return err
	}
	for i, in := range j.Inputs {
		if err := in.Check(i + 1); err != nil {
			return err
		}
	}
	if err := j.Runner.Validate(); err != nil || isHATS(j.Output) {
		return err
	}
	_, err := format.ForOutput(j.Output)
	return err
}

// Stage does the job, and adds its output to commit.
func (j *Job) Stage(ctx context.Context, commit *publish.Commit) (Outcome, error) {
	start := time.Now()
	if err := j.check(); err != nil {
		return Outcome{}, pipelines.Usage(err)
	}
	specs, recipe := make([]source.Spec, len(j.Inputs)), launch.Recipe{Companions: j.Companions, Options: []any{j.Name, j.Recipe}}
	for i, in := range j.Inputs {
		specs[i] = source.Spec{Input: in, Number: i + 1}
		if err := specs[i].FindFiles(ctx); err != nil {
			return Outcome{}, err
		}
		recipe.Inputs = append(recipe.Inputs, specs[i].Files...)
	}
	isTable := !isHATS(j.Output) && !storage.HasTrailingSlash(j.Output)
	j.Mode.KeepOrder = j.KeepOrder || (isTable && !j.AnyOrder)
	run := j.runToTable
	if isHATS(j.Output) {
		run = j.runToHATS
	}
	outcome, err := run(ctx, commit, specs, recipe)
	outcome.Seconds = time.Since(start).Seconds()
	return outcome, err
}

func (j *Job) runToTable(ctx context.Context, commit *publish.Commit, specs []source.Spec, recipe launch.Recipe) (Outcome, error) {
	extension, _ := format.ForOutput(j.Output) // it has been checked
	out, err := launch.NewOutput(ctx, j.Output, j.Options, recipe)
	if err != nil || out.Unchanged {
		return Outcome{Summary: pipelines.Summary{Skipped: err == nil}}, err
	}
	runner, err := runners.Connect(ctx, j.Runner)
	if err != nil {
		return Outcome{}, err
	}
	release, err := launch.CopyStreams(ctx, j.Options, j.Output, specs)
	defer release()
	if err != nil {
		return Outcome{}, err
	}
	plan := &xmatch.Plan{Mode: j.Mode, Format: extension, BlockRows: j.BlockRows, Order: j.Order, Workers: runner.Capacity().Workers}
	for i, spec := range specs {
		c, err := source.Open(ctx, spec, plan.Workers, j.Rule.Needs(i, j.Rank))
		if err != nil {
			return Outcome{}, err
		}
		plan.Catalogs = append(plan.Catalogs, c)
	}
	if plan.Rule, err = j.Rule.Finish(); err != nil {
		return Outcome{}, pipelines.Usage(err)
	}
	if err := plan.CheckOrder(); err != nil {
		return Outcome{}, pipelines.Usage(err)
	}
	return j.execute(ctx, commit, runner, plan, out)
}

func (j *Job) execute(ctx context.Context, commit *publish.Commit, runner runners.Runner, plan *xmatch.Plan, out *launch.Output) (Outcome, error) {
	l, err := launch.Start(ctx, j.Options, runner, launchJob(plan, out.Path, out.Provenance))
	if err != nil {
		return Outcome{}, err
	}
	defer l.Close()
	report, err := j.runGraph(l, plan)
	if err != nil {
		return Outcome{}, err
	}
	outcome := Outcome{Summary: summaryOf(plan, report), Counts: report.Counts, Maxima: report.Maxima, Rule: plan.Rule}
	if outcome.Completeness, err = xmatch.CompletenessOf(l.Area, plan); err != nil {
		return Outcome{}, err
	}
	table := output.Table{Format: plan.Format, Pieces: report.Pieces}
	if table.Fields, err = xmatch.FieldsOf(l.Area, plan); err != nil {
		return Outcome{}, err
	}
	if plan.Placed {
		outcome.position = plan.PositionAmong(table.Fields)
	}
	// Writing the output keeps only one core busy.
	var both errgroup.Group
	both.Go(func() error { return j.diagnose(l.Area, plan, report, &outcome) })
	if doubts := doubtsOf(plan, report); doubts != nil { // rows on standard output could not be taken back
		if err := both.Wait(); err != nil {
			return Outcome{}, err
		}
		if err := j.checkUnits(ctx, runner, plan, outcome.Diagnosis, doubts); err != nil {
			return Outcome{}, err
		}
	}
	both.Go(func() error { return l.StageTable(commit, table, out, j.Stdout) })
	err = both.Wait()
	return outcome, err
}

func (j *Job) runGraph(l *launch.Launch, plan *xmatch.Plan) (*schema.Tally, error) {
	if err := plan.Share(l.Area); err != nil {
		return nil, err
	}
	report, err := l.Run(j.Name, func(s beam.Scope) { transforms.Sum(s, l.Dir(), transforms.MatchGraph(s, l.Dir(), plan.Shape())...) })
	if err != nil {
		return nil, err
	}
	return report, plan.CheckDone(report)
}

func (j *Job) diagnose(area *staging.Area, plan *xmatch.Plan, report *schema.Tally, outcome *Outcome) error {
	d, err := xmatch.Diagnose(area, plan, report)
	if d == nil || err != nil {
		return err
	}
	var unusedMotion []option.Message
	if !plan.Self {
		unusedMotion = j.Rule.UnusedMotion(area.Context(), plan.Catalogs, healpix.Angle(d.Radius)*healpix.Arcsec)
	}
	outcome.Diagnosis, outcome.Hints = d, option.Flags.Texts(d.Hints(unusedMotion))
	return nil
}

func launchJob(plan *xmatch.Plan, output, provenance string) launch.Job {
	job := launch.Job{Output: output, Provenance: provenance, Stages: []launch.Stage{
		{Name: xmatch.Surveying, Total: plan.Catalogs[plan.Surveyed()].Rows, Weight: 0.1},
		{Name: xmatch.Partitioning, Weight: 0.45},
		{Name: xmatch.Selecting, Total: xmatch.AllBlocks},
		{Name: xmatch.Matching, Total: xmatch.AllBlocks, Weight: 0.35},
	}}
	if plan.Shape().Selects {
		job.Stages[2].Weight, job.Stages[3].Weight = 0.1, 0.25
	}
	for _, c := range plan.Catalogs {
		job.Inputs = append(job.Inputs, c)
		job.Stages[1].Total += c.Rows
	}
	job.Reserve = plan.Reserve(job.Stages[1].Total)
	if plan.Stored() {
		job.Stages = job.Stages[2:]
		if job.Stages[0].Weight, job.Stages[1].Weight = 0.3, 0.6; !plan.Shape().Selects {
			job.Stages, job.Stages[1].Weight = job.Stages[1:], 0.9
		}
	}
	return job
}
