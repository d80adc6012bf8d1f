// Package cone finds a catalogue's rows near a position: in one goroutine, or as the stages of a job.
package cone

import (
	"slices"
	"strings"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/internal/source/partition"
	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/table/textvalue"
	"github.com/skybeam-project/skybeam/schema"
)

var separation = schema.Field{
	Name: "sep_arcsec", Type: schema.Float64, Unit: "arcsec", UCD: "pos.angDistance",
	Description: "Great-circle distance from the centre of the cone",
}

// places has the fields of the first columns of packed rows.
var places = []schema.Field{
	source.RAColumn:     {Name: "ra_icrs", Type: schema.Float64, Unit: "deg", Description: "Right ascension (ICRS)"},
	source.DecColumn:    {Name: "dec_icrs", Type: schema.Float64, Unit: "deg", Description: "Declination (ICRS)"},
	source.NumberColumn: {Name: "row_number", Type: schema.Int64, Description: "Number of the row in the catalogue"},
}

// columns is those of the output: the catalogue's, then any places, then the separation.
type columns struct {
	fields []schema.Field
	from   []partition.Carried
	placed bool
}

// Fields returns the output's columns, as far as they are known before a row is read.
func Fields(c *source.Catalog, placed bool) []schema.Field {
	return columnsOf(c, make([]textvalue.Kinds, len(c.Packed().Fields)), placed).fields
}

// columnsOf needs the kinds of value that all the catalogue's rows have.
func columnsOf(c *source.Catalog, kinds []textvalue.Kinds, placed bool) (out columns) {
	packed := c.Packed()
	for _, column := range packed.Chosen {
		field, from := partition.Carry(packed.Fields, kinds, column)
		field.StandsFor = slices.Clone(field.StandsFor)
		for i := range field.StandsFor {
			makeWay(&field.StandsFor[i])
		}
		makeWay(&field)
		out.fields, out.from = append(out.fields, field), append(out.from, from)
	}
	if placed {
		out.fields, out.placed = append(out.fields, places...), true
	}
	out.fields = table.NameApart(append(out.fields, separation))
	return out
}

// makeWay renames a column that has the separation's name.
func makeWay(f *schema.Field) {
	if strings.EqualFold(f.Name, separation.Name) {
		f.Name += "_1"
	}
}

// add adds some packed rows to dst.
func (c *columns) add(dst, packed schema.Batch, rows []int32, centre healpix.Point) error {
	for i, from := range c.from {
		if err := from.Gather(&dst[i], &c.fields[i], packed, rows); err != nil {
			return err
		}
	}
	if c.placed {
		added := dst[len(c.from) : len(dst)-1]
		added.AppendRows(packed, rows)
		numbers := schema.Values[int64](&added[source.NumberColumn])
		for i := len(numbers) - len(rows); i < len(numbers); i++ {
			numbers[i]++
		}
	}
	points, seps := source.PointsOf(packed), schema.Extend[float64](&dst[len(dst)-1], len(rows))
	for i, row := range rows {
		seps[i] = healpix.Separation(centre, points.At(int(row))).Arcsec()
	}
	return nil
}

// counting is the numbers from 0, as far as they have been needed.
type counting []int32

func (c *counting) upTo(n int) []int32 {
	for len(*c) < n {
		*c = append(*c, int32(len(*c)))
	}
	return (*c)[:n]
}
