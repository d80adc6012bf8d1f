package parquet

import (
	"encoding/binary"
	"slices"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/schema"
)

// Group is a row group, with the bounds of a column of 64-bit integers that are not negative.
type Group struct {
	table.Part
	Least, Greatest uint64
	Bounded         bool
}

// Groups returns a table's row groups, bounded where the named column has statistics. It reports whether the table is Parquet.
func Groups(t table.Table, name string) ([]Group, bool) {
	f, ok := t.(*file)
	if !ok {
		return nil, false
	}
	column := slices.IndexFunc(f.fields, func(f schema.Field) bool {
		return f.Name == name && !f.IsNested() && f.Type.IsInteger() && f.Type.Bits() == 64
	})
	groups := make([]Group, len(f.groups))
	for i := range groups {
		g := &groups[i]
		g.Start, g.End = f.firstRow[i], f.firstRow[i+1]
		if column < 0 {
			continue
		}
		if s := &f.chunks(i, column)[0].MetaData.Statistics; len(s.MinValue) == 8 && len(s.MaxValue) == 8 && s.NullCount == 0 {
			g.Least, g.Greatest = binary.LittleEndian.Uint64(s.MinValue), binary.LittleEndian.Uint64(s.MaxValue)
			g.Bounded = g.Least <= g.Greatest
		}
	}
	return groups, true
}
