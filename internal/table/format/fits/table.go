package fits

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/schema"
)

// extension is one BINTABLE or TABLE extension.
type extension struct {
	src     *table.Source
	fields  []schema.Field
	columns []column
	format  string
	number  int // of the HDU

	rows, rowSize         int64
	start, heap, heapSize int64
}

// Open implements table.Opener. HDUs are counted from 0, the primary one.
func Open(src *table.Source, wanted func([]schema.Field) bool) (table.Table, error) {
	stream, err := src.Stream(0)
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	var widest *extension
	var names []string
	var primary *header
	for offset, number := int64(0), 0; ; number++ {
		h, err := readHeader(stream)
		switch {
		case errors.Is(err, io.EOF) && widest != nil:
			return widest, nil
		case errors.Is(err, io.EOF) && names != nil:
			return nil, src.NoSuchTable(names)
		case errors.Is(err, io.EOF):
			return nil, errors.New("it is a FITS file with no table")
		case err != nil:
			return nil, err
		}
		primary = cmp.Or(primary, h)
		h.inheritFrame(primary)
		size, err := h.dataSize()
		offset += h.size
		if err != nil {
			return nil, err
		}
		if !src.Packed() && offset+size > src.Size {
			return nil, table.ErrTruncated
		}
		if name := h.values["EXTNAME"]; strings.HasSuffix(h.values["XTENSION"], "TABLE") && h.values["ZIMAGE"] != "T" {
			names = append(names, strings.TrimSpace(fmt.Sprint("#", number, " ", name)))
			if src.Chosen(number, name) {
				t, err := newExtension(src, h, offset, size)
				if err != nil {
					return nil, err
				}
				src.Note(number, name, t.fields)
				t.number = number
				if src.Choice != "" || wanted(t.fields) {
					return t, nil
				} else if widest == nil || len(t.fields) > len(widest.fields) {
					widest = t
				}
			}
		}
		size = (size + blockSize - 1) / blockSize * blockSize
		if err := stream.Skip(size); err != nil {
			return nil, err
		}
		offset += size
	}
}

func newExtension(src *table.Source, h *header, start, size int64) (*extension, error) {
	rowSize, err1 := h.count("NAXIS1", required)
	rows, err2 := h.count("NAXIS2", required)
	columns, err3 := h.count("TFIELDS", required)
	heap, err4 := h.count("THEAP", rowSize*rows)
	if err := cmp.Or(err1, err2, err3, err4); err != nil {
		return nil, err
	}
	if float64(rowSize)*float64(rows) > float64(size) {
		return nil, errors.New("its header gives two sizes for the table")
	}
	t := &extension{src: src, rows: rows, rowSize: rowSize, start: start, heap: start + heap, heapSize: size - heap}
	parse, offset := parseColumn, 0
	t.format = "FITS"
	if h.values["XTENSION"] == "TABLE" {
		parse, t.format = parseASCIIColumn, "FITS ASCII"
	} else if h.values["ZTABLE"] == "T" {
		return nil, errors.New("its table is tile-compressed; unpack it with funpack")
	}
	for n := 1; n <= int(columns); n++ {
		c, f, err := parse(h, n, offset)
		if err != nil {
			return nil, err
		}
		offset = c.offset + c.size
		if int64(offset) > rowSize {
			return nil, fmt.Errorf("its column %d ends at byte %d, and its header says that a row has %d", n, offset, rowSize)
		}
		f.Name, f.Unit, f.UCD = h.of("TTYPE", n), h.of("TUNIT", n), cmp.Or(h.of("TUCD", n), h.of("TBUCD", n))
		f.Description, f.Frame = cmp.Or(h.of("TCOMM", n), h.of("TDESC", n)), cmp.Or(h.of(frameKey, n), table.FrameFor(f.Name, h.frame()))
		f.Epoch = h.of(epochKey, n)
		t.columns, t.fields = append(t.columns, c), append(t.fields, f)
	}
	h.describe(t.fields)
	for i := range t.fields {
		t.fields[i].Name = cmp.Or(h.of(nameKey, i+1), t.fields[i].Name)
	}
	table.NameApart(t.fields)
	return t, nil
}

func (t *extension) Info() table.Info {
	return table.Info{Format: t.format, Table: fmt.Sprint("#", t.number), Fields: t.fields, Rows: t.rows}
}

func (t *extension) Parts(size int64) []table.Part {
	if t.src.Packed() {
		return []table.Part{{End: t.rows, Bytes: t.src.Size}}
	}
	return table.EvenParts(0, t.rows, t.rows*t.rowSize+max(t.heapSize, 0), size)
}

func (t *extension) ReaderMemory(columns []int) int64 {
	memory := 4*max(table.BatchBytes, t.rowSize) + t.arrayMemory(columns)
	if t.src.Packed() && t.usesHeap(columns) {
		memory += t.heapSize
	}
	return memory
}

func (t *extension) usesHeap(columns []int) bool {
	for _, n := range columns {
		if t.columns[n].descriptor > 0 {
			return true
		}
	}
	return false
}
