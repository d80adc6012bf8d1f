package source

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/table/format"
	"github.com/skybeam-project/skybeam/schema"
)

// Selection is what sets apart the rows that are read from a file, besides its bytes and the job's options.
type Selection struct {
	// Table is a number such as "#2", or "" if the format has only one.
	Table string
	// Partitions is the columns that its folders give it, as band=g.
	Partitions []string
	HasRows    bool
}

// SelectionIn returns what is read from a file.
func (s Spec) SelectionIn(ctx context.Context, entry storage.Entry) (Selection, error) {
	if s.Index != nil {
		return Selection{}, nil
	}
	f, err := s.open(ctx, File{Path: entry.Path, Size: entry.Size})
	if err != nil {
		return Selection{}, err
	}
	defer f.Close()
	selection := Selection{Table: f.Info().Table, HasRows: f.Info().Rows > 0}
	for _, added := range f.Info().Fields[f.stored:] {
		if slices.Contains(s.Partitions, added.Name) {
			selection.Partitions = append(selection.Partitions, added.Name+"="+partitionValue(entry.Path, added.Name))
		}
	}
	return selection, nil
}

// otherTables names the tables with positions that a file has besides the one that was taken by default.
func (s Spec) otherTables(f *openFile) (names []string) {
	const small = 8 << 20 // a larger file is searched only if its rows can be skipped
	info := f.Info()
	stored, ok := f.Closer.(io.ReaderAt)
	if !ok || s.Table != "" || info.Table == "" {
		return nil
	}
	src, err := table.NewSource(stored, f.Size)
	if err != nil || f.Size > small && (src.Packed() || !strings.HasPrefix(info.Format, "FITS")) {
		return nil
	}
	src.AcceptOverflow = true
	src.Visit = func(name string, fields []schema.Field) {
		if _, err := s.findPosition(fields); err == nil && !strings.HasPrefix(name+" ", info.Table+" ") {
			names = append(names, name)
		}
	}
	if head, _, err := src.Head(0, 1024); err == nil {
		_, _ = format.OpenerFor(head)(src, func([]schema.Field) bool { return false }) // damage to a later table is no fault in this one
	}
	return names
}
