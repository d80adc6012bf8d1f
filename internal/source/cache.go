package source

import (
	"cmp"
	"context"
	"math/bits"
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/engine/budget"
	"github.com/skybeam-project/skybeam/internal/source/hats"
	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/schema"
)

// Cache keeps an index ready to search: its header, and the row groups that were used last, decoded.
// It serves any number of Catalogs and Scanners at once.
type Cache struct {
	memory *budget.Cache
	index  *hats.Catalog
	leaves []budget.Cached[cachedLeaf]
	// model is a file that has the leaves' columns, of which only the header is kept.
	model struct {
		storage.Entry
		table.Table
		places map[string]int
	}
	lookUpOrder int
	forgotten   atomic.Bool
}

type cachedLeaf struct {
	groups []cachedGroup
	// inOrder says that the groups' spans both start and end in ascending order, as they do if Skybeam wrote them.
	inOrder bool
}

type cachedGroup struct {
	rowGroup
	rows budget.Cached[groupRows]
}

// groupRows is a row group, decoded.
type groupRows struct {
	// fineCells has those of the rows, ascending. rowOf has the row of each, unless they were stored in that order.
	fineCells []healpix.FineCell
	rowOf     []int32
	// guide has every guideStep-th of them. It is small enough to stay in the processor's cache, where they are not.
	guide []healpix.FineCell
	// columns are those of the model. One that no search has needed yet is nil.
	columns []*schema.Column
}

// UseCache makes the catalogues that are opened from this spec, and from its copies, keep an index's rows in memory.
// It returns what gives that memory back.
func (s *Spec) UseCache(ctx context.Context, memory *budget.Cache) (forget func(), err error) {
	if s.Index == nil {
		return func() {}, nil
	}
	cache := &Cache{memory: memory, index: s.Index, leaves: make([]budget.Cached[cachedLeaf], len(s.Index.Leaves))}
	entry, f, err := s.openModel(ctx)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	cache.model.Entry, cache.model.Table, cache.model.places = entry, holdHeader(f), schema.Places(f.Info().Fields)
	for _, leaf := range s.Index.Leaves { // in a cell of this order, the densest has about one row
		cache.lookUpOrder = max(cache.lookUpOrder, leaf.Cell.Order+(bits.Len64(uint64(leaf.Rows))+1)/2)
	}
	s.cache = cache
	return func() {
		cache.forgotten.Store(true)
		memory.Forget(cache)
	}, nil
}

// afterLoad drops what a request that outlasted the cache has just put in it.
func (c *Cache) afterLoad() {
	if c.forgotten.Load() {
		c.memory.Forget(c)
	}
}

// heldHeader is a table that can be planned for, but has no rows.
type heldHeader struct {
	table.Table
	// A reader takes baseMemory, and at most so much more for each column.
	baseMemory   int64
	columnMemory []int64
}

func holdHeader(f *openFile) table.Table {
	h := heldHeader{Table: table.InMemory(f.Info(), nil), baseMemory: f.ReaderMemory(nil)}
	for column := range f.Info().Fields {
		h.columnMemory = append(h.columnMemory, f.ReaderMemory([]int{column})-h.baseMemory)
	}
	return h
}

func (h heldHeader) ReaderMemory(columns []int) int64 {
	bytes := h.baseMemory
	for _, column := range columns {
		bytes += h.columnMemory[column]
	}
	return bytes
}

// openModel opens a file that has the columns of an index's leaves.
func (s Spec) openModel(ctx context.Context) (storage.Entry, *openFile, error) {
	// Other positions than the index's own are judged by their values.
	if s.cache != nil && s.RA == s.Index.RA && s.Dec == s.Index.Dec {
		model := &s.cache.model
		return model.Entry, s.openHeld(fileOf(model.Entry), model.Table), nil
	}
	entry, err := storage.Stat(ctx, s.Index.Model())
	if err != nil {
		return entry, nil, err
	}
	f, err := s.open(ctx, fileOf(entry))
	return entry, f, err
}

// IsCached reports whether the catalogue's rows can be looked up in memory, by position.
func (c *Catalog) IsCached() bool { return c.cache != nil && c.Indexed.Placed }

// LookUpOrder returns the HEALPix order past which smaller cells make a look-up no quicker.
func (c *Catalog) LookUpOrder() int {
	if c.cache == nil {
		return 0
	}
	return c.cache.lookUpOrder
}

