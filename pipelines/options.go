// Package pipelines holds what Skybeam's jobs have in common. The jobs are the
// packages below it: each plans, builds a Beam graph, runs it and returns a result.
package pipelines

import (
	"github.com/skybeam-project/skybeam/internal/engine/staging"
	"github.com/skybeam-project/skybeam/runners"
)

// Options says where and how a job runs. The zero value uses this machine.
type Options struct {
	Runner runners.Options
	// Memory is the budget, in bytes, of each machine that works on the job; 0 is
	// DefaultMemory. To hold a process to it, also call LimitMemory.
	Memory int64
	// Staging is the folder under which the job keeps its temporary files. By default it is the output's.
	Staging string
	// Overwrite allows an existing output to be replaced.
	Overwrite bool
	// IfChanged skips the job if the output was made from the same inputs and options.
	IfChanged bool
	// SummaryFile, if set, is a file to write the job's result to as JSON. It is published with the output.
	SummaryFile string

	// Progress, if set, is called several times a second from another goroutine.
	Progress func(Progress)
	// Submitted, if set, is given the address of the job's page on a cluster.
	Submitted func(webAddress string)
}

// DefaultMemory returns half of what this machine or its container has.
func DefaultMemory() int64 { return staging.DefaultMemory() }

// LimitMemory makes the garbage collector hold this whole process to a budget.
func LimitMemory(budget int64) { staging.LimitProcess(budget) }

// Progress is how far a job has come.
type Progress struct {
	Stage string
	Done  float64 // of the whole job, from 0 to 1
}

// UsageError is a fault in the way that a job was asked for, rather than in its inputs or its run.
type UsageError struct{ error }

// Usage marks err, unless it is nil, as a UsageError.
func Usage(err error) error {
	if err == nil {
		return nil
	}
	return UsageError{err}
}

func (e UsageError) Unwrap() error { return e.error }
