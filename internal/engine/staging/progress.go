package staging

import (
	"maps"
	"time"

	"github.com/skybeam-project/skybeam/internal/engine/store"
	"github.com/skybeam-project/skybeam/internal/storage"
)

const (
	progressKind     = "progress"
	progressInterval = time.Second
)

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
	var names []string
	entries, _ := storage.List(a.Context, a.dir)
	for _, entry := range entries {
		names = append(names, storage.Base(entry.Path))
	}
	_, _ = store.TakeEach(a.Store, names, progressKind, func(done *map[string]int64) {
		for stage, n := range *done {
			total[stage] += n
		}
	})
	return total
}
