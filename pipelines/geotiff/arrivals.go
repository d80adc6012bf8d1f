package geotiff

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/skybeam-project/skybeam/internal/graph"
	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/internal/storage/publish"
	"github.com/skybeam-project/skybeam/internal/swath"
	"github.com/skybeam-project/skybeam/pipelines/internal/launch"
	"github.com/skybeam-project/skybeam/schema/option"
)

// quietTime is how long a recording must stay the same to count as finished. LRPT fills a writer's 8 KiB buffer in a second.
const quietTime = 2 * time.Second

// filesIn returns what a path names, which may be nothing yet. It leaves out the folders below it that may not be read.
func (s *station) filesIn(ctx context.Context, root string) ([]storage.Entry, error) {
	var mutex sync.Mutex
	var refusals []string
	files, err := storage.ExpandWith(ctx, root, func(ctx context.Context, dir string) ([]storage.Entry, error) {
		children, err := storage.List(ctx, dir)
		if errors.Is(err, fs.ErrPermission) && !storage.Same(dir, root) {
			mutex.Lock()
			defer mutex.Unlock()
			refusals = append(refusals, err.Error())
			return nil, nil
		}
		return slices.DeleteFunc(children, func(e storage.Entry) bool { return e.Dir && isLinkWithin(e.Path, root) }), err
	})
	slices.Sort(refusals)
	s.LeftOut = append(s.LeftOut, refusals...)
	if errors.Is(err, storage.ErrNoFiles) {
		return nil, nil
	}
	return files, err
}

// isLinkWithin reports whether a path is only a second name, such as latest, for something in a folder.
func isLinkWithin(path, dir string) bool {
	if info, err := os.Lstat(path); err != nil || info.Mode()&fs.ModeSymlink == 0 {
		return false
	}
	target, targetErr := filepath.EvalSymlinks(path)
	dir, dirErr := filepath.EvalSymlinks(dir)
	return targetErr == nil && dirErr == nil && storage.Within(target, dir)
}

// findGrowing adds to Growing those of some files that have changed or gone since they were listed, and reports whether there are any.
// It first gives those that are new the time to show it.
func (s *station) findGrowing(ctx context.Context, files []storage.Entry) (found bool) {
	for _, file := range files {
		select {
		case <-ctx.Done():
			return false
		case <-time.After(min(time.Until(file.Modified.Add(quietTime)), time.Until(s.listed.Add(quietTime)))):
		}
		now, err := storage.Stat(ctx, file.Path)
		if errors.Is(err, fs.ErrNotExist) || err == nil && (now.Size != file.Size || file.Version != "" && now.Version != file.Version) {
			found = true
			if !s.isGrowing(file) {
				s.Growing = append(s.Growing, storage.Redact(file.Path))
			}
		}
	}
	return found
}

func (s *station) isGrowing(file storage.Entry) bool {
	return slices.Contains(s.Growing, storage.Redact(file.Path))
}

// finishedOnly drops what is said of the files that are growing, since their next bytes may put it right.
func (s *station) finishedOnly(faults []string) []string {
	return slices.DeleteFunc(faults, func(why string) bool {
		return slices.ContainsFunc(s.Growing, func(path string) bool { return isAbout(why, path) })
	})
}

func isAbout(why, path string) bool {
	return strings.HasPrefix(why, path+":") || strings.HasPrefix(why, path+",")
}

// survey enters the passes of some files in the ledger. Those of a growing file are entered too, so that they can wait for it.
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
	growing := s.findGrowing(ctx, plan.Recordings())
	if err != nil && growing { // one was cut short, replaced or removed
		return s.survey(ctx, slices.DeleteFunc(slices.Clone(files), s.isGrowing))
	} else if err != nil {
		return err
	}
	leftOut := s.finishedOnly(option.Flags.Texts(layout.LeftOut))
	s.LeftOut = append(s.LeftOut, leftOut...)
	s.unmapped = append(s.unmapped, s.finishedOnly(option.Flags.Texts(layout.Unplaced))...)
	for _, file := range files {
		path := storage.Redact(file.Path)
		r := recording{state: stateOf(file)}
		for _, p := range layout.Passes {
			if slices.Contains(p.Files, path) {
				r.Passes = append(r.Passes, span{p.Satellite, p.Link, p.Start, p.End})
			}
		}
		if r.Passes != nil {
			r.Whole = !slices.ContainsFunc(leftOut, func(why string) bool { return isAbout(why, path) })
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
