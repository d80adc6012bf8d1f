package launch

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/skybeam-project/skybeam/internal/engine/budget"
	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/internal/storage/publish"
	"github.com/skybeam-project/skybeam/internal/swath"
	"github.com/skybeam-project/skybeam/internal/swath/meteor"
	"github.com/skybeam-project/skybeam/internal/swath/orbit"
	"github.com/skybeam-project/skybeam/pipelines"
	"github.com/skybeam-project/skybeam/runners"
	"github.com/skybeam-project/skybeam/schema"
	"github.com/skybeam-project/skybeam/schema/option"
)

// PlanSwath finds a swath job's files and tells what they are. The recipe has the inputs, and the options so far.
func PlanSwath(ctx context.Context, in pipelines.Recordings) (*swath.Plan, Recipe, error) {
	hints, err := hintsOf(in)
	if err != nil {
		return nil, Recipe{}, pipelines.Usage(err)
	}
	plan, recipe := &swath.Plan{Hints: hints}, Recipe{Options: []any{hints, in.IgnoreParity}}
	for _, path := range in.Paths {
		abs, err := storage.Abs(path)
		if err != nil {
			return nil, recipe, err
		}
		files, err := publish.Files(ctx, abs)
		if err != nil {
			return nil, recipe, err
		}
		recipe.Inputs = append(recipe.Inputs, files...)
	}
	if err := plan.Open(ctx, recipe.Inputs, in.IgnoreParity); err != nil {
		return nil, recipe, err
	}
	if len(plan.Streams) == 0 && (in.TLE != "" || in.Date != "") {
		return nil, recipe, pipelines.Usage(option.Errorf("scenes carry their own times and orbit; give %s and %s to skybeam scenes", option.TLE, option.Date))
	}
	if in.TLE != "" {
		entry, err := storage.Stat(ctx, in.TLE)
		if err != nil {
			return nil, recipe, err
		}
		recipe.Inputs = append(recipe.Inputs, entry)
		if plan.Hints.TLEs, err = readTLEs(ctx, entry); err != nil {
			return nil, recipe, option.Errorf("%s: %w", option.TLE.As(storage.Redact(in.TLE)), err)
		}
	}
	return plan, recipe, nil
}

func hintsOf(in pipelines.Recordings) (hints meteor.Hints, err error) {
	if len(in.Paths) == 0 || slices.Contains(in.Paths, "") {
		return hints, errors.New("name at least one recording")
	}
	hints.Satellite = strings.ToUpper(in.Satellite)
	if in.Satellite != "" && !slices.Contains(meteor.Satellites(), hints.Satellite) {
		return hints, option.Errorf("%s is %q; it must be one of %s", option.Satellite, in.Satellite, strings.Join(meteor.Satellites(), ", "))
	}
	if in.Date != "" {
		if hints.Date, err = time.Parse(time.DateOnly, in.Date); err != nil {
			return hints, option.Errorf("%s is %q; write a day as YYYY-MM-DD", option.Date, in.Date)
		}
	}
	return hints, nil
}

func readTLEs(ctx context.Context, entry storage.Entry) ([]orbit.TLE, error) {
	if entry.Dir || entry.Size > 64<<20 {
		return nil, errors.New("it is a folder, or is over 64 MiB; give a text file of two-line element sets")
	}
	text, err := storage.ReadFile(ctx, entry.Path)
	if err != nil {
		return nil, err
	}
	sets, err := orbit.ParseTLEs(string(text), meteor.IsMeteor)
	if err == nil && len(sets) == 0 {
		err = errors.New("it has no two-line element set of a Meteor-M; CelesTrak lists them among the weather satellites")
	}
	return sets, err
}

// StartSwath is Start for a swath job, whose first stage is always the survey.
func StartSwath(ctx context.Context, options pipelines.Options, out *Output, plan *swath.Plan, stages ...Stage) (*Launch, error) {
	resources, _ := ResourcesOf(options)
	if need := 4 * plan.IndexBytes(); need > max(resources.Memory(), budget.GuaranteedMemory) {
		return nil, option.Errorf("the index of this many lines takes more memory than the job has; pass %s, or give fewer files",
			option.Memory.As(fmt.Sprintf("%dMiB", need>>20+1)))
	}
	runner, err := runners.Connect(ctx, options.Runner)
	if err != nil {
		return nil, err
	}
	survey := Stage{Name: swath.Surveying, Total: plan.Tasks(), Weight: 0.1}
	job := Job{Output: out.Path, Provenance: out.Provenance, Needs: budget.Needs{Reader: swath.LaneMemory}, Stages: append([]Stage{survey}, stages...)}
	return Start(ctx, options, runner, job)
}

// Reception returns what a swath job that has run has found.
func (l *Launch) Reception(tally *schema.Tally) (*swath.Layout, pipelines.Reception, error) {
	layout, err := swath.LayoutOf(l.Area)
	if err != nil {
		return nil, pipelines.Reception{}, err
	}
	done := tally.Counts[swath.ScenesDone]
	if done != int64(len(layout.Sources)) {
		err = fmt.Errorf("the runner says that the job has finished, but %d of its %d scenes were read", done, len(layout.Sources))
	}
	return layout, pipelines.Reception{
		Passes: layout.Passes, Scenes: done, Losses: layout.Losses, Unfitted: layout.Unfitted, UnreadableScenes: layout.Unreadable,
		LeftOut: option.Flags.Texts(layout.LeftOut), PassesOffDate: layout.PassesOffDate,
		DamagedPackets: tally.Counts[swath.DamagedPackets], DamagedStrips: tally.Counts[swath.DamagedStrips],
	}, err
}