// cachedLeaf returns the row groups of a leaf.
func (s *Scanner) cachedLeaf(ctx context.Context, split int) (*cachedLeaf, error) {
	cache := s.catalog.cache
	if leaf := cache.leaves[split].Get(); leaf != nil {
		return leaf, nil
	}
	defer cache.afterLoad()
	return cache.leaves[split].Update(ctx, cache.memory, cache, func(old *cachedLeaf) (*cachedLeaf, int64, error) {
		const groupBytes = 128
		if old != nil {
			return old, int64(len(old.groups)) * groupBytes, nil
		}
		stored := cache.index.Leaves[split]
		var groups []rowGroup
		err := s.loader().eachFileOf(ctx, stored, stored.Cell.Span(), func(more []rowGroup) error {
			groups = append(groups, more...)
			return nil
		})
		leaf := &cachedLeaf{groups: make([]cachedGroup, len(groups)), inOrder: true}
		for i, group := range groups {
			before := groups[max(i-1, 0)].span
			leaf.groups[i].rowGroup, leaf.inOrder = group, leaf.inOrder && before.First <= group.span.First && before.End <= group.span.End
		}
		return leaf, int64(len(groups)) * groupBytes, err
	})
}

// cachedRows returns a row group with all the columns that the scanner reads.
func (s *Scanner) cachedRows(ctx context.Context, group *cachedGroup) (*groupRows, error) {
	if rows := group.rows.Get(); rows.has(s.inModel) {
		return rows, nil
	}
	cache := s.catalog.cache
	defer cache.afterLoad()
	return group.rows.Update(ctx, cache.memory, cache, func(old *groupRows) (*groupRows, int64, error) {
		if old.has(s.inModel) {
			return old, old.bytes(), nil
		}
		rows := &groupRows{columns: make([]*schema.Column, len(cache.model.Info().Fields))}
		if old != nil {
			copy(rows.columns, old.columns)
		}
		err := s.loader().decode(ctx, group.rowGroup, rows, s.inModel)
		return rows, rows.bytes(), err
	})
}

const guideStep = 32

// firstFrom returns the place of the first fine cell that is not before some other.
func (g *groupRows) firstFrom(fineCell healpix.FineCell) int {
	step, _ := slices.BinarySearch(g.guide, fineCell)
	at := max(step-1, 0) * guideStep
	for at < len(g.fineCells) && g.fineCells[at] < fineCell { // unlike a binary search's, these cache misses overlap
		at++
	}
	return at
}

func (g *groupRows) has(columns []int) bool {
	for _, column := range columns {
		if g == nil || g.columns[column] == nil {
			return false
		}
	}
	return true
}

func (g *groupRows) bytes() int64 {
	bytes := 8*cap(g.fineCells) + 8*cap(g.guide) + 4*cap(g.rowOf) + 8*len(g.columns)
	for _, c := range g.columns {
		if c != nil {
			bytes += cap(c.Data) + 4*cap(c.Offsets) + cap(c.Nulls) + int(unsafe.Sizeof(*c))
		}
	}
	return int64(bytes)
}

// loader returns a scanner of the same columns that leaves out no row.
func (s *Scanner) loader() *Scanner {
	if s.cacheLoader == nil {
		whole := *s.catalog
		whole.Where, whole.Region, whole.cache = "", healpix.Region{}, nil
		s.cacheLoader = whole.NewScanner()
	}
	return s.cacheLoader
}

// decode reads a row group. places has the place in into's columns of each of the scanner's.
func (s *Scanner) decode(ctx context.Context, group rowGroup, into *groupRows, places []int) error {
	batch, rows := schema.NewBatch(s.fields), int(group.End-group.Start)
	batch.Grow(rows)
	into.fineCells = make([]healpix.FineCell, 0, rows)
	err := s.scanGroup(ctx, group, func(healpix.Span) error {
		for _, fineCell := range s.Points.FineCells() {
			into.fineCells = append(into.fineCells, fineCell)
		}
		for field := range batch {
			if err := s.takeField(&batch[field], field, s.Rows, nil); err != nil {
				return err
			}
		}
		return nil
	})
	for field, place := range places {
		into.columns[place] = new(batch[field])
	}
	into.sort()
	for i := 0; i < len(into.fineCells); i += guideStep {
		into.guide = append(into.guide, into.fineCells[i])
	}
	return err
}

func (g *groupRows) sort() {
	if slices.IsSorted(g.fineCells) {
		return
	}
	g.rowOf = make([]int32, len(g.fineCells))
	for i := range g.rowOf {
		g.rowOf[i] = int32(i)
	}
	slices.SortFunc(g.rowOf, func(a, b int32) int { return cmp.Compare(g.fineCells[a], g.fineCells[b]) })
	slices.Sort(g.fineCells)
}
