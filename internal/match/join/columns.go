package join

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/skybeam-project/skybeam/internal/match/plan"
	"github.com/skybeam-project/skybeam/internal/match/rule"
	"github.com/skybeam-project/skybeam/internal/source/partition"
	"github.com/skybeam-project/skybeam/internal/table/textvalue"
	"github.com/skybeam-project/skybeam/schema"
)

// column is one column of the output.
type column struct {
	schema.Field
	// catalogue is the one without which the column is null; carried says that it is one of that catalogue's own.
	catalogue int
	carried   bool
	always    bool // it is never null
	// fill adds the values for w.inputs from lo up to hi, where the catalogue has no gap.
	fill func(dst *schema.Column, w *rowWriter, lo, hi int) error
	// copies is the column of the window whose values it has as they are, if those have one width, or else -1.
	copies int
}

func (c *column) append(dst *schema.Column, w *rowWriter) error {
	p := &w.inputs[c.catalogue]
	if !p.gaps || c.always {
		return c.fill(dst, w, 0, len(p.rows))
	}
	if c.carried && c.copies >= 0 && p.window != nil && p.window.Len() > 0 { // gaps come and go too often to be taken in runs
		dst.AppendRows(&p.window[c.copies], p.filled)
		nulls := schema.Cast[byte](dst.NullsOfLast(len(p.rows)))
		for i, row := range p.rows {
			nulls[i] |= byte(uint32(row) >> 31)
		}
		return nil
	}
	for lo, hi := 0, 0; lo < len(p.rows); lo = hi {
		gap := p.rows[lo] < 0
		for hi < len(p.rows) && (p.rows[hi] < 0) == gap {
			hi++
		}
		if gap {
			dst.AppendNulls(hi - lo)
		} else if err := c.fill(dst, w, lo, hi); err != nil {
			return err
		}
	}
	return nil
}

// Fields returns the output's fields.
func Fields(k *plan.Known) []schema.Field { return fieldsOf(columnsOf(k)) }

func fieldsOf(columns []column) (fields []schema.Field) {
	for i := range columns {
		fields = append(fields, columns[i].Field)
	}
	return fields
}

// columnsOf returns each catalogue's columns, and then those that the job adds.
func columnsOf(k *plan.Known) (columns []column) {
	p := k.Plan
	for catalogue, c := range p.Catalogs {
		if packed := c.Packed(); p.Join.Pairs || p.Join.Keeps(catalogue) {
			for _, at := range p.Written(catalogue) {
				columns = append(columns, carried(catalogue, at, packed.Fields, k.Census.Kinds[catalogue], mayLack(p, catalogue)))
			}
		}
	}
	for _, c := range addedColumns(k) {
		c.Nullable = c.Nullable || mayLack(p, c.catalogue) && !c.always || (c.catalogue > 0 && p.Join.B)
		columns = append(columns, c)
	}
	columns = withPosition(p, unfolded(columns))
	nameApart(p, columns)
	return folded(columns)
}

// mayLack reports whether an output row can have nothing from a catalogue.
func mayLack(p *plan.Plan, catalogue int) bool {
	isPartOfTuples := p.Weighs && len(p.Catalogs) > 2 && catalogue > 0
	return isPartOfTuples || len(p.Catalogs) > 1 && p.Join.Keeps(1-min(catalogue, 1))
}

func carried(catalogue, at int, all []schema.Field, kinds []textvalue.Kinds, mayLack bool) column {
	field, from := partition.Carry(all, kinds, at)
	c, packed := column{Field: field, catalogue: catalogue, carried: true}, all[at]
	c.Nullable = c.Nullable || (mayLack && !c.Repeated)
	primitives := packed.Primitives()
	c.copies = at
	if packed.Width() == 0 {
		c.copies = -1
	}
	c.fill = func(dst *schema.Column, w *rowWriter, lo, hi int) error {
		window, rows := w.inputs[catalogue].window, w.inputs[catalogue].rows[lo:hi]
		if packed.Type != schema.Group || c.Nullable == packed.Nullable {
			return from.Gather(dst, &c.Field, window, rows)
		}
		for _, row := range rows {
			dst.AppendAsNullable(primitives, window[at].Value(int(row)))
		}
		return nil
	}
	return c
}

// computed returns a column of numbers. For a later catalogue, it is null unless the row is a pair with it.
func computed[T schema.Number](field schema.Field, catalogue int, values func(w *rowWriter) func(i int) T) column {
	return column{Field: field, catalogue: catalogue, fill: func(dst *schema.Column, w *rowWriter, lo, hi int) error {
		if catalogue > 0 && w.inputs[catalogue].sep == nil {
			dst.AppendNulls(hi - lo)
			return nil
		}
		value := values(w)
		for i, out := 0, schema.Extend[T](dst, hi-lo); i < len(out); i++ {
			out[i] = value(lo + i)
		}
		return nil
	}}
}

