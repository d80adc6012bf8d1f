package join

import (
	"github.com/skybeam-project/skybeam/internal/match/find"
	"github.com/skybeam-project/skybeam/internal/match/plan"
	"github.com/skybeam-project/skybeam/internal/match/rule"
	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/internal/source/partition"
	"github.com/skybeam-project/skybeam/schema"
)

// meanPosition is that of a group with find.KeepMean.
var meanPosition = [2]schema.Field{
	{Name: "ra", Type: schema.Float64, Nullable: true, Unit: "deg", UCD: "pos.eq.ra;meta.main", Description: "Mean right ascension (ICRS)"},
	{Name: "dec", Type: schema.Float64, Nullable: true, Unit: "deg", UCD: "pos.eq.dec;meta.main", Description: "Mean declination (ICRS)"},
}

var scatterField = schema.Field{
	Name: "scatter_arcsec", Type: schema.Float64, Nullable: true, Unit: "arcsec", Description: "Root mean square of the rows' distances from their mean position",
}

func groupColumns(k *plan.Known) []column {
	columns := []column{
		ofRow("group_id", schema.Int64, "Number, from 1, of the group's first row in the input",
			func(w *rowWriter, row int32) int64 { return k.Census.Ordinal(0, w.members.Groups[row].First) + 1 }),
		ofRow("group_size", schema.Int64, "Rows in the group", func(w *rowWriter, row int32) int64 { return w.members.Groups[row].Size }),
	}
	statistics := k.Rule.Catalogues[0].Statistics
	if k.Keep == find.KeepMean {
		for i, field := range [...]schema.Field{find.CentreRA: meanPosition[0], find.CentreDec: meanPosition[1], find.CentreScatter: scatterField} {
			columns = append(columns, statisticColumn(field, partition.Carried{Column: len(statistics) + i}))
		}
	}
	for i, s := range statistics {
		field, from := s.Field, partition.Carried{}
		if s.Picks() {
			field, from = partition.Carry(k.Catalogs[0].Packed().Fields, k.Census.Kinds[0], s.Packed)
			field.Name, field.Description, field.Nullable, field.UCD, field.Mask = s.Field.Name, s.Field.Description, true, "", ""
		}
		from.Column = i
		if s.Function == rule.First {
			columns[0] = statisticColumn(field, from)
		} else {
			columns = append(columns, statisticColumn(field, from))
		}
	}
	if k.SourceColumn != "" {
		columns = append(columns, sourceColumn(k))
	}
	return columns
}

func statisticColumn(field schema.Field, from partition.Carried) column {
	var places []int32
	return column{Field: field, fill: func(dst *schema.Column, w *rowWriter, lo, hi int) error {
		places = places[:0]
		for _, row := range w.inputs[0].rows[lo:hi] {
			places = append(places, w.members.Places[row])
		}
		return from.Gather(dst, &field, w.members.Statistics, places)
	}}
}

func sourceColumn(k *plan.Known) column {
	field := schema.Field{Name: k.SourceColumn, Type: schema.String, Description: "File that the row is from"}
	return column{Field: field, fill: func(dst *schema.Column, w *rowWriter, lo, hi int) error {
		numbers := schema.Values[uint64](&w.inputs[0].window[source.NumberColumn])
		for _, row := range w.inputs[0].rows[lo:hi] {
			dst.Data = append(dst.Data, k.FileOf(numbers[row])...)
			dst.EndValue()
		}
		return nil
	}}
}
