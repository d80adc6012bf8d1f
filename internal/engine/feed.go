package engine

import (
	"context"

	"github.com/skybeam-project/skybeam/schema"
)

// Feed hands the pieces of a table to the launcher in their order, while later ones are still being made.
// Only a job whose workers are the launcher's own process can have one. A nil Feed takes no notice of what it is told.
type Feed struct {
	begun  chan struct{}
	tasks  []schema.Task
	pieces map[int64]chan schema.Piece // by their Sequence
}

// NewFeed returns a feed that waits to be told its tasks.
func NewFeed() *Feed { return &Feed{begun: make(chan struct{})} }

// Begin gives all the tasks that will make pieces, in order, before any of them starts.
func (f *Feed) Begin(tasks []schema.Task) {
	if f == nil {
		return
	}
	f.tasks, f.pieces = tasks, map[int64]chan schema.Piece{}
	for _, task := range tasks {
		f.pieces[task.Sequence()] = make(chan schema.Piece, 1)
	}
	close(f.begun)
}

// Put gives a task's piece, which has no Object if it has no rows.
func (f *Feed) Put(piece schema.Piece) {
	if f != nil {
		f.pieces[piece.Sequence] <- piece
	}
}

// HasBegun reports whether the feed has its tasks.
func (f *Feed) HasBegun() bool {
	select {
	case <-f.begun:
		return true
	default:
		return false
	}
}

// Tasks waits for Begin.
func (f *Feed) Tasks(ctx context.Context) ([]schema.Task, error) {
	select {
	case <-f.begun:
		return f.tasks, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// IsReady reports whether Piece would not wait.
func (f *Feed) IsReady(task schema.Task) bool { return len(f.pieces[task.Sequence()]) > 0 }

// Piece waits for that of one of the Tasks.
func (f *Feed) Piece(ctx context.Context, task schema.Task) (schema.Piece, error) {
	select {
	case piece := <-f.pieces[task.Sequence()]:
		return piece, nil
	case <-ctx.Done():
		return schema.Piece{}, context.Cause(ctx)
	}
}
