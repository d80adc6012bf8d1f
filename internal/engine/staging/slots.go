package staging

import "sync"

// slots counts the bundles that a process runs at once. A cluster may give one
// process all of a machine's slots or only one, and does not say which.
type slots struct {
	mu          sync.Mutex
	busy, extra int
}

// Enter notes that a bundle has begun. The process gets a slot's memory for each that it has run at once.
func (a *Area) Enter() (leave func()) {
	s := &a.slots
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.busy++; s.busy > 1+s.extra && s.busy <= cap(a.turns)/a.Lanes {
		s.extra++
		a.Memory.Charge(-a.Pool)
		LimitProcess(a.total * int64(s.busy))
	}
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.busy--
	}
}
