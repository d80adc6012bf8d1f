package catalog

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/cell"
	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/schema"
)

// Scanner reads splits a batch at a time: the positions first, and the rest of a row only if it is taken.
type Scanner struct {
	// Points is the batch's positions in degrees. Missing of them have a NaN.
	Points  healpix.Points
	Missing int
	// First is the number of the batch's first row.
	First schema.RowNumber
	// Findings is what the Text columns have held so far, for each packed field.
	Findings []cell.Findings

	catalog *Catalog
	packed  Packed
	file    *openFile
	reader  table.Reader
	raw     [2]schema.Column // the position columns as they are read
	buffers [2][]float64
}

// NewScanner returns a scanner, which the caller must Close.
func (c *Catalog) NewScanner() *Scanner {
	s := &Scanner{catalog: c, packed: c.Packed()}
	s.Findings = make([]cell.Findings, len(s.packed.Fields))
	for axis, coordinate := range c.coordinates() {
		field := c.Fields[coordinate.Field]
		field.Type = coordinate.As
		s.raw[axis] = schema.NewColumn(&field)
	}
	return s
}

// Scan calls visit for each batch of a split.
func (s *Scanner) Scan(ctx context.Context, split int, visit func() error) error {
	s.First = schema.FirstRowNumber(split)
	for _, part := range s.catalog.Splits[split].Parts {
		if err := s.scanPart(ctx, part, visit); err != nil {
			return err
		}
	}
	return nil
}

func (s *Scanner) scanPart(ctx context.Context, part Part, visit func() error) (err error) {
	if s.file == nil || s.file.File != part.File {
		s.Close()
		if s.file, err = s.catalog.open(ctx, part.File); err != nil {
			return err
		}
	}
	columns, err := s.file.locate(s.catalog.Fields)
	if err != nil {
		return err
	}
	if s.reader, err = s.file.Read(part.Part, columns); err != nil {
		return s.explain(err, 0)
	}
	defer s.reader.Close()
	for ctx.Err() == nil {
		rows, err := s.reader.Next()
		if err == io.EOF { //nolint:errorlint // a wrapped one is a lost connection
			s.noteFindings()
			return nil
		} else if err != nil {
			return s.explain(err, 0)
		}
		if err := s.readPoints(); err != nil {
			return err
		}
		if err := visit(); err != nil {
			return err
		}
		s.First += schema.RowNumber(rows)
	}
	return context.Cause(ctx)
}

func (s *Scanner) readPoints() (err error) {
	var degrees [2][]float64
	for axis, c := range s.catalog.coordinates() {
		s.raw[axis].Reset()
		if err = s.reader.Append(&s.raw[axis], c.Field, c.As, nil); err == nil {
			degrees[axis], err = c.degrees(&s.catalog.Fields[c.Field], &s.raw[axis], &s.buffers[axis])
		}
		if err != nil {
			return s.explain(err, c.Field)
		}
	}
	s.Points, s.Missing = healpix.Points{RA: degrees[0], Dec: degrees[1]}, 0
	dec := degrees[1][:len(degrees[0])]
	for row, ra := range degrees[0] {
		if !(math.Abs(ra-(minRA+maxRA)/2) <= (maxRA-minRA)/2 && math.Abs(dec[row]) <= 90) {
			if err := s.checkPoint(row); err != nil {
				return err
			}
			s.Missing++
		}
	}
	return nil
}

// RA may be a turn off, as in -180..180. Further out it is a mark such as -999, not an angle.
const (
	minRA = -360
	maxRA = 720
)

// checkPoint returns nil for a missing position, and an error for an impossible one.
func (s *Scanner) checkPoint(row int) error {
	c, p := s.catalog, s.Points.At(row)
	ra, dec := c.Position.RA.Field, c.Position.Dec.Field
	switch {
	case math.Abs(p.Dec) > 90:
		err := fmt.Errorf("is %.10g, outside -90..90", p.Dec)
		if math.Abs(p.RA) <= 90 && p.Dec <= 360 && p.Dec >= -180 {
			err = fmt.Errorf("%w; if %s and %s are swapped, pass --ra%d %[3]s --dec%[4]d %[2]s", err, c.Fields[ra].Name, c.Fields[dec].Name, c.Number)
		}
		return s.explain(&table.CellError{Row: row, Err: err}, dec)
	case !math.IsNaN(p.RA) && (p.RA < minRA || p.RA > maxRA || !math.IsNaN(p.Dec)):
		return s.explain(&table.CellError{Row: row, Err: fmt.Errorf("is %.10g, outside %d..%d", p.RA, minRA, maxRA)}, ra)
	}
	return nil
}

// Take adds the given rows of the batch, which ascend, to a batch of the Packed fields.
// It must be called once for each batch if Findings are to be whole.
func (s *Scanner) Take(dst schema.Batch, rows []int32) error {
	if rows == nil {
		rows = []int32{}
	}
	chosen := rows
	if len(rows) == s.Points.Len() {
		chosen = nil
	}
	for axis, c := range s.catalog.coordinates() {
		src := &s.raw[axis]
		if !c.inDegrees() {
			src = &schema.Column{Width: 8, Data: schema.Cast[byte](s.buffers[axis])}
		}
		dst[axis].AppendRows(src, rows)
	}
	for i, number := 0, schema.Extend[uint64](&dst[NumberColumn], len(rows)); i < len(rows); i++ {
		number[i] = s.First + uint64(rows[i])
	}
	for i, source := range s.packed.sources {
		switch column, field := &dst[NumberColumn+1+i], &s.packed.Fields[NumberColumn+1+i]; source {
		case s.catalog.Position.RA.Field:
			column.AppendRows(&s.raw[0], rows)
		case s.catalog.Position.Dec.Field:
			column.AppendRows(&s.raw[1], rows)
		default:
			if err := s.reader.Append(column, source, field.Type, chosen); err != nil {
				return s.explain(err, source)
			}
		}
	}
	return nil
}

func (s *Scanner) noteFindings() {
	if text, ok := s.reader.(interface{ Findings(int) cell.Findings }); ok {
		for i, source := range s.packed.sources {
			s.Findings[NumberColumn+1+i] |= text.Findings(source)
		}
	}
}

// explain says where an error is: in which file and, for a fault in a cell of the field, on which row.
func (s *Scanner) explain(err error, field int) error {
	if in, ok := errors.AsType[*table.CellError](err); ok {
		return fmt.Errorf("%s, %s: %s %w", s.file.Path, s.reader.Where(in.Row), s.catalog.Fields[field].Name, in.Err)
	}
	return fmt.Errorf("%s: %w", s.file.Path, err)
}

// Close releases the file that was read last.
func (s *Scanner) Close() {
	if s.file != nil {
		_ = s.file.Close() // it was only read
		s.file = nil
	}
}
