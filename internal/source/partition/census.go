package partition

import (
	"fmt"
	"maps"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/internal/table/textvalue"
	"github.com/skybeam-project/skybeam/schema"
)

// Census is what can be known of a job's inputs only once they have been read whole.
type Census struct {
	// Kinds has, for each catalogue and each of its packed fields, the sorts of value that a Text column has.
	Kinds  [][]textvalue.Kinds
	Splits map[int64]*Split
}

// Split is what reading a split showed.
type Split struct {
	Number     int64
	Catalogue  int
	Rows       int64
	PartStarts []int64 // the first row of each part

	// A Router may set these: the rows that may have a partner, and a sample of all the positions.
	Matchable int64
	Sample    []healpix.FineCell
}

func (split *Split) count(s *source.Scanner) {
	for len(split.PartStarts) <= s.Part {
		split.PartStarts = append(split.PartStarts, split.Rows)
	}
	split.Rows = s.Passed()
}

// NewCensus returns the census of no splits.
func NewCensus(catalogs Catalogs) *Census {
	c := &Census{Splits: map[int64]*Split{}}
	for _, catalog := range catalogs {
		c.Kinds = append(c.Kinds, make([]textvalue.Kinds, len(catalog.Packed().Fields)))
	}
	return c
}

// Merge takes in a lane's census. A split that was read twice counts once.
func (c *Census) Merge(lane *Census) {
	for catalogue, kinds := range lane.Kinds {
		for field := range kinds {
			c.Kinds[catalogue][field] |= kinds[field]
		}
	}
	maps.Copy(c.Splits, lane.Splits)
}

// CheckWhole guards against a runner that goes on before it has read all the splits.
func (c *Census) CheckWhole(catalogs Catalogs) error {
	if _, all := catalogs.AllSplits(); int64(len(c.Splits)) != all {
		return fmt.Errorf("the runner went on when %d of the job's %d splits were read", len(c.Splits), all)
	}
	return nil
}

// Carried is a packed column on its way to an output.
type Carried struct {
	Column int
	Text   bool // it is parsed on the way
}

// Carry returns one of a catalogue's packed fields as an output has it, where Text has its inferred type.
func Carry(packed []schema.Field, kinds []textvalue.Kinds, column int) (schema.Field, Carried) {
	if packed[column].Type != schema.Text {
		return packed[column], Carried{Column: column}
	}
	return kinds[column].Infer(packed[column]), Carried{column, true}
}

// Gather adds some packed rows' values to a column of the field.
func (c Carried) Gather(dst *schema.Column, field *schema.Field, packed schema.Batch, rows []int32) error {
	if !c.Text {
		dst.AppendRows(&packed[c.Column], rows)
	} else if err := textvalue.AppendRows(dst, field.Type, &packed[c.Column], rows); err != nil {
		return fmt.Errorf("column %s %w", field.Name, err)
	}
	return nil
}
