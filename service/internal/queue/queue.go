// Package queue runs jobs one at a time, and keeps each in a folder until it expires.
package queue

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/skybeam-project/skybeam/service/internal/disk"
)

// The errors of a queue.
var (
	ErrUnknown = errors.New("there is no such job; it may have expired")
	ErrFull    = errors.New("too many jobs are waiting")
	ErrTooMany = errors.New("the service keeps as many jobs as it can; delete some that have ended")
	// ErrStopped is the cause of a job's end when the service stops.
	ErrStopped = errors.New("the service stopped before the job had finished; submit it again")
)

// Limits are those of a queue.
type Limits struct {
	Waiting int
	// Keep is how long a job stays after its end. One that is never run stays an hour at most.
	Keep time.Duration
}

// mostJobs bounds the memory that the states of jobs take.
const mostJobs = 2000

// Queue is safe for concurrent use.
type Queue struct {
	dir    string
	space  *disk.Space
	limits Limits
	stop   context.CancelCauseFunc
	busy   sync.WaitGroup
	wake   chan struct{}

	mu      sync.Mutex
	jobs    map[string]*job
	waiting []*job
}

// Open returns the queue whose jobs are in a folder. Those that had not ended have failed. The caller must Close it.
func Open(dir string, space *disk.Space, limits Limits) (*Queue, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	q := &Queue{dir: dir, space: space, limits: limits, wake: make(chan struct{}, 1), jobs: map[string]*job{}}
	for _, entry := range entries {
		folder := space.Adopt(filepath.Join(dir, entry.Name()))
		switch j, err := load(folder); {
		case errors.Is(err, os.ErrNotExist): // its upload was cut short
			folder.Remove()
		case err == nil:
			q.jobs[j.ID] = j
			if !j.Phase.IsFinal() {
				q.end(j, Failed, Outcome{Error: ErrStopped.Error()})
			}
		}
	}
	ctx, stop := context.WithCancelCause(context.Background())
	q.stop = stop
	q.busy.Go(func() { q.runAll(ctx) })
	q.busy.Go(func() { every(ctx, min(limits.Keep, time.Minute), q.expire) })
	return q, nil
}

// Close stops the job that is executing, and waits for it.
func (q *Queue) Close() {
	q.stop(ErrStopped)
	q.busy.Wait()
}

// NewFolder returns a folder for a job that is yet to be added.
func (q *Queue) NewFolder() *disk.Folder { return q.space.NewFolder(q.dir) }

// Add makes a job, which then owns the folder, and whose id is the folder's name. With run it is queued at once.
func (q *Queue) Add(folder *disk.Folder, parameters map[string]string, work Work, run bool) error {
	now := time.Now().UTC()
	j := &job{folder: folder, work: work, changed: make(chan struct{})}
	j.State = State{ID: folder.Name(), Phase: Pending, Parameters: parameters, Created: now, Expires: now.Add(min(q.limits.Keep, time.Hour))}
	if err := folder.Make(); err != nil {
		return err
	}
	if err := j.save(); err != nil {
		return err
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.jobs) >= mostJobs {
		return ErrTooMany
	}
	if run {
		if err := q.enqueue(j); err != nil {
			return err
		}
	}
	q.jobs[j.ID] = j
	return nil
}

func (q *Queue) enqueue(j *job) error {
	if j.Phase != Pending {
		return nil
	}
	if len(q.waiting) >= q.limits.Waiting {
		return ErrFull
	}
	j.Expires = time.Now().UTC().Add(q.limits.Keep) // at the earliest
	j.enter(Queued)
	q.waiting = append(q.waiting, j)
	select {
	case q.wake <- struct{}{}:
	default:
	}
	return nil
}

func (q *Queue) with(id string, use func(*job) error) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	if j := q.jobs[id]; j != nil {
		return use(j)
	}
	return ErrUnknown
}

// Run queues a job that is pending.
func (q *Queue) Run(id string) error { return q.with(id, q.enqueue) }

// Get returns a job's state, and a channel that is closed when its phase changes.
func (q *Queue) Get(id string) (state State, changed <-chan struct{}, err error) {
	err = q.with(id, func(j *job) error {
		state, changed = j.State, j.changed
		return nil
	})
	return state, changed, err
}

// Path returns where one of a job's results is.
func (q *Queue) Path(id string, result Result) string { return filepath.Join(q.dir, id, result.File) }

// Abort ends a job that has not ended.
func (q *Queue) Abort(id string) error {
	return q.with(id, func(j *job) error {
		if !j.Phase.IsFinal() {
			q.end(j, Aborted, Outcome{})
		}
		return nil
	})
}

// Delete ends a job, and removes it with its results.
func (q *Queue) Delete(id string) error {
	return q.with(id, func(j *job) error {
		q.remove(j)
		return nil
	})
}

// Count returns how many jobs are in a phase.
func (q *Queue) Count(phase Phase) (n int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, j := range q.jobs {
		if j.Phase == phase {
			n++
		}
	}
	return n
}

func (q *Queue) remove(j *job) {
	delete(q.jobs, j.ID)
	j.deleted = true
	q.end(j, Aborted, Outcome{})
}

// end puts a job in a final phase. If it is still executing, the runner tidies its folder once it has stopped.
func (q *Queue) end(j *job, phase Phase, outcome Outcome) {
	q.waiting = slices.DeleteFunc(q.waiting, func(other *job) bool { return other == j })
	j.Ended, j.Outcome, j.Stage, j.work = time.Now().UTC(), outcome, "", nil
	j.Expires = j.Ended.Add(q.limits.Keep)
	j.enter(phase)
	if j.cancel != nil {
		j.cancel()
	} else {
		tidy(j)
	}
}

func tidy(j *job) {
	if j.deleted {
		j.folder.Remove()
		return
	}
	_ = j.save() // else it has failed after the next start, as its earlier state says
	j.keepOnlyResults()
}

func (q *Queue) expire() {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, j := range q.jobs {
		if j.Phase != Queued && j.Phase != Executing && time.Now().After(j.Expires) {
			q.remove(j)
		}
	}
}
