package catalog

import (
	"context"
	"slices"

	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/schema"
)

// Description is what a catalogue's headers say.
type Description struct {
	// Fields are the columns that it carries. Those of a text file have no type until they are read.
	Fields []schema.Field
	// Rows is an estimate for a text file, and for a region.
	Rows int64
	// RA and Dec name the columns that its positions are read from, and Position says how.
	RA, Dec, Position string
	// InDegrees says that those columns are among the Fields, as ICRS degrees of type float64.
	InDegrees bool
	IsIndex   bool
}

// Describe returns what is known of the catalogue without reading its rows: nothing, if ForMatching made it.
func (c *Catalog) Describe() Description {
	if c.planned == nil {
		return Description{}
	}
	p, packed := c.planned, c.planned.Packed()
	d := Description{
		Rows: p.Rows, RA: p.Fields[p.Position.RA.Field].Name, Dec: p.Fields[p.Position.Dec.Field].Name, Position: p.DescribePosition(),
		InDegrees: slices.Contains(packed.Chosen, source.RAColumn) && slices.Contains(packed.Chosen, source.DecColumn), IsIndex: p.Index != nil,
	}
	for _, column := range packed.Chosen {
		d.Fields = append(d.Fields, packed.Fields[column])
	}
	return d
}

// Changed reports whether the catalogue's files, or those that describe an index, are no longer the ones that were opened.
// It is also true if they cannot be seen.
func (c *Catalog) Changed(ctx context.Context) bool {
	return !c.spec.IsInMemory() && slices.ContainsFunc(c.spec.Files, func(was storage.Entry) bool {
		now, err := storage.Stat(ctx, was.Path)
		return err != nil || now.Size != was.Size || now.Version != was.Version
	})
}
