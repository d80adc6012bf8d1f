package votable

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/schema"
)

// Recognize reports whether a file's first bytes are markup, which Open reads or refuses.
func Recognize(head []byte) bool {
	return startsAsXML.Match(bytes.TrimPrefix(head, []byte("\ufeff")))
}

var startsAsXML = regexp.MustCompile(`(?i)^\s*<(\?xml|!DOCTYPE|!--|(\w+:)?VOTABLE|html)`)

// column is how one field is stored.
type column struct {
	datatype string
	as       schema.Type // of a value or an element
	size     int         // of an element in binary; 0 for a bit
	count    int         // elements in a value or, if varying, in each of the steps that its length counts
	varying  bool
	list     bool
	width    int // characters in each string of a list of them
	null     string
}

var primitives = map[string]struct {
	as          schema.Type
	size, parts int
}{
	"boolean": {schema.Bool, 1, 1}, "bit": {schema.Bool, 0, 1}, "unsignedByte": {schema.Uint8, 1, 1},
	"short": {schema.Int16, 2, 1}, "int": {schema.Int32, 4, 1}, "long": {schema.Int64, 8, 1},
	"char": {schema.String, 1, 1}, "unicodeChar": {schema.String, 2, 1},
	"float": {schema.Float32, 4, 1}, "double": {schema.Float64, 8, 1},
	"floatComplex": {schema.Float32, 4, 2}, "doubleComplex": {schema.Float64, 8, 2}, // a list of two
}

var arraysize = regexp.MustCompile(`^(\d{1,8}x){0,7}\d{0,10}\*?$`)

func parseColumn(e element) (column, schema.Field, error) {
	p, ok := primitives[e["datatype"]]
	if !ok || !arraysize.MatchString(e["arraysize"]) {
		return column{}, schema.Field{}, fmt.Errorf("column %.80s has datatype %.20q and arraysize %.20q, which VOTable does not define",
			e["name"], e["datatype"], e["arraysize"])
	}
	c := column{datatype: e["datatype"], as: p.as, size: p.size, count: p.parts, null: strings.TrimSpace(e["null"])}
	var shape []int
	if p.parts > 1 {
		shape = []int{p.parts}
	}
	for length := range strings.SplitSeq(e["arraysize"], "x") {
		n, err := strconv.Atoi(length)
		c.varying = strings.HasSuffix(length, "*")
		if err == nil {
			shape, c.count = append(shape, n), c.count*n
			if c.count > table.MaxRowSize {
				return c, schema.Field{}, fmt.Errorf("column %.80s is longer than %d MiB", e["name"], table.MaxRowSize>>20)
			}
		}
	}
	f := schema.Field{Type: c.as, Nullable: true}
	if c.as == schema.String && strings.Contains(e["arraysize"], "x") && shape[0] > 0 {
		c.width, shape = shape[0], shape[1:]
		if c.varying {
			c.count = 1 // STILTS, which alone writes these, counts the characters
		}
	}
	c.list = c.width > 0 || c.as != schema.String && (c.varying || c.count != 1)
	if c.list {
		f = schema.ListOf("", c.as)
		if !c.varying {
			f.Shape = shape
		}
	}
	return c, f, nil
}

// file is one table of a VOTable.
type file struct {
	*header
	src     *table.Source
	start   int64        // of the rows
	status  table.Status // as it is given before them
	latin   bool
	columns []column
	info    table.Info
}

// Open implements table.Opener. Tables are counted from 0.
func Open(src *table.Source, wanted func([]schema.Field) bool) (table.Table, error) {
	const mostTables = 200
	var s scanner
	var first *file
	var names []string
	for offset := int64(0); offset >= 0 && len(names) < mostTables; {
		f, err := s.nextFile(src, offset)
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		f.info.Table = fmt.Sprint("#", len(names))
		if len(f.columns) > 0 && src.Chosen(len(names), f.name) {
			src.Note(len(names), f.name, f.info.Fields)
			if src.Choice != "" || (f.serialization != "" && wanted(f.info.Fields)) {
				return f, f.prepare()
			}
			if first == nil || (!wanted(first.info.Fields) && wanted(f.info.Fields)) {
				first = f
			}
		}
		names = append(names, strings.TrimSpace(fmt.Sprint("#", len(names), " ", f.name)))
		offset = f.start
		if f.serialization != "" {
			if offset, err = src.Index(offset, cmp.Or(map[string]string{tableData: endOfRows}[f.serialization], "<")); err != nil {
				return nil, err
			}
		}
	}
	switch {
	case first != nil:
		return first, first.prepare()
	case s.status.fault.Value == "ERROR":
		return nil, fmt.Errorf("it is a service's report of an error: %.200s", strings.Join(strings.Fields(s.status.fault.Words), " "))
	case src.Choice != "" && names != nil:
		return nil, src.NoSuchTable(names)
	}
	return nil, errors.New("it is XML or a web page, with no VOTable table in it")
}

