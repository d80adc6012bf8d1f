package source

import (
	"errors"
	"io"
	"math"
	"slices"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/table/textvalue"
	"github.com/skybeam-project/skybeam/schema"
)

// peek looks at a batch of a file before the job reads it, and decodes only what it is asked for.
// A fault gives no evidence, and is left for the scan, which says where it is.
type peek struct {
	file    *openFile
	fields  []schema.Field
	part    table.Part
	columns []int // that it may be asked for

	reader  table.Reader
	rows    int
	err     error
	started bool
	read    map[int]*schema.Column
}

// peekRows is how many rows of a batch are weighed.
const peekRows = 200

func (f *openFile) peek(part table.Part, columns []int) *peek {
	columns = slices.Compact(slices.Sorted(slices.Values(columns)))
	return &peek{file: f, fields: f.Info().Fields, part: part, columns: columns, read: map[int]*schema.Column{}}
}

// next moves to the next batch, and reports whether there is one.
func (p *peek) next() bool {
	if !p.started {
		p.started = true
		p.err = p.start()
	}
	if p.err == nil {
		p.rows, p.err = p.reader.Next()
	}
	clear(p.read)
	return p.err == nil
}

// start opens the reader, unless that would take memory which no budget has yet allowed.
func (p *peek) start() error {
	const most = 2 * table.UsualReaderMemory
	if _, ok := p.file.plain.(table.Unstreamed); ok && p.file.ReaderMemory(p.columns) > most {
		return errNoEvidence
	}
	reader, err := p.file.Read(p.part, p.columns)
	if err == nil {
		p.reader = reader
	}
	return err
}

func (p *peek) close() {
	if p.reader != nil {
		_ = p.reader.Close() // it was only read
	}
}

var errNoEvidence = errors.New("the column cannot be read")

// whole returns a field's values in all the batch's rows.
func (p *peek) whole(field int) (*schema.Column, error) {
	if !p.started {
		p.next()
	}
	column, done := p.read[field]
	if !done {
		column = new(schema.NewColumn(&p.fields[field]))
		err := p.err
		if err == nil {
			err = p.reader.Append(column, slices.Index(p.columns, field), p.fields[field].Type, nil)
		}
		if err != nil && !errors.Is(p.err, io.EOF) {
			column = nil
		}
		p.read[field] = column
	}
	if column == nil {
		return nil, errNoEvidence
	}
	return column, nil
}

// Column returns a field's values in up to peekRows rows from all along the batch.
func (p *peek) Column(field int) (*schema.Column, *schema.Field, error) {
	whole, err := p.whole(field)
	if err != nil {
		return nil, nil, err
	}
	rows := make([]int32, min(whole.Len(), peekRows))
	for i := range rows {
		// An odd offset keeps the rows out of step with a pattern in the file.
		rows[i] = int32((i*whole.Len() + i*7919%max(whole.Len()-len(rows), 1)) / len(rows))
	}
	some := schema.NewColumn(&p.fields[field])
	some.AppendRows(whole, rows)
	return &some, &p.fields[field], nil
}

// spoil lets a peek see past the rows that the job will skip.
func (p *peek) spoil(_, _ int, err error) error {
	if p.file.skipsBadRows {
		return nil
	}
	return err
}

// wholeBatch is a peek at all the rows of its batch.
type wholeBatch struct{ *peek }

func (w wholeBatch) Column(field int) (*schema.Column, *schema.Field, error) {
	column, err := w.whole(field)
	return column, &w.fields[field], err
}

// texts returns what Column does, as text.
func (p *peek) texts(field int) (texts [][]byte) {
	column, f, err := p.Column(field)
	if err != nil {
		return nil
	}
	for _, text := range textsOf(column, f) {
		texts = append(texts, slices.Clone(text))
	}
	return texts
}

// degrees returns a coordinate in the rows of Column, or nil if one cannot be read.
func (p *peek) degrees(c Coordinate) []float64 {
	c.As = p.fields[c.Field].Type
	values, _ := c.degrees(p, new([]float64))
	return values
}

// points returns the positions, as they are written, in the rows of Column, or none if one cannot be read.
func (p *peek) points(position *Position) healpix.Points {
	points := healpix.Points{RA: p.degrees(position.RA), Dec: p.degrees(position.Dec)}
	if len(points.RA) != len(points.Dec) {
		return healpix.Points{}
	}
	for row := range points.Len() {
		if position.standsForNone(points.At(row)) {
			points.RA[row] = math.NaN()
		}
	}
	return points
}

// inferPacking notes whether the position is written as hhmmss and ddmmss. No angle in degrees has six digits before its point.
func (p *peek) inferPacking(position *Position) {
	for _, c := range []Coordinate{position.RA, position.Dec} {
		isText := c.As == schema.String || c.As == schema.Text
		if !isText || c.Packed || c.Shared || c.isSplit() || c.Unit == healpix.Radian {
			return
		}
		texts := slices.DeleteFunc(p.texts(c.Field), func(text []byte) bool {
			value, _ := textvalue.ParseFloat(text)
			return textvalue.IsNull(text) || isPlaceholder(value)
		})
		if !isMostly(texts, textvalue.IsPacked) {
			return
		}
	}
	for _, c := range []*Coordinate{&position.RA, &position.Dec} {
		c.Packed, c.Padded, c.Sexagesimal, c.Assumed = true, true, true, false
		c.As = schema.String // so that an output keeps the leading zeros
	}
}

// inferNotation notes whether text is sexagesimal. Text that starts as numbers is read straight into them, so that each is parsed once.
func (p *peek) inferNotation(c *Coordinate) {
	if c.As != schema.Text && c.As != schema.String || c.isSplit() || c.Packed {
		return
	}
	texts, err := p.whole(c.Field)
	if err != nil {
		return
	}
	numbers := texts.Len() == 0
	for row := range texts.Len() {
		text := texts.Value(row)
		if c.Shared {
			text, _ = c.half(text)
		}
		if _, ok := textvalue.ParseFloat(text); ok && (!c.Shared || !textvalue.IsPacked(text)) {
			numbers = true
		} else if _, isAngle := textvalue.ParseSexagesimal(text); ok || isAngle {
			c.Sexagesimal, c.Assumed = true, false
			return
		}
	}
	if c.As == schema.Text && numbers && !c.Shared {
		c.As = schema.Float64
	}
}

// spread returns up to n of some items, from all along them, last first.
func spread[T any](items []T, n int) (some []T) {
	for i := len(items) - 1; i >= 0; i -= len(items)/n + 1 {
		some = append(some, items[i])
	}
	return some
}

// peekAlong visits some batches from all along a file, until visit returns false.
func (f *openFile) peekAlong(columns []int, batches int, visit func(*peek) bool) {
	const places = 8
	parts := spread(f.Parts(max(f.Size/places, 1<<20)), min(places, batches))
	for _, part := range parts {
		p, more := f.peek(part, columns), true
		for n := 0; more && n < batches/len(parts) && p.next(); n++ {
			more = visit(p)
		}
		p.close()
		if !more {
			return
		}
	}
}