// ofRow returns a column of a number for each row of the first catalogue's window.
func ofRow[T schema.Number](name string, t schema.Type, description string, value func(w *rowWriter, row int32) T) column {
	return computed(schema.Field{Name: name, Type: t, Description: description}, 0, func(w *rowWriter) func(int) T {
		return func(i int) T { return value(w, w.inputs[0].rows[i]) }
	})
}

func addedColumns(k *plan.Known) (columns []column) {
	p := k.Plan
	for catalogue := 1; catalogue < len(p.Catalogs) && p.Join.Pairs; catalogue++ {
		columns = append(columns, pairColumns(p, catalogue)...)
	}
	if p.Traits().Merges {
		return objectColumns()
	} else if p.Traits().Groups {
		return groupColumns(k)
	}
	if p.Counts && (p.Join.Pairs || p.Join.A) {
		columns = append(columns, ofRow("n_candidates", schema.Int64, "Partners within reach, before any was chosen",
			func(w *rowWriter, row int32) int64 { return w.candidates.counts[row] }))
	}
	if p.Probability {
		columns = append(columns, probabilityColumns(p)...)
	}
	return columns
}

func pairColumns(p *plan.Plan, catalogue int) []column {
	number := ""
	if len(p.Catalogs) > 2 {
		number = fmt.Sprint("_", catalogue+1)
	}
	sep := schema.Field{
		Name: "sep_arcsec" + number, Type: schema.Float64, Unit: "arcsec", UCD: "pos.angDistance",
		Description: "Great-circle distance between the two positions",
	}
	columns := []column{computed(sep, catalogue, func(w *rowWriter) func(int) float64 {
		seps := w.inputs[catalogue].sep
		return func(i int) float64 { return seps[i].Arcsec() }
	})}
	if p.Rule.HasScale(catalogue) {
		kpc := schema.Field{Name: "sep_kpc" + number, Type: schema.Float64, Unit: "kpc", UCD: "pos.distance", Description: "Projected proper distance"}
		columns = append(columns, orNull(computed(kpc, catalogue, func(w *rowWriter) func(int) float64 {
			first, other := &w.inputs[0], &w.inputs[catalogue]
			a, b := p.Rule.View(0, first.window), p.Rule.View(catalogue, other.window)
			return func(i int) float64 {
				return other.sep[i].Degrees() * rule.KpcPerDegree(a, first.rows[i], b, other.rows[i])
			}
		})))
	}
	field := schema.Field{Name: "score" + number, Type: schema.Float64, Description: cmp.Or(p.Rule.Score, "Separation in units of the combined error")}
	score := computed(field, catalogue, func(w *rowWriter) func(int) float64 {
		return func(i int) float64 { return w.inputs[catalogue].score[i] }
	})
	if p.Rule.Score != "" {
		return append(columns, orNull(score))
	} else if p.Rule.HasErrors() {
		return append(columns, score)
	}
	return columns
}

// orNull makes a column of float64 null where its value is NaN, or is no score.
func orNull(c column) column {
	fill := c.fill
	c.Nullable = true
	c.fill = func(dst *schema.Column, w *rowWriter, lo, hi int) error {
		err := fill(dst, w, lo, hi)
		for row, values := dst.Len()-(hi-lo), schema.Values[float64](dst); row < len(values) && err == nil; row++ {
			if !(values[row] < rule.NoScore) {
				values[row] = 0
				dst.SetNull(row)
			}
		}
		return err
	}
	return c
}

// nameApart adds the catalogue's suffix to carried names that clash. Case is ignored, as FITS and SQL ignore it.
func nameApart(p *plan.Plan, columns []column) {
	const added = 1 << 30
	owners := map[string]int{}
	for _, c := range columns {
		if !c.carried {
			owners[strings.ToLower(c.Name)] |= added
		} else {
			owners[strings.ToLower(c.Name)] |= 1 << c.catalogue
		}
	}
	taken := map[string]bool{}
	for i := range columns {
		c := &columns[i]
		owner := owners[strings.ToLower(c.Name)]
		if !c.carried || owner == 1<<c.catalogue || (p.Suffixes[c.catalogue] == "" && owner&added == 0 && !taken[strings.ToLower(c.Name)]) {
			taken[strings.ToLower(c.Name)] = true
			continue
		}
		for owners[strings.ToLower(c.Name)] != 0 || taken[strings.ToLower(c.Name)] {
			c.Name += p.Suffix(c.catalogue)
		}
		taken[strings.ToLower(c.Name)] = true
	}
}
