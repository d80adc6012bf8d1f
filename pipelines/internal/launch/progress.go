package launch

import (
	"time"

	"github.com/skybeam-project/skybeam/internal/table/output"
	"github.com/skybeam-project/skybeam/pipelines"
)

// Stage is one part of a job's progress.
type Stage struct {
	Name   string
	Total  int64   // what its workers count up to
	Weight float64 // about its share of the time; the stages' and commitWeight add up to 1
}

const commitWeight = 0.1

// watch reports progress, and cancels the job when a worker has found it hopeless.
func (l *Launch) watch() {
	interval := 100 * time.Millisecond
	if !l.Store.InProcess() {
		interval = time.Second // each look is a request to storage
	}
	for tick := time.Tick(interval); ; {
		select {
		case <-l.Context.Done():
			return
		case <-tick:
		}
		l.CheckFailure()
		if l.options.Progress != nil {
			l.options.Progress(l.progress())
		}
	}
}

func (l *Launch) progress() pipelines.Progress {
	done := l.AllProgress()
	l.mu.Lock()
	defer l.mu.Unlock()
	p, before := pipelines.Progress{Stage: l.stages[0].Name}, 0.0
	for _, stage := range l.stages {
		if n := done[stage.Name]; n > 0 {
			p = pipelines.Progress{Stage: stage.Name, Done: before + stage.Weight*min(float64(n)/float64(stage.Total), 1)}
		}
		before += stage.Weight
	}
	return p
}

// BeginCommit adds the last stage, whose size is known only once the graph has run.
func (l *Launch) BeginCommit(tables ...output.Table) {
	stage := Stage{Name: output.Stage, Weight: commitWeight}
	for _, t := range tables {
		for _, piece := range t.Pieces {
			stage.Total += piece.Bytes
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.stages = append(l.stages, stage)
}
