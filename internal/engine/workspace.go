// Package engine is what any stage runs on: its memory, a store for its rows, and lanes that work side by side.
package engine

import (
	"context"
	"fmt"
	"runtime/debug"

	"github.com/skybeam-project/skybeam/internal/engine/budget"
	"github.com/skybeam-project/skybeam/internal/engine/store"
)

// Workspace is what one job or request works with, in one process.
type Workspace struct {
	// Context is cancelled when the work must stop.
	Context context.Context
	*budget.Grant
	Store    *store.Store
	Progress Progress
	Feed     *Feed
	// Provenance is JSON, recorded in the outputs, that says what made them.
	Provenance string
}

// InMemory returns a workspace that has no folder to spill to.
func InMemory(ctx context.Context, grant *budget.Grant) *Workspace {
	return &Workspace{Context: ctx, Grant: grant, Store: store.New(ctx, "", grant.Slabs)}
}

// Err returns why the work must stop, or nil.
func (w *Workspace) Err() error {
	if w.Context.Err() == nil {
		return nil
	}
	return context.Cause(w.Context)
}

// Do runs f when a worker is free. A panic in it is returned as an error.
func (w *Workspace) Do(f func() error) (err error) {
	defer Recover(&err)
	return w.Work(w.Context, f)
}

// Recover turns a panic into an error. It must be deferred.
func Recover(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("internal error, which is worth reporting: %v\n%s", cause, debug.Stack())
	}
}
