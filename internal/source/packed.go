package source

import (
	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/schema"
)

// Rows travel as a batch that starts with these columns. The chosen ones follow,
// but for a position column that already is one of the first two.
const (
	RAColumn = iota
	DecColumn
	NumberColumn
)

// Packed is the form in which a catalogue's rows travel.
type Packed struct {
	Fields []schema.Field
	// Chosen is the place in Fields of each column that the user gets.
	Chosen []int
	// sources is the place in Catalog.Fields of each field after NumberColumn.
	sources []int
}

// Packed returns the form in which c's rows travel.
func (c *Catalog) Packed() Packed {
	p := Packed{Fields: []schema.Field{{Type: schema.Float64}, {Type: schema.Float64}, {Type: schema.Uint64}}}
	for _, source := range c.Chosen {
		field, at := c.Fields[source], len(p.Fields)
		for axis, coordinate := range c.coordinates() {
			if coordinate.Field == source {
				field.Type = coordinate.As
				if coordinate.inDegrees() {
					p.Fields[axis], at = field, axis
				}
			}
		}
		p.Chosen = append(p.Chosen, at)
		if at == len(p.Fields) {
			p.Fields, p.sources = append(p.Fields, field), append(p.sources, source)
		}
	}
	return p
}

func (c *Catalog) coordinates() [2]Coordinate { return [2]Coordinate{c.Position.RA, c.Position.Dec} }

// RowSize estimates the bytes of a packed row.
func (c *Catalog) RowSize() int64 {
	const varying = 20
	size, fixed := 0, true
	for _, f := range c.Packed().Fields {
		size += f.Width()
		if f.Width() == 0 {
			size, fixed = size+varying, false
		}
	}
	if fixed || len(c.Columns) > 0 {
		return int64(size)
	}
	return max(int64(size), c.Bytes/max(c.Rows, 1))
}

// PointsOf returns the positions of packed rows.
func PointsOf(rows schema.Batch) healpix.Points {
	return healpix.Points{RA: schema.Values[float64](&rows[RAColumn]), Dec: schema.Values[float64](&rows[DecColumn])}
}
