// Package catalog searches and matches catalogues within one process, with no Beam graph and no temporary files.
// [Open] a file or an index once, or wrap rows in memory with [FromTable]; then call [Catalog.Cone], [Match]
// and [Group] from any number of goroutines. They give the same rows as the jobs of package pipelines.
//
// A result must fit in memory. One that does not fails with [ErrTooLarge], and is then work for a job, which spills to disk.
package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/skybeam-project/skybeam/internal/engine/budget"
	"github.com/skybeam-project/skybeam/internal/match/rule"
	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/internal/source/cone"
	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/schema/option"
)

// Input is a catalogue to read: its Path, and optionally its position columns (RA, Dec) with their Unit and
// Frame, the Columns to carry, a Where expression, a Region, and whether to AcceptOverflow.
type Input = source.Input

// Astrometry is a catalogue's Error, ErrorLevel, ErrorFloor, Epoch and Motion, written as the command's flags are.
type Astrometry = rule.Options

// Resources is the workers and the memory that a process's requests, jobs and open indexes have between them.
// Nil stands for one set that the whole process has by default: all the cores, and half the memory.
type Resources = budget.Resources

// NewResources returns so many workers and bytes of memory, where 0 is the default.
func NewResources(workers int, memory int64) *Resources { return budget.NewResources(workers, memory) }

// ErrTooLarge is among the causes of an error if a request needs more memory than its Resources have.
var ErrTooLarge = budget.ErrShort

// ErrClosed is the error of a request to a catalogue that was closed.
var ErrClosed = errors.New("the catalogue is closed")

// ErrChanged is among the causes of an error if a catalogue's files were replaced or appended to after it was opened.
var ErrChanged = errors.New("it has changed since it was opened; open it again")

// Catalog is an open catalogue. It is safe for concurrent use.
type Catalog struct {
	*handle
	resources  *Resources // nil for the default
	spec       source.Spec
	astrometry Astrometry
	planned    *source.Catalog
	searchers  *sync.Pool
	placed     bool
}

// handle is what a catalogue has in common with the views that are made of it.
type handle struct {
	closed atomic.Bool
	forget func()
}

func orDefault(resources *Resources) *Resources {
	if resources == nil {
		return budget.Default()
	}
	return resources
}

// Open reads the headers of a catalogue. Of an index, which is a HATS collection, it keeps the metadata, and as many
// of the row groups that were used last as the resources have room for. Any other catalogue is read again by each request.
func Open(ctx context.Context, in Input, resources *Resources) (_ *Catalog, err error) {
	defer inGoTerms(&err)
	if in.Path == "" {
		return nil, option.Usage(errors.New("the Path of the catalogue is empty"))
	}
	if err := check(&in, resources); err != nil {
		return nil, err
	}
	c, spec := Catalog{handle: &handle{}, resources: resources}, source.Spec{Input: in, Number: 1}
	if err := spec.FindFiles(ctx); err != nil {
		return nil, err
	}
	if spec.IsArchive {
		return nil, fmt.Errorf("%s is a table of a TAP service, which only a job reads; index the part that you need, and open that", storage.Redact(in.Path))
	} else if spec.Stream {
		return nil, fmt.Errorf("%s can be read only once, so it cannot be kept open; save it to a file", spec.Files[0].Path)
	}
	if c.forget, err = spec.UseCache(ctx, orDefault(resources).Cache); err != nil {
		return nil, err
	}
	return c.view(ctx, spec)
}

// FromTable returns a catalogue of rows in memory, which must not change while it is in use.
// The input's Path, if it has one, is only the table's name in messages.
func FromTable(ctx context.Context, t *Table, in Input, resources *Resources) (_ *Catalog, err error) {
	defer inGoTerms(&err)
	in.Path = cmp.Or(in.Path, "the table")
	if err := t.check(); err != nil {
		return nil, option.Usage(fmt.Errorf("%s: %w", in.Path, err))
	}
	if err := check(&in, resources); err != nil {
		return nil, err
	}
	info := table.Info{Format: "memory", Fields: slices.Clone(t.Fields), Rows: int64(t.Len())}
	spec := source.InMemory(in, table.InMemory(info, slices.Clone(t.Batches)), t.bytes())
	spec.Number = 1
	return Catalog{handle: &handle{forget: func() {}}, resources: resources}.view(ctx, spec)
}

// check also makes the input independent of the caller's.
func check(in *Input, resources *Resources) error {
	if resources != nil && resources.Workers() == 0 {
		return option.Usage(errors.New("the Resources must be nil, or be made by NewResources"))
	}
	in.Columns, in.Region.Cone, in.Region.Box = slices.Clone(in.Columns), cloned(in.Region.Cone), cloned(in.Region.Box)
	return option.Usage(in.Check(1))
}

func cloned[T any](p *T) *T {
	if p == nil {
		return nil
	}
	return new(*p)
}

// usable returns why a request cannot be made of c, or nil.
func (c *Catalog) usable() error {
	switch {
	case c == nil || c.handle == nil:
		return option.Usage(errors.New("a catalogue is nil, or was not made by Open or FromTable"))
	case c.closed.Load():
		return ErrClosed
	}
	return nil
}

// readable is usable for a request that reads the catalogue by itself.
func (c *Catalog) readable() error {
	if err := c.usable(); err != nil || c.planned != nil {
		return err
	}
	return option.Usage(errors.New("the catalogue was made by ForMatching; to search or read it, make it with FromBorrowed"))
}

// view returns a catalogue like c, that is read by another spec.
func (c Catalog) view(ctx context.Context, spec source.Spec) (_ *Catalog, err error) {
	c.spec = spec
	if c.planned, err = source.Open(ctx, spec, orDefault(c.resources).Workers()); err != nil {
		return nil, err
	}
	return c.withSearchers(), nil
}

func (c Catalog) withSearchers() *Catalog {
	c.searchers = &sync.Pool{New: func() any {
		searcher := cone.NewSearcher(c.planned)
		searcher.Place(c.placed)
		return searcher
	}}
	return &c
}

// Using returns a view of the catalogue whose requests draw on other resources, such as a Part of its own.
func (c *Catalog) Using(resources *Resources) *Catalog {
	view := *c
	view.resources = resources
	return &view
}

// With returns a view of the catalogue that is matched with these errors and motions.
func (c *Catalog) With(a Astrometry) *Catalog {
	if c == nil {
		return nil
	}
	view := *c
	view.astrometry = a
	return &view
}

// Close gives back the memory of an index's cache. Requests that have begun may finish; later ones fail.
func (c *Catalog) Close() {
	if c.usable() == nil {
		c.closed.Store(true)
		c.forget()
	}
}

// inGoTerms words an error for a caller of this package, with the options that it names as the fields of its types.
func inGoTerms(err *error) {
	if changed, is := errors.AsType[storage.ChangedError](*err); is {
		*err = fmt.Errorf("%s: %w", changed.Name, ErrChanged)
	}
	*err = option.Fields.Wrap(*err)
}
