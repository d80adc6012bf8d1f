package catalog

import (
	"context"
	"io"
	"strings"

	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/schema"
)

// TableIn returns the number, such as "#2", of the table that is read from a file, or "" if its format has only one.
func (s Spec) TableIn(ctx context.Context, entry storage.Entry) (string, error) {
	if s.Index != nil {
		return "", nil
	}
	f, err := s.open(ctx, File{Path: entry.Path, Size: entry.Size})
	if err != nil {
		return "", err
	}
	defer f.Close()
	return f.Info().Table, nil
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
	src.Visit = func(name string, fields []schema.Field) {
		if _, err := s.findPosition(fields); err == nil && !strings.HasPrefix(name+" ", info.Table+" ") {
			names = append(names, name)
		}
	}
	if head, _, err := src.Head(0, 1024); err == nil {
		_, _ = openerFor(head)(src, func([]schema.Field) bool { return false }) // damage to a later table is no fault in this one
	}
	return names
}
