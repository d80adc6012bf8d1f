package source

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/table/textvalue"
	"github.com/skybeam-project/skybeam/schema"
	"github.com/skybeam-project/skybeam/schema/option"
)

// Common is what lets files be read as one table, although each says its own things of its rows.
type Common struct {
	// Partitions are the keys of folders such as band=g, which become columns.
	Partitions []string
	// Units is, for a column, the unit that each file's values are converted to: the first that was given.
	Units map[string]string
	// EpochOf, if set, names the RA whose epoch differs among the files, and so becomes the column EpochColumn.
	EpochOf string
	// Typed has the columns to which some files give no type, as the others give them.
	Typed []schema.Field
}

// EpochColumn has the date of each row's position, where no one header can give it.
const EpochColumn = "position_epoch"

// conform shows a file's table as the input's others are shown. It also returns how many of its fields the file stores.
func (s Spec) conform(t table.Table, path string) (_ table.Table, stored int) {
	t = withDescribedEpochs(table.GiveTypes(table.ApplyMasks(t), s.Typed))
	t = table.Rescale(t, s.unitsFor(t.Info().Fields))
	fields := t.Info().Fields
	lacks := func(name string) bool {
		return !slices.ContainsFunc(fields, func(f schema.Field) bool { return strings.EqualFold(f.Name, name) })
	}
	var constants []table.Constant
	for _, key := range s.Partitions {
		if lacks(key) {
			constants = append(constants, table.Constant{Field: schema.Field{Name: key, Type: schema.Text, Nullable: true}, Text: partitionValue(path, key)})
		}
	}
	if s.EpochOf != "" && !lacks(s.EpochOf) && lacks(EpochColumn) {
		fields = slices.Clone(fields)
		constants = append(constants, takeEpoch(fields, s.EpochOf))
	}
	if constants == nil {
		return t, len(fields)
	}
	return table.AddConstants(t, fields, constants), len(fields)
}

// unitsFor leaves out the position if an option gives its unit, since the file's word then counts for nothing.
func (s Spec) unitsFor(fields []schema.Field) map[string]string {
	if s.Unit == "" || len(s.Units) == 0 {
		return s.Units
	}
	others := maps.Clone(s.Units)
	if p, err := s.findPosition(fields); err == nil {
		delete(others, fields[p.RA.Field].Name)
		delete(others, fields[p.Dec.Field].Name)
	}
	return others
}

// takeEpoch moves the epoch of a position from its fields to a column.
func takeEpoch(fields []schema.Field, ra string) table.Constant {
	epoch := fields[schema.Places(fields)[ra]].Epoch
	for i := range fields {
		if fields[i].Epoch == epoch {
			fields[i].Epoch = ""
		}
	}
	return table.Constant{Text: strconv.FormatFloat(textvalue.ParseYear(epoch), 'g', -1, 64), Field: schema.Field{
		Name: EpochColumn, Type: schema.Float64, Nullable: true, Unit: "yr", UCD: "time.epoch", Description: "Julian year of the position, as the row's file gave it",
	}}
}

// SameEpoch reports whether two headers give one date, however they spell it, or both give none.
func SameEpoch(a, b string) bool {
	const aDay = 1 / textvalue.DaysPerYear
	return a == b || math.Abs(textvalue.ParseYear(a)-textvalue.ParseYear(b)) < aDay
}

// notePositionUnits makes later files' positions be converted to the unit in which the first's is read.
func (c *Catalog) notePositionUnits() error {
	for _, coordinate := range c.coordinates() {
		f := &c.Fields[coordinate.Field]
		earlier, _ := textvalue.AngleUnit(c.Units[f.Name])
		if coordinate.Assumed && earlier != 0 && earlier != healpix.Degree {
			return option.Errorf("it gives no unit for %s, which in the index is in %s; pass %s to say what it is in",
				f.Name, c.Units[f.Name], option.Unit.Of(c.Number))
		}
		if !coordinate.Sexagesimal {
			c.Units[f.Name] = cmp.Or(c.Units[f.Name], f.Unit, unitNames[coordinate.Unit])
		}
	}
	return nil
}

// noteUnits keeps the first unit that any file gives for each column, and refuses a later one that cannot be converted to it.
// The units are a file's, in the order of the catalogue's fields.
func (c *Catalog) noteUnits(units []string) error {
	for i, unit := range units {
		if unit == "" || c.Units[c.Fields[i].Name] == unit {
			continue
		}
		f := c.Fields[i]
		f.Unit = unit
		if c.Units[f.Name] == "" {
			c.Units[f.Name] = unit
		} else if _, ok := table.FactorFor(&f, c.Units[f.Name]); !ok && !c.isPosition(i) {
			return fmt.Errorf("column %s is in %s, but in an earlier file it is in %s; convert one of them", f.Name, unit, c.Units[f.Name])
		}
	}
	return nil
}

func (c *Catalog) isPosition(field int) bool {
	return field == c.Position.RA.Field || field == c.Position.Dec.Field
}

// Follow makes an input be read as the index is that its rows are added to.
func (s *Spec) Follow(index *Catalog) {
	if s.Index != nil {
		return
	}
	places := schema.Places(index.Fields)
	s.Partitions = s.partitionKeys(func(_, key string, _ bool) bool {
		_, found := places[key]
		return found
	})
	s.Units = map[string]string{index.Index.RA: "deg", index.Index.Dec: "deg"}
	maps.Copy(s.Units, index.Index.Manifest.Units)
	for _, f := range index.Fields {
		if f.Unit != "" {
			s.Units[f.Name] = f.Unit
		}
	}
}
