// Package pipelines holds what Skybeam's jobs have in common. The jobs are the
// packages below it: each plans, builds a Beam graph, runs it and returns a result.
package pipelines

import (
	"github.com/skybeam-project/skybeam/internal/engine/budget"
	"github.com/skybeam-project/skybeam/runners"
	"github.com/skybeam-project/skybeam/schema/option"
)

// Options says where and how a job runs. The zero value uses this machine.
type Options struct {
	Runner runners.Options
	// Resources is the workers and the memory that a local job has in common with the process's other jobs and
	// requests. It waits until its part of that memory is free. By default they are all the cores and DefaultMemory.
	Resources *Resources
	// Memory is the budget, in bytes, of each machine of a cluster; 0 is DefaultMemory. It gives a local
	// job that has no Resources a budget of its own. To hold a process to a budget, also call LimitMemory.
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

// Resources is a number of workers and an amount of memory, for any number of jobs and of requests to package catalog.
type Resources = budget.Resources

// NewResources returns so many workers and bytes of memory, where 0 is the default.
func NewResources(workers int, memory int64) *Resources { return budget.NewResources(workers, memory) }

// DefaultMemory returns half of what this machine or its container has.
func DefaultMemory() int64 { return budget.DefaultMemory() }

// LimitMemory makes the garbage collector hold this whole process to a budget.
func LimitMemory(bytes int64) { budget.LimitProcess(bytes) }

// Progress is how far a job has come.
type Progress struct {
	Stage string
	Done  float64 // of the whole job, from 0 to 1
}

// UsageError is a fault in the way that a job was asked for, rather than in its inputs or its run.
type UsageError = option.UsageError

// Usage marks err, unless it is nil, as a UsageError.
func Usage(err error) error { return option.Usage(err) }
