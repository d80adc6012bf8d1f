// Package transforms holds Skybeam's Beam transforms. They are thin: the work is
// in plain Go, rows stay in the job's staging area, and Beam moves only names and
// counts. Another pipeline starts with CrossMatch; the other transforms are the
// stages of Skybeam's own jobs, and take the folder of that area.
package transforms

import (
	"context"
	"sync"

	"github.com/skybeam-project/skybeam/internal/engine/staging"
)

// worker does one lane's part of a bundle.
type worker[In any] interface {
	Do(In) error
	Close()
}

// lanes lets a DoFn work on several elements at once, which neither local runner
// would. Each lane has a worker of its own, made when it gets its first element.
// The area limits how many lanes work at a time in the whole process.
type lanes[In any, W worker[In]] struct {
	area    *staging.Area
	leave   func()
	queue   chan In
	running sync.WaitGroup

	mu      sync.Mutex
	workers []W
	err     error
}

// submit hands an element to a free lane, starting the lanes if it is the bundle's first.
func (l *lanes[In, W]) submit(ctx context.Context, dir string, element In, newWorker func(*staging.Area) (W, error)) (err error) {
	if l.queue == nil {
		if l.area, err = staging.Join(dir); err != nil {
			return err
		}
		l.queue, l.leave = make(chan In), l.area.Enter()
		for range l.area.Lanes {
			l.running.Go(func() { l.run(newWorker) })
		}
	}
	select {
	case l.queue <- element:
		if l.failure() == nil {
			return nil
		}
	case <-ctx.Done():
	}
	// Beam does not finish a bundle that has failed.
	return l.finish(ctx, nil)
}

func (l *lanes[In, W]) run(newWorker func(*staging.Area) (W, error)) {
	var w W
	made := false
	for element := range l.queue {
		if l.failure() != nil {
			continue
		}
		l.fail(l.area.Work(func() (err error) {
			if !made {
				if w, err = newWorker(l.area); err != nil {
					return err
				}
				l.mu.Lock()
				l.workers, made = append(l.workers, w), true
				l.mu.Unlock()
			}
			return w.Do(element)
		}))
	}
}

func (l *lanes[In, W]) fail(err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.err == nil {
		l.err = err
	}
}

func (l *lanes[In, W]) failure() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.err
}

// finish ends the bundle. For each worker, end does the last of its work and
// returns what emits the results, which is then called on Beam's own goroutine.
func (l *lanes[In, W]) finish(ctx context.Context, end func(W) (emit func(), err error)) error {
	if l.queue == nil {
		return nil
	}
	defer l.leave()
	close(l.queue)
	l.running.Wait()
	// A cancelled bundle may be finished with only a part of its input.
	l.fail(context.Cause(ctx))
	emits := make([]func(), len(l.workers))
	for i, w := range l.workers {
		l.running.Go(func() {
			defer w.Close()
			if l.failure() == nil {
				l.fail(l.area.Work(func() (err error) {
					emits[i], err = end(w)
					return err
				}))
			}
		})
	}
	l.running.Wait()
	err := l.err
	l.queue, l.workers, l.err = nil, nil, nil
	for i := 0; i < len(emits) && err == nil; i++ {
		emits[i]()
	}
	return err
}

// work runs f for a DoFn that needs no lanes of its own.
func work(dir string, f func(*staging.Area) error) error {
	area, err := staging.Join(dir)
	if err != nil {
		return err
	}
	return area.Work(func() error { return f(area) })
}

func collect[T any](next func(*T) bool) (all []T) {
	for {
		var element T
		if !next(&element) {
			return all
		}
		all = append(all, element)
	}
}
