// Package store keeps the named objects and values that a job's stages pass on: in memory while that lasts, and else in a folder.
package store

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/skybeam-project/skybeam/internal/engine/budget"
)

// Store is one process's view of a job's objects and values.
type Store struct {
	ctx   context.Context
	dir   string
	slabs *budget.Pool // nil if other processes must see everything

	id      string // makes this process's names unique
	names   atomic.Int64
	objects sync.Map // name -> *chunks
	unfreed sync.Map // name of a spilled object -> *atomic.Int64 of its bytes
	values  sync.Map // name -> func() (any, error)
}

// New returns a store in a folder. With slabs, which only a job in one process may give, it keeps what it can in
// memory. Such a store needs no folder; it then fails with budget.ErrShort once the slabs are used up.
func New(ctx context.Context, dir string, slabs *budget.Pool) *Store {
	return &Store{ctx: ctx, dir: dir, slabs: slabs, id: strings.ToLower(rand.Text()[:10])}
}

// InProcess reports whether only this process uses the store.
func (s *Store) InProcess() bool { return s.slabs != nil }

// CanSpill reports whether the store has a folder.
func (s *Store) CanSpill() bool { return s.dir != "" }

// NewName returns a name that no other attempt or process has, so that a retry never overwrites anything.
func (s *Store) NewName(kind string) string {
	return fmt.Sprintf("%s-%s-%d", kind, s.id, s.names.Add(1))
}