// endOfRows is the end of </TABLEDATA>, from its rarest letter on.
const endOfRows = "BLEDATA"

func (s *scanner) nextFile(src *table.Source, offset int64) (*file, error) {
	stream, err := src.Stream(offset)
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	h, used, err := s.next(stream)
	if err != nil {
		return nil, err
	}
	s.tables++
	f := &file{header: h, src: src, start: offset + used, status: s.status.fault, latin: s.latin, info: table.Info{Format: strings.TrimSpace("VOTable " + h.serialization)}}
	for _, e := range h.fields {
		c, field, err := parseColumn(e)
		if err != nil {
			return nil, err
		}
		s.describe(&field, e)
		f.columns, f.info.Fields = append(f.columns, c), append(f.info.Fields, field)
	}
	table.NameApart(f.info.Fields)
	return f, nil
}

// prepare checks that the rows can be read, and estimates their number.
func (f *file) prepare() error {
	if err := f.src.CheckStatus(f.status); err != nil || f.serialization == "" {
		return err
	}
	if f.serialization != tableData && (f.serialization == "FITS" || f.stream["href"] != "" || f.stream["encoding"] != "base64") {
		return errors.New("its rows are in FITS or in another file; ask for it as TABLEDATA, BINARY or BINARY2")
	}
	head, size, err := f.src.Head(f.start, 128<<10)
	rows := bytes.Count(head, []byte("TR>")) / 2
	if f.serialization != tableData {
		const usualLength = 12
		rowSize := 1
		for _, c := range f.columns {
			rowSize += c.size * c.count
			if c.varying {
				rowSize += usualLength
			}
		}
		head, rows = head[:min(len(head), 1)], 0
		f.info.Rows = size * 3 / 4 / int64(rowSize)
	}
	f.info.Rows += int64(float64(rows) * float64(size) / float64(max(len(head), 1)))
	f.info.Estimated = true
	if f.serialization != tableData {
		f.chooseCounting()
	}
	return err
}

// chooseCounting finds what the length of an array such as 2x* counts: pairs, as astropy has it, or numbers, as STILTS does.
func (f *file) chooseCounting() {
	inNumbers := slices.Clone(f.columns)
	for i, c := range inNumbers {
		if c.varying && c.as != schema.String {
			inNumbers[i].count = primitives[c.datatype].parts
		}
	}
	if slices.Equal(inNumbers, f.columns) || f.startsWell() {
		return
	}
	inSteps := f.columns
	if f.columns = inNumbers; !f.startsWell() {
		f.columns = inSteps
	}
}

func (f *file) startsWell() bool {
	r, err := f.Read(f.Parts(1)[0], nil)
	if err != nil {
		return false
	}
	defer r.Close()
	for i := 0; i < 2 && err == nil; i++ {
		_, err = r.Next()
	}
	return !errors.Is(err, table.ErrTruncated) && !errors.Is(err, table.ErrLongRow)
}

func (f *file) Info() table.Info { return f.info }

// Parts cuts TABLEDATA up to its first comment or CDATA, past which a <TR> may be no row's start.
func (f *file) Parts(size int64) []table.Part {
	if f.serialization != tableData {
		return []table.Part{{Start: f.start, End: f.src.Size, Bytes: f.src.Size}}
	}
	return f.src.PartsBefore(f.start, size, endOfRows, "![", "!-")
}

func (f *file) ReaderMemory([]int) int64 { return 8 * table.BatchBytes }

func (f *file) Read(part table.Part, columns []int) (table.Reader, error) {
	stream, err := f.src.Stream(part.Start)
	if err != nil {
		return nil, err
	}
	rows := batch{file: f, stream: stream, chosen: columns}
	if f.serialization == "" {
		rows.ended, rows.trailer = true, []byte{}
	}
	if f.serialization == tableData {
		return &xmlReader{batch: rows, offset: part.Start, end: part.End, adrift: part.Start > f.start}, nil
	}
	return newBinaryReader(rows), nil
}
