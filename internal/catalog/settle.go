package catalog

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/cell"
	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/schema"
)

// settlePosition looks at the first rows for what the header leaves open.
func (c *Catalog) settlePosition(f *openFile) error {
	p := &c.Position
	if p.RA.holdsText() || p.Dec.holdsText() {
		if err := p.settleText(f); err != nil {
			return err
		}
	}
	// One tile of many says nothing of the whole catalogue's range.
	if !p.RA.Assumed || p.RA.Sexagesimal || p.RA.Galactic || len(c.Files) != 1 || c.Files[0].Path != f.Path {
		return nil
	}
	unit, flag := p.suspectUnit(f)
	if unit == "" {
		return nil
	}
	return fmt.Errorf("it gives no unit for %s, whose range is that of %s; pass --unit%d %s, or --unit%[3]d deg if it is in degrees",
		f.Info().Fields[p.RA.Field].Name, unit, c.Number, flag)
}

// settleText reads Text positions straight into numbers if they start as numbers, so that each is parsed once.
func (p *Position) settleText(f *openFile) error {
	r, err := f.Read(f.whole(), []int{p.RA.Field, p.Dec.Field})
	if err != nil {
		return err
	}
	defer r.Close()
	if _, err := r.Next(); errors.Is(err, io.EOF) {
		for _, c := range []*Coordinate{&p.RA, &p.Dec} {
			c.settle(&schema.Column{Offsets: []uint32{0}})
		}
		return nil
	} else if err != nil {
		return err
	}
	for n, c := range []*Coordinate{&p.RA, &p.Dec} {
		// A fault in a cell is left for the scan, which says where it is.
		if cells := schema.NewColumn(&schema.Field{Type: schema.Text}); c.holdsText() && r.Append(&cells, n, c.As, nil) == nil {
			c.settle(&cells)
		}
	}
	return nil
}

func (c *Coordinate) settle(cells *schema.Column) {
	numbers := cells.Len() == 0
	for row := range cells.Len() {
		if _, ok := cell.ParseFloat(cells.Value(row)); ok {
			numbers = true
		} else if _, ok := cell.ParseSexagesimal(cells.Value(row)); ok {
			c.Sexagesimal = true
		}
	}
	if c.As == schema.Text && numbers && !c.Sexagesimal {
		c.As = schema.Float64
	}
}

// extent is the range of some positions, as they are written.
type extent struct {
	least, most healpix.Point
	rows        int
}

// suspectUnit names a unit other than degrees if a sample of the positions just fills its range.
func (p *Position) suspectUnit(f *openFile) (unit, flag string) {
	const places, batches, leastRows = 8, 32, 10
	e := extent{least: healpix.Point{RA: 360, Dec: 90}, most: healpix.Point{Dec: -90}}
	// The file is cut only if its start leaves doubt, since cutting may search all of it.
	p.measure(f, f.whole(), 1, &e)
	if e.most.RA > 24 {
		return "", ""
	}
	e.rows = 0
	parts := f.Parts(max(f.Size/places, 1<<20))
	for i := len(parts) - 1; i >= 0; i -= len(parts)/places + 1 {
		p.measure(f, parts[i], max(batches/len(parts), 1), &e)
	}
	switch width, height := e.most.RA-e.least.RA, e.most.Dec-e.least.Dec; {
	case e.rows < leastRows || e.most.RA > 24:
	case e.most.RA <= 6.2832 && width > 4.7 && max(e.most.Dec, -e.least.Dec) <= 1.5708 && height > 0.5:
		return "radians", "rad"
	case e.least.RA >= 0 && width > 18 && height > 30:
		return "hours", "hour"
	}
	return "", ""
}

// measure widens e by some batches of a part. Errors are left for the scan.
func (p *Position) measure(f *openFile, part table.Part, batches int, e *extent) {
	r, err := f.Read(part, []int{p.RA.Field, p.Dec.Field})
	if err != nil {
		return
	}
	defer r.Close()
	for ; batches > 0 && e.most.RA <= 24; batches-- {
		if _, err := r.Next(); err != nil {
			return
		}
		var values [2][]float64
		for n, c := range []Coordinate{p.RA, p.Dec} {
			field := f.Info().Fields[c.Field]
			field.Type = c.As
			raw := schema.NewColumn(&field)
			if r.Append(&raw, n, c.As, nil) != nil {
				return
			}
			if values[n], err = c.degrees(&field, &raw, new([]float64)); err != nil {
				return
			}
			if slices.ContainsFunc(values[0], func(ra float64) bool { return ra > 24 }) {
				e.most.RA = 360 // which settles it, with no need to decode the other column
				return
			}
		}
		for row, ra := range values[0] {
			if dec := values[1][row]; !math.IsNaN(ra + dec) {
				e.least = healpix.Point{RA: min(e.least.RA, ra), Dec: min(e.least.Dec, dec)}
				e.most = healpix.Point{RA: max(e.most.RA, ra), Dec: max(e.most.Dec, dec)}
				e.rows++
			}
		}
	}
}
