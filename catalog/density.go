package catalog

import (
	"context"
	"errors"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/engine"
	"github.com/skybeam-project/skybeam/internal/engine/budget"
	"github.com/skybeam-project/skybeam/internal/source/hats"
	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/schema/option"
)

// Density is how a catalogue's rows lie on the sky.
type Density struct {
	// Rows has those in each nested HEALPix cell of some order.
	Rows []float64
	// Example is a position in one of the fullest cells.
	Example healpix.Point
}

// Density counts the rows in the cells of an order, which may be from 0 to 8. Of an index of over 20 million
// rows, or one that is not on this machine, it reads none, and spreads the rows of each leaf evenly over it.
func (c *Catalog) Density(ctx context.Context, order int) (d Density, err error) {
	const finest, mostRead = 8, 20_000_000
	defer inGoTerms(&err)
	if err := c.readable(); err != nil {
		return d, err
	}
	if order < 0 || order > finest {
		return d, option.Usage(errors.New("the order of a density must be from 0 to 8"))
	}
	d.Rows = make([]float64, 12<<(2*order))
	if index := c.spec.Index; index != nil && (index.Rows > mostRead || !storage.IsLocal(index.Dir)) {
		d.spread(c.spec.Index.Leaves, order)
		return d, nil
	}
	needs := budget.Needs{Lanes: 1, Reader: c.planned.ReaderMemory, Burden: c.planned.Burden, Pool: 1}
	return d, withEnoughMemory(ctx, orDefault(c.resources), needs, func(work *engine.Workspace) error {
		return work.Do(func() error { return d.count(ctx, c, order) })
	})
}

func (d *Density) spread(leaves []hats.Leaf, order int) {
	most := 0.0
	for _, leaf := range leaves {
		span := leaf.Cell.Span()
		cells := d.Rows[span.First.Cell(order).Index : (span.End-1).Cell(order).Index+1]
		for i := range cells {
			cells[i] += float64(leaf.Rows) / float64(len(cells))
		}
		if cells[0] > most {
			most, d.Example = cells[0], leaf.Cell.At(0.5, 0.5)
		}
	}
}

func (d *Density) count(ctx context.Context, c *Catalog, order int) (err error) {
	scanner, most := c.planned.NewScanner(), 0.0
	defer scanner.Close()
	for split := 0; split < len(c.planned.Splits) && err == nil; split++ {
		err = scanner.Scan(ctx, split, func() error {
			for row, fineCell := range scanner.Points.FineCells() {
				if fineCell == healpix.FineCells { // it has no position
					continue
				}
				rows := &d.Rows[fineCell.Cell(order).Index]
				*rows++
				if *rows > most {
					most, d.Example = *rows, scanner.Points.At(row)
				}
			}
			return nil
		})
	}
	return err
}
