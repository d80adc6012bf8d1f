package geotiff

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/skybeam-project/skybeam/internal/engine"
	"github.com/skybeam-project/skybeam/internal/graph"
	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/internal/storage/publish"
	"github.com/skybeam-project/skybeam/internal/swath"
	"github.com/skybeam-project/skybeam/internal/swath/meteor"
	"github.com/skybeam-project/skybeam/pipelines"
	"github.com/skybeam-project/skybeam/pipelines/internal/launch"
	"github.com/skybeam-project/skybeam/schema/option"
)

// Batch is what became of each pass.
type Batch struct {
	Made []Made `json:"made"`
	// Done names the maps that were there already. Outdated are those of them whose recordings or options have since changed.
	Done     []string `json:"done"`
	Outdated []string `json:"outdated"`
	// LeftOut says why each other file or pass has no map.
	LeftOut []string `json:"left_out"`
	Seconds float64  `json:"seconds"`
}

// Made is a new map in the folder.
type Made struct {
	Name string `json:"name"`
	Result
}

// RunEach makes a map and a quicklook of each pass, in the folder that Output names, and skips the passes that have one.
// With Overwrite it makes them all again, and with IfChanged as well only the outdated ones. Each map appears whole or not at all.
// A failure does not keep the other passes from their maps, and is returned at the end.
func RunEach(ctx context.Context, job Job) (Batch, error) {
	return launch.Committed(ctx, job, job.Options, func(ctx context.Context, _ *publish.Commit, job Job) (Batch, error) {
		start := time.Now()
		s, err := openStation(ctx, job)
		if err != nil {
			return Batch{}, err
		}
		err = s.run(ctx)
		s.Seconds = time.Since(start).Seconds()
		return s.Batch, err
	})
}

// station is one run over a folder of recordings.
type station struct {
	Batch
	job    Job
	window swath.Window
	recipe []any // the options that a map depends on
	ledger *ledger
	maps   []string // the names in the folder
}

func openStation(ctx context.Context, job Job) (*station, error) {
	job.SummaryFile = ""
	options, err := job.mapOptions()
	switch {
	case job.Output == "" || hasExtension(job.Output, ".tif", ".tiff"):
		err = option.Errorf("with %s, give %s a folder", option.EachPass, option.Output)
	case job.Quicklook != "":
		err = option.Errorf("%s writes a quicklook beside each map; drop %s", option.EachPass, option.Quicklook)
	}
	if err != nil {
		return nil, pipelines.Usage(err)
	}
	s := &station{job: job, window: options.Window}
	options.Window = swath.Window{}
	s.recipe = []any{options, job.Coastline != "", job.Date, job.Satellite, job.IgnoreParity}
	reading, err := digestOf(engine.Version(), job.Date, job.Satellite, job.IgnoreParity)
	if err != nil {
		return nil, err
	}
	entries, err := storage.List(ctx, job.Output)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, entry := range entries {
		s.maps = append(s.maps, storage.Base(entry.Path))
	}
	s.ledger, err = readLedger(ctx, job.Output, reading)
	return s, err
}

func (s *station) run(ctx context.Context) error {
	files, err := launch.RecordingsOf(ctx, s.job.Recordings, publish.Files)
	if err != nil {
		return err
	}
	const filesAtOnce = 32 // which bounds a survey's memory and staging
	for some := range slices.Chunk(s.ledger.keepOnly(files), filesAtOnce) {
		if err := s.survey(ctx, some); err != nil {
			return err
		}
	}
	passes := s.ledger.passes(files)
	if len(passes) == 0 {
		return fmt.Errorf("found no pass to map%s", strings.Join(append([]string{""}, s.LeftOut[:min(len(s.LeftOut), 1)]...), "; "))
	}
	var failures []error
	for _, pass := range passes {
		if s.window.Meets(meteor.Seconds(pass.Start), meteor.Seconds(pass.End)) && ctx.Err() == nil {
			failures = append(failures, s.mapPass(ctx, pass))
		}
	}
	failures = slices.DeleteFunc(append(failures, context.Cause(ctx)), func(err error) bool { return err == nil })
	if len(failures) > 0 {
		return fmt.Errorf("%w (maps made: %d; failed: %d)", failures[0], len(s.Made), len(failures))
	}
	return nil
}

func pathsOf(files []storage.Entry) (paths []string) {
	for _, file := range files {
		paths = append(paths, file.Path)
	}
	return paths
}

