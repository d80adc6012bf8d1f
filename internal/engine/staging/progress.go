package staging

import (
	"maps"
	"sync"
	"time"
)

const (
	progressPrefix   = "progress"
	progressInterval = time.Second
)

// progress is how far this process has come in each stage. It is only for show:
// work that is retried counts twice.
type progress struct {
	mu   sync.Mutex
	done map[string]int64
}

// Advance notes work done in a stage.
func (a *Area) Advance(stage string, n int64) {
	a.progress.mu.Lock()
	defer a.progress.mu.Unlock()
	if a.progress.done == nil {
		a.progress.done = map[string]int64{}
	}
	a.progress.done[stage] += n
}

func (a *Area) ownProgress() map[string]int64 {
	a.progress.mu.Lock()
	defer a.progress.mu.Unlock()
	done := map[string]int64{}
	maps.Copy(done, a.progress.done)
	return done
}

// publishProgress keeps a worker's progress in a file until the job ends.
func (a *Area) publishProgress() {
	var published map[string]int64
	for tick := time.Tick(progressInterval); ; {
		select {
		case <-a.ctx.Done():
			return
		case <-tick:
		}
		if done := a.ownProgress(); !maps.Equal(done, published) && a.writeValue(progressPrefix+"-"+a.id, done) == nil {
			published = done
		}
	}
}

// Progress returns the work done in each stage by all the workers.
func (a *Area) Progress() map[string]int64 {
	total := a.ownProgress()
	if a.local {
		return total
	}
	each, _ := GetAll[map[string]int64](a, progressPrefix)
	for _, done := range each {
		for stage, n := range *done {
			total[stage] += n
		}
	}
	return total
}
