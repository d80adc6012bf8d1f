package engine

import (
	"maps"
	"sync"
)

// Progress is how far a process has come in each stage of a job. It is only for show: work that is retried counts twice.
type Progress struct {
	mu   sync.Mutex
	done map[string]int64
}

// Advance counts work done in a stage.
func (p *Progress) Advance(stage string, n int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.done == nil {
		p.done = map[string]int64{}
	}
	p.done[stage] += n
}

// Done returns the work done so far in each stage.
func (p *Progress) Done() map[string]int64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	done := map[string]int64{}
	maps.Copy(done, p.done)
	return done
}
