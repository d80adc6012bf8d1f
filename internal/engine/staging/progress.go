package staging

import (
	"maps"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/skybeam-project/skybeam/internal/engine/store"
	"github.com/skybeam-project/skybeam/internal/storage"
)

const (
	progressKind     = "progress"
	progressInterval = time.Second
	parallelReports  = 16
)

// heard is the last report of each worker, by its path, so that the launcher reads only those that have changed.
type heard struct {
	sync.Mutex
	reports map[string]*report
}

type report struct {
	version string
	done    map[string]int64
}

// publishProgress keeps a worker's progress in a file until the job ends.
func (a *Area) publishProgress() {
	var published map[string]int64
	name := a.Store.NewName(progressKind)
	for tick := time.Tick(progressInterval); ; {
		select {
		case <-a.Context.Done():
			return
		case <-tick:
		}
		done := a.Progress.Done()
		if maps.Equal(done, published) {
			continue
		}
		if err := a.Store.Put(name, done); err == nil {
			published = done
		}
	}
}

// AllProgress returns the work done in each stage by all the workers that can be heard from.
func (a *Area) AllProgress() map[string]int64 {
	total := a.Progress.Done()
	if a.Store.InProcess() {
		return total
	}
	entries, _ := storage.ListPrefix(a.Context, a.dir, progressKind+"-")
	a.heard.Lock()
	defer a.heard.Unlock()
	var reads errgroup.Group
	reads.SetLimit(parallelReports)
	for _, entry := range entries {
		last := a.heard.reports[entry.Path]
		if last == nil {
			last = &report{}
			a.heard.reports[entry.Path] = last
		}
		if last.version == entry.Version && entry.Version != "" {
			continue
		}
		reads.Go(func() error {
			var done map[string]int64
			err := store.ReadValue(a.Context, entry.Path, &done)
			if err == nil {
				*last = report{entry.Version, done}
			}
			return err
		})
	}
	_ = reads.Wait() // a worker's last report stands
	for _, last := range a.heard.reports {
		for stage, n := range last.done {
			total[stage] += n
		}
	}
	return total
}
