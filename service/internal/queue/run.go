package queue

import (
	"context"
	"sync"
	"time"
)

func (q *Queue) runAll(ctx context.Context) {
	for ctx.Err() == nil {
		if !q.runNext(ctx) {
			select {
			case <-q.wake:
			case <-ctx.Done():
			}
		}
	}
}

// runNext reports whether a job was waiting.
func (q *Queue) runNext(ctx context.Context) bool {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	q.mu.Lock()
	if len(q.waiting) == 0 {
		q.mu.Unlock()
		return false
	}
	j, work := q.waiting[0], q.waiting[0].work
	q.waiting, j.cancel, j.Started = q.waiting[1:], cancel, time.Now().UTC()
	j.enter(Executing)
	q.mu.Unlock()

	outcome := q.execute(ctx, j, work)

	q.mu.Lock()
	defer q.mu.Unlock()
	j.cancel = nil
	switch {
	case j.Phase.IsFinal():
		tidy(j)
	case outcome.Error != "":
		q.end(j, Failed, outcome)
	default:
		j.Done = 1
		q.end(j, Completed, outcome)
	}
	return true
}

// execute does a job's work, and stops it if its folder outgrows the disk's limit.
func (q *Queue) execute(ctx context.Context, j *job, work Work) Outcome {
	ctx, stop := context.WithCancelCause(ctx)
	var watching sync.WaitGroup
	watching.Go(func() {
		every(ctx, time.Second/2, func() {
			if err := j.folder.Measure(); err != nil {
				stop(err)
			}
		})
	})
	outcome := work(ctx, j.folder.Path(), func(stage string, done float64) {
		q.mu.Lock()
		defer q.mu.Unlock()
		if j.Phase == Executing {
			j.Stage, j.Done = stage, done
		}
	})
	stop(nil)
	watching.Wait()
	if err := j.folder.Measure(); err != nil && outcome.Error == "" {
		return Outcome{Error: err.Error()}
	}
	return outcome
}

func every(ctx context.Context, period time.Duration, do func()) {
	for tick := time.Tick(period); ; {
		select {
		case <-tick:
			do()
		case <-ctx.Done():
			return
		}
	}
}
