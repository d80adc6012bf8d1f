package main

import (
	"runtime/debug"
	"testing"

	"github.com/skybeam-project/skybeam/internal/testkit"
)

func simulate(t *testing.T, j job) *counts {
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(-1)) // a worker sets it
	c, err := j.simulate(t.Context(), t.Setenv)
	testkit.Must(t, err)
	if c.pairs != int64(j.rows) {
		t.Errorf("%+v found %d pairs", j, c.pairs)
	}
	return c
}

func TestNoStageAsksForEachLanesPartOfEachBlock(t *testing.T) {
	const workers, lanes, blocks = 12, 4, 96
	c := simulate(t, job{workers: workers, lanes: lanes, files: workers * lanes, rows: 20_000, blocks: blocks, inOrder: true})
	// In one round, Match would make two requests for each lane and block, and Sort one.
	shuffled := c.total("Gather", workerPrefix).requests + c.total("Match", workerPrefix).requests + c.total("Sort", workerPrefix).requests
	if shuffled > lanes*workers*blocks/2 {
		t.Errorf("the shuffles made %d requests", shuffled)
	}
	// Each worker stages one survey, two tasks fold those, and the last stages three values.
	if uploads := c.total("Survey", workerPrefix).uploads; uploads > workers+2+3 {
		t.Errorf("the survey staged %d values", uploads)
	}
	if _, busiest, largest := c.shares(); busiest > 3 || largest > 2 {
		t.Errorf("one worker moved %.1f times its share, and %.1f times in one stage", busiest, largest)
	}
}
