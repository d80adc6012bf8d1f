package index

import (
	"math"
	"slices"

	"github.com/skybeam-project/skybeam/schema"
)

// The maxima of a tally that hold the range of each column.
const (
	greatest     schema.Counter = "greatest"
	leastNegated schema.Counter = "least_negated"
)

// hasRange reports whether the manifest has the range of a column. The leaves themselves say where the positions lie.
func (c *columns) hasRange(f *schema.Field) bool {
	isNumber := (f.Type.IsFloat() || f.Type.IsSigned()) && f.Logical.Kind == "" && !f.IsNested()
	return isNumber && !slices.Contains(c.added, f.Name) && !slices.Contains(c.position[:], f.Name)
}

// noteRanges adds to a tally the ranges of the rows of a batch from first on.
func (c *columns) noteRanges(tally *schema.Tally, rows schema.Batch, first int) {
	for i := range c.fields {
		if !c.hasRange(&c.fields[i]) {
			continue
		}
		var r schema.Range
		switch column := &rows[i]; c.fields[i].Type {
		case schema.Float64:
			r = rangeOf[float64](column, first)
		case schema.Float32:
			r = rangeOf[float32](column, first)
		case schema.Int64:
			r = rangeOf[int64](column, first)
		default:
			r = rangeOf[int32](column, first)
		}
		if r.Least <= r.Greatest {
			tally.Raise(greatest.Of(i), r.Greatest)
			tally.Raise(leastNegated.Of(i), -r.Least)
		}
	}
}

func rangeOf[T schema.Number](c *schema.Column, first int) schema.Range {
	least, most, values := math.Inf(1), math.Inf(-1), schema.Values[T](c)
	for row := first; row < len(values); row++ {
		if v := float64(values[row]); (v < least || v > most) && !c.IsNull(row) && !math.IsInf(v, 0) {
			least, most = min(least, v), max(most, v)
		}
	}
	return schema.Range{Least: least, Greatest: most}
}

// ranges returns those of the whole index, from the maxima of the leaves that were written. It returns nil
// if the old rows' are not known.
func (c *columns) ranges(plan *Plan, maxima map[string]float64) map[string]schema.Range {
	var old map[string]schema.Range
	if plan.Old != nil {
		old = plan.Old.Index.Manifest.Ranges
		if old == nil {
			return nil
		}
	}
	ranges := map[string]schema.Range{}
	for i, f := range c.fields {
		most, isNew := maxima[greatest.Of(i)]
		r, isOld := old[f.Name]
		switch least := -maxima[leastNegated.Of(i)]; {
		case isNew && isOld:
			ranges[f.Name] = schema.Range{Least: min(least, r.Least), Greatest: max(most, r.Greatest)}
		case isNew:
			ranges[f.Name] = schema.Range{Least: least, Greatest: most}
		case isOld:
			ranges[f.Name] = r
		}
	}
	return ranges
}
