package staging

import (
	"sync"

	"github.com/skybeam-project/skybeam/internal/engine/budget"
)

// slots counts the bundles that a process runs at once. A cluster may give one
// process all of a machine's slots or only one, and does not say which.
type slots struct {
	mu          sync.Mutex
	busy, extra int
	most        int
	memory      int64 // of each
}

// Enter records that a bundle has begun. The process gets a slot's memory for each that it has run at once.
func (a *Area) Enter() (leave func()) {
	s := &a.slots
	s.mu.Lock()
	defer s.mu.Unlock()
	s.busy++
	if s.busy > 1+s.extra && s.busy <= s.most {
		s.extra++
		a.Slabs.Charge(-a.Pool)
		budget.LimitProcess(s.memory * int64(s.busy))
	}
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.busy--
	}
}
