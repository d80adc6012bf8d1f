package parquet

import (
	"io"
	"slices"

	"github.com/parquet-go/parquet-go/format"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/schema"
)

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
	footer, err := Writer{}.footerFor(fields, func(int) bool { return true })
	if err != nil {
		return err
	}
	return writeFooter(w, *footer, groups)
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
