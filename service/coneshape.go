package service

import (
	"cmp"
	"context"
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/skybeam-project/skybeam/catalog"
	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/table/textvalue"
	"github.com/skybeam-project/skybeam/schema"
)

// coneShape says how the rows that a catalogue finds become a reply, which must have an id and a position in degrees.
type coneShape struct {
	view *catalog.Catalog
	// from has the place of each of the reply's columns among those that are found.
	from   []int
	fields []schema.Field
	// forVOTable is the same fields as the standard wants them, with id the place of the one that becomes a string.
	forVOTable []schema.Field
	id         int
}

// The UCDs that Simple Cone Search requires, each on one column.
const (
	mainID  = "ID_MAIN"
	mainRA  = "POS_EQ_RA_MAIN"
	mainDec = "POS_EQ_DEC_MAIN"
)

// idAmong returns the name of the column that tells rows apart, or "".
func idAmong(fields []schema.Field) string {
	for _, suits := range []func(name, ucd string) bool{
		func(_, ucd string) bool { return ucd == "meta.id;meta.main" || ucd == "id_main" },
		func(_, ucd string) bool { return ucd == "meta.id" },
		func(name, _ string) bool { return name == "id" },
	} {
		for _, f := range fields {
			if !f.IsNested() && suits(strings.ToLower(f.Name), strings.ToLower(strings.ReplaceAll(f.UCD, " ", ""))) {
				return f.Name
			}
		}
	}
	return ""
}

func newConeShape(ctx context.Context, view *catalog.Catalog, allColumns bool) (_ *coneShape, err error) {
	d := view.Describe()
	id := idAmong(d.Fields)
	if !allColumns {
		few := []string{cmp.Or(id, d.Fields[0].Name)}
		if d.InDegrees {
			few = []string{cmp.Or(id, d.RA), d.RA, d.Dec}
		}
		if view, err = view.Select(ctx, catalog.Selection{Columns: few}); err != nil {
			return nil, err
		}
		d = view.Describe()
	}
	if id == "" || !d.InDegrees {
		view = view.WithPlaces()
	}
	found := view.ConeFields()
	s, own, places := &coneShape{view: view}, len(d.Fields), schema.Places(d.Fields)
	main := map[int]string{places[id]: mainID}
	if id == "" {
		main, s.from = map[int]string{own + 2: mainID}, []int{own + 2}
	}
	for column := range own {
		s.from = append(s.from, column)
	}
	if d.InDegrees {
		main[places[d.RA]], main[places[d.Dec]] = mainRA, mainDec
	} else {
		main[own], main[own+1], s.from = mainRA, mainDec, append(s.from, own, own+1)
	}
	s.from = append(s.from, len(found)-1)
	for i, column := range s.from {
		f := found[column]
		s.fields = append(s.fields, f)
		switch main[column] {
		case mainID:
			f, s.id = schema.Field{Name: f.Name, Type: schema.String, Nullable: true, Description: f.Description}, i
		case mainRA, mainDec:
			f.Unit = "deg"
		}
		if main[column] != "" || slices.Contains([]string{mainID, mainRA, mainDec}, strings.ToUpper(f.UCD)) {
			f.UCD = main[column]
		}
		s.forVOTable = append(s.forVOTable, f)
	}
	return s, nil
}

// reply returns what was found, nearest first. Rows at the same distance stay in their order.
func (s *coneShape) reply(found *catalog.Table, isVOTable bool) rows {
	reply := rows{fields: s.fields, count: int64(found.Len())}
	if isVOTable {
		reply.fields = s.forVOTable
	}
	reply.batches = func(yield func(schema.Batch) bool) {
		if reply.count == 0 {
			return
		}
		all := found.Batches[0]
		for _, batch := range found.Batches[1:] {
			all.AppendRange(batch, 0, batch.Len())
		}
		out := schema.NewBatch(reply.fields)
		for chunk := range slices.Chunk(nearestFirst(schema.Values[float64](&all[len(all)-1])), table.RowsPerBatch(int64(all.Size())/reply.count)) {
			out.Reset()
			for i, column := range s.from {
				if isVOTable && i == s.id {
					appendAsText(&out[i], &s.fields[i], &all[column], chunk)
				} else {
					out[i].AppendRows(&all[column], chunk)
				}
			}
			if !yield(out) {
				return
			}
		}
	}
	return reply
}

func nearestFirst(separations []float64) []int32 {
	// Plain numbers sort much faster. With a row in place of each separation's last bits, they leave little for the exact sort to do.
	rowBits := uint64(1)<<bits.Len(uint(len(separations))) - 1
	keys, order := make([]uint64, len(separations)), make([]int32, len(separations))
	for row, separation := range separations {
		keys[row] = math.Float64bits(separation)&^rowBits | uint64(row)
	}
	slices.Sort(keys)
	for i, key := range keys {
		order[i] = int32(key & rowBits)
	}
	slices.SortFunc(order, func(a, b int32) int { return cmp.Or(cmp.Compare(separations[a], separations[b]), int(a-b)) })
	return order
}

func appendAsText(dst *schema.Column, f *schema.Field, src *schema.Column, rows []int32) {
	format := textvalue.FormatterFor(f)
	for _, row := range rows {
		if src.IsNull(int(row)) {
			dst.AppendNull()
			continue
		}
		dst.Data = format(dst.Data, src.Value(int(row)))
		dst.EndValue()
	}
}
