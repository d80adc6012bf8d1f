package join

import (
	"slices"
	"strings"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/match/find"
	"github.com/skybeam-project/skybeam/internal/match/plan"
	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/internal/source/hats"
	"github.com/skybeam-project/skybeam/schema"
)

// matchPosition is the one position that every row has, where rows of B alone stand beside rows of A.
var matchPosition = [2]schema.Field{
	{Name: "match_ra", Type: schema.Float64, Unit: "deg", UCD: "pos.eq.ra;meta.main", Description: "Right ascension (ICRS) of the row of A, or else of B"},
	{Name: "match_dec", Type: schema.Float64, Unit: "deg", UCD: "pos.eq.dec;meta.main", Description: "Declination (ICRS) of the row of A, or else of B"},
}

// addsMatchPosition reports whether the output has matchPosition.
func addsMatchPosition(p *plan.Plan) bool { return p.Join.B && (p.Join.Pairs || p.Join.A) }

// carriesPosition reports whether every output row has the first catalogue's position, in degrees, among its columns.
func carriesPosition(p *plan.Plan) bool {
	chosen := p.Written(0)
	return !mayLack(p, 0) && slices.Contains(chosen, source.RAColumn) && slices.Contains(chosen, source.DecColumn)
}

// withPosition adds the position columns that the job needs, if any.
func withPosition(p *plan.Plan, columns []column) []column {
	axisOf := func(c column) int {
		return slices.IndexFunc(matchPosition[:], func(f schema.Field) bool { return c.carried && c.Type.IsFloat() && strings.EqualFold(c.Name, f.Name) })
	}
	has := make([][2]bool, len(p.Catalogs))
	for _, c := range columns {
		if axis := axisOf(c); axis >= 0 {
			has[c.catalogue][axis] = true
		}
	}
	// A column of one of those names, without the other, is the user's own.
	isEarlier := func(c column) bool { return axisOf(c) >= 0 && has[c.catalogue] == [2]bool{true, true} }
	if addsMatchPosition(p) {
		columns = slices.DeleteFunc(columns, isEarlier)
		for i := range columns {
			demotePosition(&columns[i].Field)
		}
		if p.Traits().Merges {
			return append(columns, centreColumns()...)
		}
		return append(columns, positionColumns(matchPosition)...)
	}
	// A later job would take the pair that B got from an earlier join for the position of the row.
	for i := range columns {
		if c := &columns[i]; isEarlier(*c) && c.catalogue > 0 && p.Join.Pairs {
			c.Name += p.Suffix(c.catalogue)
			demotePosition(&c.Field)
		}
	}
	if p.Placed && !carriesPosition(p) && p.Keep != find.KeepMean {
		return append(columns, positionColumns(hats.AddedPosition)...)
	}
	return columns
}

// demotePosition takes meta.main from the UCD of a position.
func demotePosition(f *schema.Field) {
	ucd := strings.ToLower(f.UCD)
	if strings.HasPrefix(ucd, "pos.") {
		f.UCD = strings.Join(slices.DeleteFunc(strings.Split(f.UCD, ";"), func(word string) bool { return strings.EqualFold(strings.TrimSpace(word), "meta.main") }), ";")
	} else if strings.HasPrefix(ucd, "pos_eq_") && strings.HasSuffix(ucd, "_main") { // the older form
		f.UCD = f.UCD[:len(f.UCD)-len("_main")]
	}
}

// positionColumns returns the first catalogue's position or, in a row that has none of that, the second's.
func positionColumns(fields [2]schema.Field) (columns []column) {
	for axis, field := range fields {
		field.Nullable = true
		columns = append(columns, column{Field: field, always: true, fill: func(dst *schema.Column, w *rowWriter, lo, hi int) error {
			var points [2]healpix.Points
			for catalogue, from := range w.inputs[:min(len(w.inputs), 2)] {
				if from.window != nil {
					points[catalogue] = source.PointsOf(from.window)
				}
			}
			before, values := dst.Len(), schema.Extend[float64](dst, hi-lo)
			for i := range values {
				catalogue, row := 0, w.inputs[0].rows[lo+i]
				if row < 0 {
					catalogue, row = 1, w.inputs[1].rows[lo+i]
				}
				p := points[catalogue].At(int(row))
				values[i] = [2]float64{healpix.WrapRA(p.RA), p.Dec}[axis]
				if p.IsNaN() {
					values[i] = 0
					dst.SetNull(before + i)
				}
			}
			return nil
		}})
	}
	return columns
}

// PositionAmong returns the names of the output's fields that place the rows of a job that is Placed.
func PositionAmong(p *plan.Plan, fields []schema.Field) (names [2]string) {
	for axis := range names {
		switch {
		case addsMatchPosition(p):
			names[axis] = matchPosition[axis].Name
		case p.Keep == find.KeepMean:
			names[axis] = meanPosition[axis].Name
		case carriesPosition(p):
			names[axis] = fields[slices.Index(p.Catalogs[0].Packed().Chosen, axis)].Name
		default:
			names[axis] = hats.AddedPosition[axis].Name
		}
	}
	return names
}
