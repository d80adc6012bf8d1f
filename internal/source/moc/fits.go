package moc

import (
	"errors"
	"fmt"
	"io"
	"math"
	"math/bits"
	"regexp"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/table/format/fits"
	"github.com/skybeam-project/skybeam/schema"
)

func parseFITS(file *io.SectionReader, head []byte, budget int64) ([]healpix.Span, error) {
	card := func(key string) string {
		m := regexp.MustCompile(key + ` *= *'([^' ]*)`).FindSubmatch(head)
		if m == nil {
			return ""
		}
		return string(m[1])
	}
	if dimension := card("MOCDIM"); dimension != "" && dimension != "SPACE" {
		return nil, fmt.Errorf("its MOCDIM is %s, and only SPACE is supported", dimension)
	}
	if system := card("COORDSYS"); system != "" && system != "C" {
		return nil, fmt.Errorf("its COORDSYS is %s, and must be C (ICRS)", system)
	}
	src, err := table.NewSource(file, file.Size())
	if err != nil {
		return nil, err
	}
	t, err := fits.Open(src, func([]schema.Field) bool { return true })
	if err != nil {
		return nil, err
	}
	if fields := t.Info().Fields; len(fields) != 1 || !fields[0].Type.IsInteger() {
		return nil, errors.New("its table is not one column of integers")
	}
	switch card("ORDERING") {
	case "NUNIQ": // 4 x 4^order + cell
		return readSpans(t, 1, budget, func(v []uint64) (healpix.Span, error) {
			order := uint64(max(bits.Len64(v[0])-3, 0) / 2)
			return cells(order, v[0]-4<<(2*order), v[0]-4<<(2*order))
		})
	case "RANGE":
		return readSpans(t, 2, budget, func(v []uint64) (healpix.Span, error) { return cells(healpix.MaxOrder, v[0], v[1]-1) })
	}
	return nil, errors.New("its ORDERING is neither NUNIQ nor RANGE")
}

// readSpans makes a span of every so many integers of a table's one column.
func readSpans(t table.Table, each int, budget int64, spanOf func([]uint64) (healpix.Span, error)) ([]healpix.Span, error) {
	spans, err := makeRoom(t.Info().Rows/int64(each), budget)
	if err != nil {
		return nil, err
	}
	r, err := t.Read(t.Parts(math.MaxInt64 / 4)[0], []int{0})
	if err != nil {
		return nil, err
	}
	defer r.Close()
	field := &t.Info().Fields[0]
	column := schema.NewColumn(field)
	var values []uint64
	for {
		if _, err := r.Next(); errors.Is(err, io.EOF) {
			return spans, nil
		} else if err != nil {
			return nil, err
		}
		column.Reset()
		if err := r.Append(&column, 0, field.Type, nil); err != nil {
			return nil, err
		}
		for row := range column.Len() {
			values = append(values, integerAt(&column, row))
			if len(values) < each {
				continue
			}
			span, err := spanOf(values)
			if err != nil {
				return nil, err
			}
			spans, values = append(spans, span), values[:0]
		}
	}
}

func integerAt(column *schema.Column, row int) uint64 {
	if column.Width == 8 {
		return schema.Values[uint64](column)[row]
	}
	return uint64(schema.Values[uint32](column)[row])
}
