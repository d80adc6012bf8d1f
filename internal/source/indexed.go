package source

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/source/hats"
	"github.com/skybeam-project/skybeam/schema"
	"github.com/skybeam-project/skybeam/schema/option"
)

// Indexed is the plan for reading a HATS catalogue. Each leaf is a split, so that
// a region changes no row's number, and a last split has the rows without a position.
type Indexed struct {
	// Placed says that the job's positions are those by which the rows were put in their leaves.
	Placed bool
	// Numbered says that the field Numbers has the numbers that the rows had before they were indexed.
	Numbered bool
	Numbers  int
	// Cover holds the region, as Stored does.
	Cover healpix.Coverage
}

const hatsFormat = "HATS"

// Slack returns how far outside its leaf a row may lie. Other programs round differently,
// and some place a row before they cut its position to 32 bits, which moves it 0.06 arcsec at most.
func (c *Catalog) Slack() healpix.Angle {
	if c.Index == nil || c.Index.Manifest != nil {
		return 0
	}
	return 0.1 * healpix.Arcsec
}

// RimOrders is how much finer than a block the rim around it is cut: well below a row group.
const RimOrders = 5

// Stored returns a coverage that holds the stored fine cell of every row whose position is in sky.
func (c *Catalog) Stored(sky healpix.Coverage) healpix.Coverage {
	if c.Slack() == 0 {
		return sky
	}
	return sky.Widen(c.Slack(), 2)
}

// planIndexed opens only one file, since a catalogue has thousands and a job may need few.
func (c *Catalog) planIndexed(ctx context.Context, needs []Needs) error {
	index, in := c.Index, &c.Indexed
	if c.RA == "" && c.Dec == "" {
		c.RA, c.Dec = index.RA, index.Dec
	}
	if slices.ContainsFunc(c.Columns, func(name string) bool { return strings.EqualFold(name, hats.NumberColumn) }) {
		return option.Errorf("%s is for Skybeam's own use; leave it out of %s", hats.NumberColumn, option.Columns.Of(c.Number))
	}
	entry, model, err := c.openModel(ctx)
	if err != nil {
		return err
	}
	defer model.Close()
	h, err := c.headerOf(model, math.MaxInt32, func(f *openFile) error {
		c.chooseDefaults(f.Info().Fields)
		return c.choose(f, append(slices.Clip(needs), c.needNumbers))
	})
	if err != nil {
		return err
	}
	c.Format, c.ReaderMemory, c.Burden = hatsFormat, h.memory, h.burden
	for i := range c.Fields {
		c.Fields[i].Nullable = c.Fields[i].Nullable || index.Manifest == nil && !c.Fields[i].IsNested() // as another leaf may be
	}
	in.Placed = c.Fields[c.Position.RA.Field].Name == index.RA && c.Fields[c.Position.Dec.Field].Name == index.Dec &&
		c.Position.RA.Unit == healpix.Degree && !c.Position.RA.Converted
	in.Cover = (healpix.Coverage{healpix.Sky})
	if in.Placed && !c.Region.IsSky() {
		in.Cover = c.Stored(c.Region.Cover())
	}
	c.addLeaves(float64(entry.Size) / float64(max(h.rows, 1)))
	if index.Manifest != nil {
		c.ReaderMemory += 2 * min(c.Bytes/max(c.Rows, 1)*hats.GroupRows, 64<<20)
	}
	return nil
}

// choosePosition takes a HATS catalogue at its word, since its rows were placed by that position.
func (c *Catalog) choosePosition(f *openFile) (Position, error) {
	if p, declared := c.declaredPosition(f); declared {
		return p, nil
	}
	if c.Index == nil || c.RA != c.Index.RA || c.Dec != c.Index.Dec {
		return c.weighPosition(f)
	}
	spec := c.Spec
	if c.Index.Manifest != nil { // whatever its columns say, which options may have overruled
		spec.Unit, spec.Frame = cmp.Or(c.Unit, "deg"), cmp.Or(c.Frame, icrs)
	}
	p, err := spec.findPosition(f.Info().Fields)
	p.RA.Assumed, p.Dec.Assumed = false, false
	return p, err
}

// addLeaves counts, of a leaf that the region cuts, the share of its area.
func (c *Catalog) addLeaves(usualRowBytes float64) {
	c.Splits = make([]Split, len(c.Index.Leaves)+1)
	add := func(split int, leaf *hats.Leaf, share float64) {
		c.Splits[split].Bytes = int64(share * cmp.Or(float64(leaf.Bytes), usualRowBytes*float64(leaf.Rows)))
		c.Rows, c.Bytes = c.Rows+int64(math.Ceil(share*float64(leaf.Rows))), c.Bytes+c.Splits[split].Bytes
	}
	for split, leaf := range c.Index.Leaves {
		share := 1.0
		if whole := (healpix.Coverage{leaf.Cell.Span()}); !c.Region.IsSky() {
			share = whole.Intersect(c.Indexed.Cover).Share() / whole.Share()
		}
		add(split, &leaf, share)
	}
	if lost := c.Index.NoPosition; lost != nil && (c.Region.IsSky() || !c.Indexed.Placed) {
		add(c.UnplacedSplit(), lost, 1)
	}
}

// UnplacedSplit returns the split of an indexed catalogue that has the rows without a position.
func (c *Catalog) UnplacedSplit() int { return len(c.Index.Leaves) }

// chooseDefaults takes the columns that another program's catalogue names, and the position, as LSDB does.
func (c *Catalog) chooseDefaults(all []schema.Field) {
	if len(c.Columns) > 0 || len(c.Index.DefaultColumns) == 0 || c.Index.Manifest != nil {
		return
	}
	names := schema.Names(all)
	for _, name := range slices.Concat(c.Index.DefaultColumns, []string{c.Index.RA, c.Index.Dec}) {
		if !slices.Contains(names, name) {
			name, _, _ = strings.Cut(name, ".") // a part of a nested column
		}
		if slices.Contains(names, name) {
			c.Columns = append(c.Columns, name)
		}
	}
}

// hides reports whether a column is one of an index's own, which are carried only if asked for.
func (c *Catalog) hides(name string) bool {
	switch {
	case c.Index == nil:
		return false
	case c.Index.Manifest != nil:
		return slices.Contains(c.Index.Manifest.Added, name)
	}
	return name == c.Index.Healpix && len(c.Columns) == 0
}

func (c *Catalog) needNumbers(all []schema.Field, _ int, include func(int) int) error {
	if c.Index.Manifest == nil {
		return nil
	}
	column := slices.IndexFunc(all, func(f schema.Field) bool { return f.Name == hats.NumberColumn && f.Type == schema.Int64 })
	if column < 0 {
		return fmt.Errorf("it has lost its column %s; index the catalogue again", hats.NumberColumn)
	}
	c.Indexed.Numbered, c.Indexed.Numbers = true, include(column)
	return nil
}

// inspectIndexed is Inspect for a HATS catalogue, whose metadata counts its rows.
func inspectIndexed(ctx context.Context, spec Spec) (Contents, error) {
	_, f, err := spec.openModel(ctx)
	if err != nil {
		return Contents{}, err
	}
	defer f.Close()
	all := &Catalog{Spec: spec}
	all.Columns = []string{"all"}
	contents := Contents{Info: f.Info(), Files: len(spec.Index.Leaves)}
	contents.Format, contents.Rows = hatsFormat, spec.Index.AllRows()
	contents.Fields = slices.DeleteFunc(contents.Fields, func(f schema.Field) bool { return all.hides(f.Name) })
	return contents, nil
}
