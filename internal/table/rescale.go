package table

import (
	"math"
	"slices"
	"strconv"

	"github.com/skybeam-project/skybeam/internal/table/textvalue"
	"github.com/skybeam-project/skybeam/schema"
)

type rescaled struct {
	overlay
	factors map[int]float64
}

// Rescale returns t with the named columns in the given units, where they hold floats in another unit of the same kind.
func Rescale(t Table, units map[string]string) Table {
	r := &rescaled{overlay: overlay{t, t.Info()}}
	for i, f := range t.Info().Fields {
		if f.Unit == "" || units[f.Name] == "" || units[f.Name] == f.Unit {
			continue
		}
		factor, ok := FactorFor(&f, units[f.Name])
		if !ok {
			continue
		}
		if r.factors == nil {
			r.factors, r.info.Fields = map[int]float64{}, slices.Clone(r.info.Fields)
		}
		r.info.Fields[i].Unit = units[f.Name]
		if factor != 1 {
			r.factors[i] = factor
		}
	}
	if r.factors == nil {
		return t
	}
	return r
}

// FactorFor returns what Rescale multiplies a field's values by to have them in a unit, if it can.
func FactorFor(f *schema.Field, unit string) (float64, bool) {
	factor, ok := textvalue.UnitFactor(f.Unit, unit)
	return factor, ok && (factor == 1 || f.Type.IsFloat() || f.Type == schema.Text)
}

func (t *rescaled) Read(part Part, columns []int) (Reader, error) {
	r, err := t.Table.Read(part, columns)
	factors := make([]float64, len(columns))
	for n, column := range columns {
		factors[n] = t.factors[column]
	}
	return &scaleReader{Reader: r, factors: factors}, err
}

type scaleReader struct {
	Reader
	factors []float64 // 0 for a column that stays as it is
	texts   schema.Column
}

func (r *scaleReader) Append(dst *schema.Column, n int, as schema.Type, rows []int32) error {
	factor, first := r.factors[n], dst.Len()
	if factor != 0 && as == schema.Text {
		return r.appendText(dst, n, rows)
	}
	if err := r.Reader.Append(dst, n, as, rows); err != nil || factor == 0 {
		return err
	}
	if as == schema.Float32 {
		scale(schema.Values[float32](dst)[first:], factor)
	} else {
		scale(schema.Values[float64](dst)[first:], factor)
	}
	return nil
}

func scale[T float32 | float64](values []T, factor float64) {
	for i, value := range values {
		values[i] = T(textvalue.Convert(float64(value), factor))
	}
}

// appendText writes the numbers anew, and leaves other values as they are.
func (r *scaleReader) appendText(dst *schema.Column, n int, rows []int32) error {
	r.texts.Reset()
	if err := r.Reader.Append(&r.texts, n, schema.Text, rows); err != nil {
		return err
	}
	for row := range r.texts.Len() {
		value, ok := textvalue.ParseFloat(r.texts.Value(row))
		if !ok || math.IsNaN(value) {
			dst.AppendRange(&r.texts, row, row+1)
			continue
		}
		dst.Data = strconv.AppendFloat(dst.Data, textvalue.Convert(value, r.factors[n]), 'g', -1, 64)
		dst.EndValue()
	}
	return nil
}

func (r *scaleReader) Kinds(n int) textvalue.Kinds {
	if r.factors[n] != 0 {
		return KindsOf(r.Reader, n) | textvalue.KindFloat
	}
	return KindsOf(r.Reader, n)
}
