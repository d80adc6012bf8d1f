package source

import (
	"context"
	"slices"

	"github.com/skybeam-project/skybeam/internal/source/tap"
	"github.com/skybeam-project/skybeam/schema"
)

// Archive is an input that is a table of a TAP service. Its Spec reads the table's first rows, from which
// a job can be planned, until Fetch makes it read those that the job needs.
type Archive struct {
	*tap.Table
	Spec *Spec
}

// NamesArchive reports whether an input's Path is that of such a table.
func NamesArchive(path string) bool {
	_, is := tap.Address(path)
	return is
}

// OpenArchive asks the service about an input that IsArchive.
func (s *Spec) OpenArchive(ctx context.Context) (*Archive, error) {
	t, err := tap.Open(ctx, s.Files[0].Path)
	if err != nil {
		return nil, err
	}
	s.held, s.Files[0].Size = t.First()
	return &Archive{t, s}, nil
}

// CanSearch reports whether a service can select the catalogue's rows by position, which ADQL takes only in degrees.
func (c *Catalog) CanSearch() bool {
	coordinates := c.coordinates()
	return !slices.ContainsFunc(coordinates[:], func(own Coordinate) bool {
		stored := c.Fields[own.Field].Type
		return !own.inDegrees() || !stored.IsFloat() && !stored.IsInteger()
	})
}

// Fetch copies some of the sky to a file, with the columns that planned reads.
func (a *Archive) Fetch(ctx context.Context, planned *Catalog, sky tap.Sky, to string, progress func(done, all int)) error {
	s := a.Spec
	selection := tap.Selection{RA: planned.Fields[planned.Position.RA.Field].Name, Dec: planned.Fields[planned.Position.Dec.Field].Name, Sky: sky, Progress: progress}
	if planned.CanSearch() { // how any other position is read may depend on more columns
		selection.Columns, s.RA, s.Dec = schema.Names(planned.Fields), selection.RA, selection.Dec
	}
	copied, err := a.Table.Fetch(ctx, selection, to)
	s.held, s.Copy, s.Files[0].Size = nil, to, copied.Size
	return err
}

// formatOf names the format of an input as the user knows it.
func (s Spec) formatOf(f *openFile) string {
	if s.IsArchive {
		return tap.Format
	}
	return f.Info().Format
}
