package cone

import (
	"context"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/engine"
	"github.com/skybeam-project/skybeam/internal/engine/budget"
	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/schema"
)

// Searcher finds one cone after another, in memory. It is for one goroutine at a time.
type Searcher struct {
	catalog *source.Catalog
	scanner *source.Scanner
	fields  []schema.Field // as they are packed
	columns columns
	cone    healpix.Cone
	// found is the rows so far, in batches of a handy size. Only the first is kept for the next cone.
	found    []schema.Batch
	counting counting
	placed   bool
}

// NewSearcher returns a searcher of a catalogue.
func NewSearcher(c *source.Catalog) *Searcher {
	s := &Searcher{catalog: c, scanner: c.NewScanner(), fields: c.Packed().Fields}
	s.scanner.Unnumbered, s.found = true, []schema.Batch{schema.NewBatch(s.fields)}
	return s
}

// Place says, before the first search, whether the results have each row's position in degrees and its number.
func (s *Searcher) Place(placed bool) { s.placed, s.scanner.Unnumbered = placed, !placed }

// SearchSmall is Search for a caller that has claimed no memory. It also fails with budget.ErrShort if it would need a reader of its own.
func (s *Searcher) SearchSmall(ctx context.Context, cone healpix.Cone) (_ []schema.Field, _ []schema.Batch, err error) {
	if !s.catalog.IsCached() {
		return nil, nil, budget.ErrShort
	}
	defer engine.Recover(&err)
	s.scanner.OnlyCached = true
	return s.Search(ctx, cone, budget.SmallBytes)
}

// Search returns the rows in a cone, in the order in which they are stored, with their distance from its centre.
// It fails with budget.ErrShort rather than hold more than about so many bytes. The fields are only to be read.
func (s *Searcher) Search(ctx context.Context, cone healpix.Cone, mostBytes int64) ([]schema.Field, []schema.Batch, error) {
	defer s.reset()
	s.cone = cone
	var full int64 // bytes of the batches before the last
	err := s.scanner.ScanCone(ctx, &s.cone, func() error {
		last := s.found[len(s.found)-1]
		if last.Size() > table.BatchBytes {
			full, last = full+int64(last.Size()), schema.NewBatch(s.fields)
			s.found = append(s.found, last)
		}
		if err := s.scanner.Take(last, s.scanner.Rows); err != nil {
			return err
		}
		if 2*(full+int64(last.Size())) > mostBytes {
			return budget.ErrShort
		}
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	if s.columns.fields == nil {
		s.columns = columnsOf(s.catalog, s.scanner.Kinds, s.placed)
	}
	var batches []schema.Batch
	for _, packed := range s.found {
		if packed.Len() == 0 {
			continue
		}
		batches = append(batches, schema.NewBatch(s.columns.fields))
		if err := s.columns.add(batches[len(batches)-1], packed, s.counting.upTo(packed.Len()), cone.Centre); err != nil {
			return nil, nil, err
		}
	}
	return s.columns.fields, batches, nil
}

// reset leaves no file open between searches.
func (s *Searcher) reset() {
	s.scanner.OnlyCached = false
	s.scanner.Close()
	clear(s.found[1:])
	s.found = s.found[:1]
	s.found[0].Reset()
}