// survey enters the passes of some files in the ledger.
func (s *station) survey(ctx context.Context, files []storage.Entry) error {
	plan := &swath.Plan{SurveyOnly: true}
	_, err := launch.OpenRecordings(ctx, plan, s.job.Recordings, files)
	if err != nil && !errors.Is(err, swath.ErrNothingToRead) {
		return err
	}
	for _, file := range plan.Scenes {
		plan.LeftOut = append(plan.LeftOut, option.Sprintf("%s: it is a scene, and %s reads recordings", storage.Redact(file.Path), option.EachPass).In(option.Flags))
	}
	plan.Scenes = nil
	if len(plan.Streams) == 0 {
		s.LeftOut = append(s.LeftOut, plan.LeftOut...)
		return nil
	}
	layout, err := s.layOut(ctx, plan)
	if err != nil {
		return err
	}
	leftOut := option.Flags.Texts(layout.LeftOut)
	s.LeftOut = append(s.LeftOut, leftOut...)
	for _, file := range files {
		path := storage.Redact(file.Path)
		r := recording{Size: file.Size, Version: file.Version}
		for _, p := range layout.Passes {
			if slices.Contains(p.Files, path) {
				r.Passes = append(r.Passes, span{p.Satellite, p.Link, p.Start, p.End})
			}
		}
		if r.Passes != nil {
			r.Whole = !slices.ContainsFunc(leftOut, func(why string) bool { return strings.HasPrefix(why, path) })
			s.ledger.Recordings[path] = r
		}
	}
	return s.ledger.write(ctx, s.job.Output)
}

func (s *station) layOut(ctx context.Context, plan *swath.Plan) (*swath.Layout, error) {
	out := &launch.Output{Target: publish.Target{Path: storage.Join(s.job.Output, ledgerName), Overwrite: true}}
	if err := out.Check(ctx); err != nil {
		return nil, err
	}
	l, err := launch.StartSwath(ctx, s.job.Options, out, plan)
	if err != nil {
		return nil, err
	}
	defer l.Close()
	_, err = l.Run("passes", plan, func(s beam.Scope, dir string) []beam.PCollection {
		return []beam.PCollection{graph.Await(s, graph.FindScenes(s, dir, plan))}
	})
	if err != nil {
		return nil, err
	}
	return swath.LayoutOf(l.Area)
}

// nameOf returns the name of a pass's map. One that is there keeps its name, even if a later recording starts earlier.
func (s *station) nameOf(pass recordedPass) (name string, exists bool) {
	name = swath.NameOf(pass.Start, pass.Satellite, pass.Link) + ".tif"
	for _, other := range s.maps {
		stamp, sameSender := strings.CutSuffix(other, name[len(swath.NameLayout):])
		if !sameSender {
			continue
		}
		if start, err := time.Parse(swath.NameLayout, stamp); err == nil && start.After(pass.Start.Add(-longestGap)) && start.Before(pass.End) {
			return other, true
		}
	}
	return name, false
}

func (s *station) mapPass(ctx context.Context, pass recordedPass) error {
	name, exists := s.nameOf(pass)
	digest, err := digestOf(pass.files, s.recipe) // without Skybeam's version and the TLEs, which change without making a map wrong
	if err != nil {
		return err
	}
	was, known := s.ledger.Maps[name]
	if outdated := known && was != digest; exists && (!s.job.Overwrite || s.job.IfChanged && !outdated) {
		s.Done = append(s.Done, name)
		if outdated {
			s.Outdated = append(s.Outdated, name)
		}
		return nil
	}
	job := s.job
	job.Paths, job.IfChanged, job.Since, job.Until = pathsOf(pass.files), false, pass.Start.Add(-time.Second), pass.End.Add(time.Second)
	job.Output = storage.Join(s.job.Output, name)
	// A quicklook may be there without its map.
	if quicklook := strings.TrimSuffix(name, ".tif") + ".png"; job.Overwrite || !slices.Contains(s.maps, quicklook) {
		job.Quicklook = storage.Join(s.job.Output, quicklook)
	}
	result, err := Run(ctx, job)
	if missesTheMap(err) {
		s.LeftOut = append(s.LeftOut, fmt.Sprintf("%s: %v", name, err))
		return nil
	} else if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	s.Made, s.ledger.Maps[name] = append(s.Made, Made{name, result}), digest
	return s.ledger.write(ctx, s.job.Output)
}

func digestOf(values ...any) (string, error) {
	encoded, err := json.Marshal(values)
	return fmt.Sprintf("%x", sha256.Sum256(encoded)), err
}

// missesTheMap reports whether a pass failed only for not having the area or the channels that its map needs.
func missesTheMap(err error) bool {
	fault, named := errors.AsType[*option.Error](err)
	return named && slices.ContainsFunc(fault.Mentions(), func(m option.Mention) bool {
		return slices.Contains([]option.Name{option.BBox, option.Channels, option.RGB, option.Camera}, m.Name)
	})
}
