package parquet

import (
	"encoding/binary"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go/format"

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
		if g.Start, g.End = f.firstRow[i], f.firstRow[i+1]; column < 0 {
			continue
		}
		if s := &f.chunks(i, column)[0].MetaData.Statistics; len(s.MinValue) == 8 && len(s.MaxValue) == 8 && s.NullCount == 0 {
			g.Least, g.Greatest = binary.LittleEndian.Uint64(s.MinValue), binary.LittleEndian.Uint64(s.MaxValue)
			g.Bounded = g.Least <= g.Greatest
		}
	}
	return groups, true
}

// EndGroup ends the row group, for a writer who wants them small.
func (e *encoder) EndGroup() error { return e.flush() }

// Summarise writes a file that has no rows of its own, but the footers of the named
// files: a dataset's _metadata, or with none its _common_metadata.
func Summarise(w io.Writer, fields []schema.Field, names []string, files []table.Piece) error {
	var groups []format.RowGroup
	for i, file := range files {
		footer, _, err := readFooter(file)
		if err != nil {
			return err
		}
		for _, group := range footer.RowGroups {
			for j := range group.Columns {
				group.Columns[j].FilePath = names[i]
			}
			groups = append(groups, group)
		}
	}
	if _, err := io.WriteString(w, Magic); err != nil {
		return err
	}
	return Writer{}.writeFooter(w, fields, groups, func(int) bool { return true })
}

// SummarisedFiles returns the names of the files in a dataset's _metadata.
func SummarisedFiles(summary []byte) (names []string, err error) {
	defer recoverDamage(&err)
	footer, _, err := readFooter(table.Piece{Size: int64(len(summary)), CopyTo: func(w io.Writer, offset, size int64) error {
		_, err := w.Write(summary[offset : offset+size])
		return err
	}})
	for _, group := range footer.RowGroups {
		names = append(names, group.Columns[0].FilePath)
	}
	slices.Sort(names)
	return slices.Compact(names), err
}
