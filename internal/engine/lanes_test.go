package engine_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/skybeam-project/skybeam/internal/engine"
	"github.com/skybeam-project/skybeam/internal/engine/budget"
)

// crew makes workers that keep their tasks, and counts what becomes of them.
type crew struct {
	do                           func(task int) error
	finish                       func() error
	made, done, finished, closed atomic.Int64
}

type keeper struct {
	*crew
	tasks []int
}

func (c *crew) hire() engine.Worker[int, []int] {
	c.made.Add(1)
	return &keeper{crew: c}
}

func (k *keeper) Do(task int) error {
	k.tasks = append(k.tasks, task)
	k.done.Add(1)
	time.Sleep(time.Second) // on synctest's clock, which lets every other lane start
	if k.do == nil {
		return nil
	}
	return k.do(task)
}

func (k *keeper) Finish() ([]int, error) {
	k.finished.Add(1)
	if k.finish == nil {
		return k.tasks, nil
	}
	return nil, k.finish()
}

func (k *keeper) Close() { k.closed.Add(1) }

func upTo(n int) (tasks []int) {
	for i := range n {
		tasks = append(tasks, i)
	}
	return tasks
}

func fourLanes(ctx context.Context, t *testing.T) *engine.Workspace {
	grant, err := budget.NewResources(4, 1<<30).Claim(ctx, budget.Needs{})
	if err != nil {
		t.Fatal(err)
	}
	return engine.InMemory(ctx, grant)
}

func TestAStageDoesEachTaskOnceInAllItsLanes(t *testing.T) {
	for _, n := range []int{0, 1, 3, 40} {
		synctest.Test(t, func(t *testing.T) {
			work, start := fourLanes(t.Context(), t), time.Now()
			c := &crew{do: func(int) error { work.Progress.Advance("doing", 2); return nil }}
			lanes, err := engine.RunStage(work, upTo(n), c.hire)
			if got := slices.Sorted(slices.Values(slices.Concat(lanes...))); err != nil || !slices.Equal(got, upTo(n)) {
				t.Fatalf("of %d tasks it did %v: %v", n, got, err)
			}
			if rounds := int(time.Since(start) / time.Second); rounds != (n+3)/4 || len(lanes) != min(n, 4) || int(c.closed.Load()) != len(lanes) {
				t.Errorf("%d tasks took %d rounds in %d lanes, of which %d were closed", n, rounds, len(lanes), c.closed.Load())
			}
			if done := work.Progress.Done()["doing"]; done != int64(2*n) {
				t.Errorf("the progress of %d tasks is %d", n, done)
			}
		})
	}
}

func TestAFailureStopsAStageAndClosesItsWorkers(t *testing.T) {
	broken := errors.New("broken")
	for name, fail := range map[string]func(cancel func(error)) error{
		"error":  func(func(error)) error { return broken },
		"panic":  func(func(error)) error { panic(broken) },
		"cancel": func(cancel func(error)) error { cancel(broken); return nil },
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithCancelCause(t.Context())
			defer cancel(nil)
			work := fourLanes(ctx, t)
			c := &crew{do: func(task int) error {
				if task == 5 {
					return fail(cancel)
				}
				return nil
			}}
			_, err := engine.RunStage(work, upTo(100), c.hire)
			if name == "panic" && !strings.Contains(fmt.Sprint(err), "lanes_test.go") || !strings.Contains(fmt.Sprint(err), "broken") {
				t.Errorf("%s: the stage ended with %v", name, err)
			}
			if c.done.Load() > 12 || c.finished.Load() != 0 || c.closed.Load() != c.made.Load() {
				t.Errorf("%s: %d tasks were done; of %d workers %d finished and %d were closed", name, c.done.Load(), c.made.Load(), c.finished.Load(), c.closed.Load())
			}
			if start := time.Now(); name != "cancel" {
				if _, err := engine.RunStage(work, upTo(4), new(crew).hire); err != nil || time.Since(start) != time.Second {
					t.Errorf("%s: a lane was not given back: %v", name, err)
				}
			}
		})
	}
}

func TestAPanicInFinishIsAnError(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := &crew{finish: func() error { panic("at the end") }}
		if _, err := engine.RunStage(fourLanes(t.Context(), t), upTo(8), c.hire); !strings.Contains(fmt.Sprint(err), "at the end") || c.closed.Load() != 4 {
			t.Errorf("%d workers were closed after %v", c.closed.Load(), err)
		}
	})
}

// Whoever feeds a lane through a channel would otherwise wait for ever.
func TestAFailedLaneStillTakesItsTasks(t *testing.T) {
	broken, taken := errors.New("no worker"), 0
	var firsts []int
	lanes := engine.Lanes[int, []int]{
		Turn: func(step func() error) error { return step() },
		NewWorker: func(first int) (engine.Worker[int, []int], error) {
			firsts = append(firsts, first)
			return nil, broken
		},
	}
	lanes.Run(func() (int, bool) { taken++; return taken, taken < 10 })
	lanes.Fail(errors.New("a later one"))
	if results, err := lanes.Finish(); !errors.Is(err, broken) || len(results) != 0 || taken != 10 || !slices.Equal(firsts, []int{1}) {
		t.Errorf("it took %d tasks, made workers for %v, and gave %v, %v", taken, firsts, results, err)
	}
}
