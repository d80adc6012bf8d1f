package xmatch

import (
	"fmt"
	"strings"

	"github.com/skybeam-project/skybeam/internal/cell"
	"github.com/skybeam-project/skybeam/internal/staging"
	"github.com/skybeam-project/skybeam/schema"
)

// Columns is the output's columns: the first catalogue's, the second's, then the separation.
type Columns struct {
	Fields []schema.Field
	// from is where each field but the separation is found.
	from []source
}

type source struct {
	catalogue, column int
	text              bool // to be parsed on the way out
}

var separation = schema.Field{
	Name: "sep_arcsec", Type: schema.Float64, Unit: "arcsec", UCD: "pos.angDistance",
	Description: "Great-circle distance between the two positions",
}

// ColumnsOf returns the output's columns. It may be called only once all splits
// are partitioned, since until then the types of text columns are open.
func ColumnsOf(area *staging.Area, plan *Plan) (*Columns, error) {
	return staging.Once(area, "columns", func() (*Columns, error) {
		lanes, err := staging.GetAll[findings](area, findingsPrefix)
		if err != nil {
			return nil, err
		}
		c := &Columns{}
		for catalogue, input := range plan.Catalogs {
			packed := input.Packed()
			for _, column := range packed.Chosen {
				field := packed.Fields[column]
				c.from = append(c.from, source{catalogue, column, field.Type == schema.Text})
				if field.Type == schema.Text {
					var found cell.Findings
					for _, lane := range lanes {
						found |= lane[catalogue][column]
					}
					field = found.Resolve(field)
				}
				c.Fields = append(c.Fields, field)
			}
		}
		c.Fields = append(c.Fields, separation)
		c.nameApart()
		return c, nil
	})
}

// nameApart adds the catalogue's number to names that clash. Case is ignored, as FITS and SQL ignore it.
func (c *Columns) nameApart() {
	owners := map[string]int{strings.ToLower(separation.Name): 1 << 2}
	for i, from := range c.from {
		owners[strings.ToLower(c.Fields[i].Name)] |= 1 << from.catalogue
	}
	taken := map[string]bool{}
	for i, from := range c.from {
		name := c.Fields[i].Name
		if owners[strings.ToLower(name)] == 1<<from.catalogue {
			continue
		}
		for owners[strings.ToLower(name)] != 0 || taken[name] {
			name += fmt.Sprint("_", from.catalogue+1)
		}
		c.Fields[i].Name, taken[name] = name, true
	}
}

// gather adds the columns of some pairs to dst.
func (c *Columns) gather(dst schema.Batch, tiles [2]schema.Batch, rows [2][]int32) error {
	for i, from := range c.from {
		src := &tiles[from.catalogue][from.column]
		if !from.text {
			dst[i].AppendRows(src, rows[from.catalogue])
		} else if err := cell.AppendRows(&dst[i], c.Fields[i].Type, src, rows[from.catalogue]); err != nil {
			return fmt.Errorf("column %s %w", c.Fields[i].Name, err)
		}
	}
	return nil
}
