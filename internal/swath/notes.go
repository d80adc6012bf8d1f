package swath

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/skybeam-project/skybeam/internal/engine/staging"
	"github.com/skybeam-project/skybeam/internal/engine/store"
)

// note is the little that one task has found, for a step that needs that of all the tasks.
type note[T any] struct {
	Task  int64
	Found T
}

// Noter is a lane whose tasks each leave a note.
type Noter interface {
	Do(task int64) error
	// Finish stages the notes, and returns their name.
	Finish() (string, error)
	Close()
}

type noter[T any] struct {
	area  *staging.Area
	find  func(task int64) (T, error)
	notes []note[T]
}

func newNoter[T any](area *staging.Area, find func(task int64) (T, error)) Noter {
	return &noter[T]{area: area, find: find}
}

func (n *noter[T]) Do(task int64) error {
	found, err := n.find(task)
	n.notes = append(n.notes, note[T]{task, found})
	return err
}

func (n *noter[T]) Finish() (string, error) { return n.area.Store.PutNew("notes", new(n.notes)) }

func (n *noter[T]) Close() {}

// takeNotes returns what each of some tasks has found, in order.
func takeNotes[T any](area *staging.Area, names []string, tasks int) (found []T, err error) {
	var notes []note[T]
	for _, name := range names {
		some, err := store.Take[[]note[T]](area.Store, name)
		if err != nil {
			return nil, err
		}
		notes = append(notes, *some...)
	}
	if len(notes) != tasks {
		return nil, fmt.Errorf("the runner delivered %d of a stage's %d results", len(notes), tasks)
	}
	slices.SortFunc(notes, func(a, b note[T]) int { return cmp.Compare(a.Task, b.Task) })
	for _, n := range notes {
		found = append(found, n.Found)
	}
	return found, nil
}
