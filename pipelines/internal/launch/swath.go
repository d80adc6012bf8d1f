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
	"github.com/skybeam-project/skybeam/internal/swath/coast"
	"github.com/skybeam-project/skybeam/internal/swath/meteor"
	"github.com/skybeam-project/skybeam/internal/swath/orbit"
	"github.com/skybeam-project/skybeam/pipelines"
	"github.com/skybeam-project/skybeam/runners"
	"github.com/skybeam-project/skybeam/schema"
	"github.com/skybeam-project/skybeam/schema/option"
)

// PlanSwath finds a swath job's files and tells what they are. The recipe has the inputs, and the options so far.
func PlanSwath(ctx context.Context, in pipelines.Recordings) (*swath.Plan, Recipe, error) {
	files, err := RecordingsOf(ctx, in, publish.Files)
	if err != nil {
		return nil, Recipe{}, err
	}
	plan := new(swath.Plan)
	recipe, err := OpenRecordings(ctx, plan, in, files)
	if err != nil {
		return nil, recipe, err
	}
	if len(plan.Streams) == 0 && (in.TLE != "" || in.Date != "") {
		return nil, recipe, pipelines.Usage(option.Errorf("scenes carry their own times and orbit; give %s and %s to skybeam scenes", option.TLE, option.Date))
	}
	return plan, recipe, nil
}

// RecordingsOf checks the options, and returns the files that expand finds for the paths.
func RecordingsOf(ctx context.Context, in pipelines.Recordings, expand func(context.Context, string) ([]storage.Entry, error)) (all []storage.Entry, err error) {
	if _, err := hintsOf(in); err != nil {
		return nil, pipelines.Usage(err)
	}
	for _, path := range in.Paths {
		abs, err := storage.Abs(path)
		if err != nil {
			return nil, err
		}
		files, err := expand(ctx, abs)
		if err != nil {
			return nil, err
		}
		all = append(all, files...)
	}
	// The orbits may lie among the recordings, under any name.
	others := slices.DeleteFunc(slices.Clone(all), func(file storage.Entry) bool { return in.TLE != "" && storage.Same(file.Path, in.TLE) })
	if len(others) == 0 {
		return all, nil
	}
	return others, nil
}

// OpenRecordings fills a plan with some of the files that RecordingsOf returned, and with the hints.
func OpenRecordings(ctx context.Context, plan *swath.Plan, in pipelines.Recordings, files []storage.Entry) (recipe Recipe, err error) {
	if plan.Hints, err = hintsOf(in); err != nil {
		return recipe, err
	}
	recipe.Options = []any{plan.Hints, in.IgnoreParity}
	if recipe.Inputs, err = plan.Open(ctx, files, in.IgnoreParity); err != nil || in.TLE == "" || len(plan.Streams) == 0 {
		return recipe, err
	}
	plan.Hints.TLEs, err = readSideInput(ctx, &recipe, option.TLE, in.TLE, parseElements)
	return recipe, err
}

// ReadCoastline adds a GeoJSON file to a recipe, and returns its lines.
func ReadCoastline(ctx context.Context, recipe *Recipe, path string) (coast.Lines, error) {
	return readSideInput(ctx, recipe, option.Coastline, path, coast.Parse)
}

// readSideInput parses the small file that an option names, and adds it to a recipe.
func readSideInput[T any](ctx context.Context, recipe *Recipe, name option.Name, path string, parse func([]byte) (T, error)) (parsed T, err error) {
	entry, err := storage.Stat(ctx, path)
	if err != nil {
		return parsed, err
	}
	recipe.Inputs = append(recipe.Inputs, entry)
	if entry.Dir || entry.Size > 64<<20 {
		return parsed, option.Errorf("%s: it is a folder, or is over 64 MiB; give one file, with only the part that is needed", name.As(storage.Redact(path)))
	}
	text, err := storage.ReadFile(ctx, entry.Path)
	if err == nil {
		parsed, err = parse(text)
	}
	if err != nil {
		return parsed, option.Errorf("%s: %w", name.As(storage.Redact(path)), err)
	}
	return parsed, nil
}

// CheckRGB reports what is wrong with a choice of colours, which may be nil.
func CheckRGB(channels []int) error {
	if channels != nil && (len(channels) != 3 || slices.Min(channels) < 1 || slices.Max(channels) > 6) {
		return option.Errorf("%s takes the channels of red, green and blue, from 1 to 6, as in 2,2,1", option.RGB)
	}
	return nil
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

func parseElements(text []byte) ([]orbit.TLE, error) {
	sets, err := orbit.ParseElements(string(text), meteor.IsMeteor)
	if err == nil && len(sets) == 0 {
		err = errors.New("it has no element set of a Meteor-M, as a TLE or as OMM in CSV or JSON; CelesTrak lists them among the weather satellites")
	}
	return sets, err
}

// StartSwath is Start for a swath job, of which stages are those after its layout.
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
	first := []Stage{{Name: swath.Surveying, Total: plan.Tasks(), Weight: 0.1}}
	if splits := plan.SymbolTasks(); splits > 0 {
		first = slices.Insert(first, 0, Stage{Name: swath.Framing, Total: splits, Weight: 0.3})
	}
	if plan.Coast != nil {
		first = append(first, Stage{Name: swath.Measuring, Total: swath.StageTotal, Weight: 0.3})
	}
	stages = append(first, stages...)
	const beforeCommit = 0.9
	total := 0.0
	for _, stage := range stages {
		total += stage.Weight
	}
	for i := range stages {
		stages[i].Weight *= beforeCommit / total
	}
	job := Job{Output: out.Path, Provenance: out.Provenance, Needs: budget.Needs{Reader: swath.LaneMemory}, Stages: stages}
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
		DamagedPackets: tally.Counts[swath.DamagedPackets] + layout.StrayPackets, DamagedStrips: tally.Counts[swath.DamagedStrips],
	}, err
}
