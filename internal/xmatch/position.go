package xmatch

import (
	"slices"

	"github.com/skybeam-project/skybeam/internal/catalog"
	"github.com/skybeam-project/skybeam/internal/hats"
	"github.com/skybeam-project/skybeam/schema"
)

// carriesPosition reports whether every output row has the first catalogue's position, in degrees, among its columns.
func (p *Plan) carriesPosition() bool {
	chosen := p.Catalogs[0].Packed().Chosen
	return !p.mayLack(0) && slices.Contains(chosen, catalog.RAColumn) && slices.Contains(chosen, catalog.DecColumn)
}

// positionColumn returns one axis of the first catalogue's position or, in a row that has none of that, the second's.
func positionColumn(axis int) column {
	return column{Field: hats.AddedPosition[axis], always: true, fill: func(dst *schema.Column, w *rowWriter, lo, hi int) error {
		for i := lo; i < hi; i++ {
			side := &w.sides[0]
			if side.rows[i] < 0 {
				side = &w.sides[1]
			}
			schema.Append(dst, schema.Values[float64](&side.tile[axis])[side.rows[i]])
		}
		return nil
	}}
}

// PositionAmong returns the names of the output's fields that place the rows of a job that is Placed.
func (p *Plan) PositionAmong(fields []schema.Field) (names [2]string) {
	for axis := range names {
		if names[axis] = hats.AddedPosition[axis].Name; p.carriesPosition() {
			names[axis] = fields[slices.Index(p.Catalogs[0].Packed().Chosen, axis)].Name
		}
	}
	return names
}
