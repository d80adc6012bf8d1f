package graph

import (
	"context"
	"sync"

	"github.com/skybeam-project/skybeam/internal/engine"
	"github.com/skybeam-project/skybeam/internal/engine/staging"
)

// bundle lets a DoFn work on several elements at once, which neither local runner would.
type bundle[In, Out any] struct {
	lanes   *engine.Lanes[In, Out]
	leave   func()
	queue   chan In
	running sync.WaitGroup
}

func (b *bundle[In, Out]) isOpen() bool { return b.lanes != nil }

// submit hands an element to a free lane, starting the lanes if it is the bundle's first.
func (b *bundle[In, Out]) submit(ctx context.Context, dir string, element In, newWorker func(*staging.Area, In) (engine.Worker[In, Out], error)) error {
	if !b.isOpen() {
		area, err := staging.Join(dir)
		if err != nil {
			return err
		}
		b.lanes = &engine.Lanes[In, Out]{Turn: area.Do, NewWorker: func(first In) (engine.Worker[In, Out], error) { return newWorker(area, first) }}
		b.queue, b.leave = make(chan In), area.Enter()
		for range area.Lanes {
			b.running.Go(func() { b.lanes.Run(b.next) })
		}
	}
	select {
	case b.queue <- element:
		if b.lanes.Err() == nil {
			return nil
		}
	case <-ctx.Done():
	}
	// Beam does not finish a bundle that has failed.
	_, err := b.finish(ctx)
	return err
}

func (b *bundle[In, Out]) next() (In, bool) {
	element, more := <-b.queue
	return element, more
}

// finish ends the bundle. It returns what each lane came to, or nothing and an error.
func (b *bundle[In, Out]) finish(ctx context.Context) ([]Out, error) {
	if !b.isOpen() {
		return nil, nil
	}
	defer b.leave()
	close(b.queue)
	b.running.Wait()
	lanes := b.lanes
	b.lanes = nil
	// A cancelled bundle may be finished with only a part of its input.
	lanes.Fail(context.Cause(ctx))
	results, err := lanes.Finish()
	if err != nil {
		return nil, err
	}
	return results, nil
}

// doer is the part of a worker that comes before its end.
type doer[In any] interface {
	Do(In) error
	Close()
}

// ending returns a worker that does as another, and ends in its own way.
func ending[In, Out any](lane doer[In], finish func() (Out, error)) engine.Worker[In, Out] {
	return ended[In, Out]{lane, finish}
}

type ended[In, Out any] struct {
	doer[In]
	finish func() (Out, error)
}

func (e ended[In, Out]) Finish() (Out, error) { return e.finish() }

// Do runs f for a DoFn that needs no lanes of its own.
func Do(dir string, f func(*staging.Area) error) error {
	area, err := staging.Join(dir)
	if err != nil {
		return err
	}
	return area.Do(func() error { return f(area) })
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
