package engine

import (
	"sync"
	"sync/atomic"
)

// Worker does one lane's part of a stage.
type Worker[In, Out any] interface {
	Do(In) error
	// Finish returns what all the lane's tasks came to.
	Finish() (Out, error)
	Close()
}

// Lanes works on several of a stage's tasks at once. Each lane has a worker of its own, made for its first task.
type Lanes[In, Out any] struct {
	// Turn runs each step of the work, once the process has a worker free for it.
	Turn      func(step func() error) error
	NewWorker func(first In) (Worker[In, Out], error)

	mu      sync.Mutex
	workers []Worker[In, Out]
	err     error
}

// Run is one lane. It takes tasks until there are no more, and passes over those that come after a failure.
func (l *Lanes[In, Out]) Run(next func() (In, bool)) {
	var w Worker[In, Out]
	for task, ok := next(); ok; task, ok = next() {
		if l.Err() != nil {
			continue
		}
		l.Fail(l.Turn(func() error {
			if w == nil {
				made, err := l.NewWorker(task)
				if err != nil {
					return err
				}
				l.mu.Lock()
				w, l.workers = made, append(l.workers, made)
				l.mu.Unlock()
			}
			return w.Do(task)
		}))
	}
}

// Fail stops the work, unless err is nil.
func (l *Lanes[In, Out]) Fail(err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.err == nil {
		l.err = err
	}
}

// Err returns the first failure.
func (l *Lanes[In, Out]) Err() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.err
}

// Finish follows the end of every Run. It closes the workers, and returns what each came to.
func (l *Lanes[In, Out]) Finish() ([]Out, error) {
	results := make([]Out, len(l.workers))
	sideBySide(len(l.workers), func(i int) {
		defer l.workers[i].Close()
		if l.Err() == nil {
			l.Fail(l.Turn(func() (err error) {
				results[i], err = l.workers[i].Finish()
				return err
			}))
		}
	})
	return results, l.err
}

// RunStage does all of a stage's tasks in a workspace's lanes, and returns what each lane came to.
func RunStage[In, Out any](work *Workspace, tasks []In, newWorker func() Worker[In, Out]) ([]Out, error) {
	l := Lanes[In, Out]{Turn: work.Do, NewWorker: func(In) (Worker[In, Out], error) { return newWorker(), nil }}
	var taken atomic.Int64
	sideBySide(min(work.Lanes, len(tasks)), func(int) {
		l.Run(func() (task In, ok bool) {
			if i := int(taken.Add(1)) - 1; i < len(tasks) {
				return tasks[i], true
			}
			return task, false
		})
	})
	return l.Finish()
}

// sideBySide makes the last call itself, so that a small request never waits for another goroutine to start.
func sideBySide(n int, f func(i int)) {
	var others sync.WaitGroup
	defer others.Wait()
	for i := range n - 1 {
		others.Go(func() { f(i) })
	}
	if n > 0 {
		f(n - 1)
	}
}
