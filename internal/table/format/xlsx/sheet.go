package xlsx

import (
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/table/format/text"
	"github.com/skybeam-project/skybeam/internal/table/textvalue"
)

// The size of a sheet.
const (
	maxRows    = 1 << 20
	maxColumns = 1 << 14
)

// converter is a table.Converter of one sheet.
type converter struct {
	*scanner
	book *workbook
	// Rows with values are filled up to width. widest is the most values that any had.
	width, widest int
	row           int
	made          int64
	value         []byte
	isText        bool // the value is stored as text
}

func (w *workbook) convert(number, width int) (*converter, error) {
	s, err := scan(w.sheets[number].part)
	return &converter{scanner: s, book: w, width: width}, err
}

// widthOf returns the columns that a sheet's first rows use. What the sheet itself says of that is often wrong.
func (w *workbook) widthOf(number int) (int, error) {
	const rows, enough = 2000, 1 << 20
	c, err := w.convert(number, 0)
	if err != nil {
		return 0, err
	}
	defer c.Close()
	var row []byte
	for n := 0; err == nil && (c.widest == 0 || n < rows && c.made < enough); n++ {
		row, err = c.Next(row[:0])
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return c.widest, err
}

func (c *converter) Share() float64 {
	return float64(c.read-int64(len(c.data)-c.tag.End)) / float64(c.part.UncompressedSize64)
}

func (c *converter) Next(dst []byte) (_ []byte, err error) {
	for err = c.next(); err == nil && !c.opens("row"); {
		err = c.next()
	}
	if err != nil {
		return nil, err
	}
	start, number := len(dst), c.row+1
	c.attributes(func(name, value []byte) {
		if string(name) == "r" {
			number, _ = strconv.Atoi(string(value))
		}
	})
	if number <= c.row || number > maxRows {
		return nil, damaged(fmt.Errorf("the row after row %d has no possible number", c.row))
	}
	for c.row++; c.row < number; c.row++ {
		dst = text.EndRow(text.AppendValue(dst, nil))
	}
	if dst, err = c.appendCells(dst); err == io.EOF { //nolint:errorlint // a wrapped one is a lost connection
		err = table.ErrTruncated
	}
	if err != nil {
		return nil, fmt.Errorf("row %d: %w", c.row, err)
	}
	if c.made += int64(len(dst) - start); c.made > c.book.limit {
		return nil, errExpansion
	}
	return dst, nil
}

func (c *converter) appendCells(dst []byte) ([]byte, error) {
	start, column, written := len(dst), 0, 0
	for !c.tag.Empty && !c.tag.Closing || string(c.tag.Name) != "row" {
		if err := c.next(); err != nil {
			return nil, err
		} else if !c.opens("c") {
			continue
		}
		at, err := c.readCell(column)
		switch {
		case err != nil:
			return nil, err
		case at < column || at >= maxColumns:
			return nil, damaged(errors.New("its cells are out of order"))
		case len(dst)-start > table.MaxRowSize:
			return nil, table.ErrLongRow
		}
		column = at + 1
		if len(c.value) > 0 && c.isText {
			dst, written = text.AppendText(appendEmpty(dst, at-written), c.value), column
		} else if len(c.value) > 0 {
			dst, written = text.AppendValue(appendEmpty(dst, at-written), c.value), column
		}
	}
	if written == 0 {
		return text.EndRow(text.AppendValue(dst, nil)), nil
	}
	c.widest = max(c.widest, written)
	return text.EndRow(appendEmpty(dst, c.width-written)), nil
}

func appendEmpty(dst []byte, n int) []byte {
	for range n {
		dst = text.AppendValue(dst, nil)
	}
	return dst
}

// readCell sets value, and returns the cell's column, which is the given one unless it names another.
func (c *converter) readCell(column int) (_ int, err error) {
	var isShared, isTruth, isText bool
	style := plain
	c.attributes(func(name, value []byte) {
		switch string(name) {
		case "r":
			column = 0
			for i := 0; i < min(len(value), 4) && value[i] >= 'A'; i++ {
				column = 26*column + int(value[i]&31)
			}
			column--
		case "t":
			isShared, isTruth, isText = string(value) == "s", string(value) == "b", string(value) != "n"
		case "s":
			if n, err := strconv.Atoi(string(value)); err == nil && uint(n) < uint(len(c.book.styles)) {
				style = c.book.styles[n]
			}
		}
	})
	c.value, c.isText = c.value[:0], isText && !isTruth
	if c.tag.Empty {
		return column, nil
	}
	if err := c.next(); err != nil {
		return 0, err
	}
	isFormula := c.opens("f")
	if c.value, err = c.appendString(c.value, "c"); err != nil {
		return 0, err
	}
	switch {
	case len(c.value) == 0 && isFormula && !isText:
		err = errors.New("it has a formula with no saved result; open the workbook in a spreadsheet program, and save it again")
	case len(c.value) == 0:
	case isShared:
		c.value, err = c.book.strings.replace(c.value)
	case isTruth:
		c.value = strconv.AppendBool(c.value[:0], string(c.value) != "0")
	case style != plain && !isText:
		if days, ok := textvalue.ParseFloat(c.value); ok && math.Abs(days) < 3e6 {
			c.value = c.book.appendStyled(c.value[:0], days, style)
		}
	}
	return column, err
}
