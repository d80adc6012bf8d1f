// Package moc reads the IVOA's multi-order coverage maps of space (MOC 2.0), as FITS, text or JSON.
package moc

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"math/bits"
	"regexp"
	"strconv"
	"strings"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/format/fits"
	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/schema"
)

const maxBytes = 256 << 20

// Read reads a MOC file.
func Read(ctx context.Context, path string) (*healpix.MOC, error) {
	if file, err := storage.Stat(ctx, path); err != nil {
		return nil, err
	} else if file.Size > maxBytes {
		return nil, fmt.Errorf("%s: a MOC may have at most %d MiB; lower its order", storage.Redact(path), maxBytes>>20)
	}
	data, err := storage.ReadFile(ctx, path)
	if err != nil {
		return nil, err
	}
	spans, err := parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: cannot read it as a MOC: %w", storage.Redact(path), err)
	}
	return &healpix.MOC{Coverage: healpix.NewCoverage(spans)}, nil
}

func parse(data []byte) ([]healpix.Span, error) {
	switch {
	case bytes.HasPrefix(data, []byte(fits.Magic)):
		return parseFITS(data)
	case bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")):
		return parseJSON(data)
	}
	return parseText(string(data))
}

// cells returns the span of the cells of an order from first to last.
func cells(order, first, last uint64) (healpix.Span, error) {
	if order > healpix.MaxOrder || first > last || last >= 12<<(2*order) {
		return healpix.Span{}, fmt.Errorf("order %d has no cells %d to %d", order, first, last)
	}
	shift := 2 * (healpix.MaxOrder - order)
	return healpix.Span{First: healpix.Leaf(first << shift), End: healpix.Leaf((last + 1) << shift)}, nil
}

var (
	comment = regexp.MustCompile(`(?m)#.*$`)
	term    = regexp.MustCompile(`^(?:s?(\d{1,2})/)?(?:(\d{1,19})(?:-(\d{1,19}))?)?$`)
)

// parseText reads terms such as "3/1,5-9 4/17".
func parseText(text string) (spans []healpix.Span, err error) {
	order := ""
	for _, word := range strings.Fields(strings.ReplaceAll(comment.ReplaceAllString(text, ""), ",", " ")) {
		m := term.FindStringSubmatch(word)
		if m == nil || order+m[1] == "" {
			return nil, fmt.Errorf("%.20q is not a term of the form ORDER/CELL or ORDER/FIRST-LAST", word)
		}
		if m[1] != "" {
			order = m[1]
		}
		if m[2] == "" {
			continue
		}
		if m[3] == "" {
			m[3] = m[2]
		}
		span, err := cells(number(order), number(m[2]), number(m[3]))
		if err != nil {
			return nil, err
		}
		spans = append(spans, span)
	}
	if order == "" {
		return nil, errors.New("it is empty")
	}
	return spans, nil
}

// number returns a value that is no order or cell for text that is no number.
func number(text string) uint64 {
	n, err := strconv.ParseUint(text, 10, 64)
	if err != nil {
		return math.MaxUint64
	}
	return n
}

func parseJSON(data []byte) (spans []healpix.Span, err error) {
	var orders map[uint64][]uint64
	if err := json.Unmarshal(data, &orders); err != nil {
		return nil, errors.New(`in JSON it must map orders to lists of cells, as in {"3": [1, 5]}`)
	}
	for order, list := range orders {
		for _, cell := range list {
			span, err := cells(order, cell, cell)
			if err != nil {
				return nil, err
			}
			spans = append(spans, span)
		}
	}
	return spans, nil
}

func parseFITS(data []byte) (spans []healpix.Span, err error) {
	// The cards that matter are in the first two headers, which are short.
	card := func(key string) string {
		m := regexp.MustCompile(key + ` *= *'([^' ]*)`).FindSubmatch(data[:min(len(data), 64<<10)])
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
	values, err := readIntegers(data)
	if err != nil {
		return nil, err
	}
	switch card("ORDERING") {
	case "NUNIQ": // 4 x 4^order + cell
		for _, v := range values {
			order := uint64(max(bits.Len64(v)-3, 0) / 2)
			span, err := cells(order, v-4<<(2*order), v-4<<(2*order))
			if err != nil {
				return nil, err
			}
			spans = append(spans, span)
		}
	case "RANGE":
		for ; len(values) > 1; values = values[2:] {
			span, err := cells(healpix.MaxOrder, values[0], values[1]-1)
			if err != nil {
				return nil, err
			}
			spans = append(spans, span)
		}
	default:
		return nil, errors.New("its ORDERING is neither NUNIQ nor RANGE")
	}
	return spans, nil
}

// readIntegers returns the one column of a FITS table.
func readIntegers(data []byte) (values []uint64, err error) {
	src, err := table.NewSource(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, err
	}
	t, err := fits.Open(src, func([]schema.Field) bool { return true })
	if err != nil {
		return nil, err
	}
	fields := t.Info().Fields
	if len(fields) != 1 || !fields[0].Type.IsInteger() {
		return nil, errors.New("its table is not one column of integers")
	}
	r, err := t.Read(t.Parts(math.MaxInt32)[0], []int{0})
	if err != nil {
		return nil, err
	}
	defer r.Close()
	column := schema.NewColumn(&fields[0])
	for err == nil {
		if _, err = r.Next(); err == nil {
			err = r.Append(&column, 0, fields[0].Type, nil)
		}
	}
	if !errors.Is(err, io.EOF) {
		return nil, err
	}
	if column.Width == 8 {
		return schema.Values[uint64](&column), nil
	}
	for _, v := range schema.Values[uint32](&column) {
		values = append(values, uint64(v))
	}
	return values, nil
}
