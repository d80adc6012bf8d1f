package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/table/textvalue"
	"github.com/skybeam-project/skybeam/internal/table/where"
	"github.com/skybeam-project/skybeam/schema"
)

// Scanner reads splits a batch at a time: the positions first, and the rest of a row only if it is taken.
type Scanner struct {
	// Points is the batch's positions in degrees, with a NaN in those that are
	// missing or that the catalogue's expression leaves out.
	Points healpix.Points
	// Rows is the rows that the expression keeps. Missing of them have no position.
	Rows    []int32
	Missing int
	// First is the number of the batch's first row.
	First schema.RowNumber
	// Part is the place in its split of the part that the batch is from.
	Part int
	// Kinds is what the Text columns have held so far, for each packed field.
	Kinds []textvalue.Kinds
	// Totals is the rows so far that were not read because they sum up a table.
	Totals int64
	// Wanted, if set, lets a catalogue that is Placed skip the row groups whose span it is false of.
	Wanted func(healpix.Span) bool
	// Unnumbered spares reading an index's row numbers. Those that rows are given then mean nothing.
	Unnumbered bool
	// LongBatch is that of each table.Part.
	LongBatch int64
	// OnlyCached makes a look-up fail with budget.ErrShort rather than read a row group that is too large to cache.
	OnlyCached bool

	faults
	converter converter

	catalog *Catalog
	packed  Packed
	filter  *where.Filter
	kept    []int32
	inside  []int32
	file    *openFile
	columns []int // the places in it of the catalogue's fields
	reader  table.Reader
	// fields is the catalogue's as they are read; whole has those that were read for all the batch's rows.
	fields  []schema.Field
	whole   schema.Batch
	isWhole []bool
	buffers [2][]float64

	// within is the sky that is read of an index, and looksUp says that LookUp has narrowed it.
	within  healpix.Coverage
	looksUp bool
	cone    *healpix.Cone
	spans   []healpix.Span

	// These are for a catalogue that IsCached. inModel has the place in its cache of each field.
	inModel     []int
	rowSize     int64
	gathered    gathered
	cacheLoader *Scanner
}

// NewScanner returns a scanner, which the caller must Close.
func (c *Catalog) NewScanner() *Scanner {
	s := &Scanner{catalog: c, packed: c.Packed(), fields: slices.Clone(c.Fields), isWhole: make([]bool, len(c.Fields))}
	s.Kinds = make([]textvalue.Kinds, len(s.packed.Fields))
	for _, coordinate := range c.coordinates() {
		s.fields[coordinate.Field].Type = coordinate.As
	}
	s.converter.position = &c.Position
	s.whole = schema.NewBatch(s.fields)
	s.filter, _ = c.compileWhere(s.fields) // Open has checked it
	s.within = c.Indexed.Cover
	if c.IsCached() {
		s.rowSize = max(c.RowSize(), 8*int64(len(c.Fields)))
		for i := range c.Fields {
			s.inModel = append(s.inModel, c.cache.model.places[c.Fields[i].Name])
		}
	}
	return s
}

// Column returns one of the catalogue's Fields for all the batch's rows, with the field as it is read.
// It may be called only before Take.
func (s *Scanner) Column(field int) (*schema.Column, *schema.Field, error) {
	if !s.isWhole[field] {
		s.field = field
		s.whole[field].Reset()
		if err := s.reader.Append(&s.whole[field], field, s.fields[field].Type, nil); err != nil {
			return nil, nil, s.Explain(err, field)
		}
		s.isWhole[field] = true
	}
	return &s.whole[field], &s.fields[field], nil
}

// Scan calls visit for each batch of a split.
func (s *Scanner) Scan(ctx context.Context, split int, visit func() error) error {
	if s.catalog.Index != nil {
		return s.scanSplitLeaf(ctx, split, visit)
	}
	s.First = schema.FirstRowNumber(split)
	for i, part := range s.catalog.Splits[split].Parts {
		s.Part = i
		if err := s.scanPart(ctx, part, visit); err != nil {
			return err
		}
	}
	return nil
}

func (s *Scanner) scanPart(ctx context.Context, part Part, visit func() error) (err error) {
	if err := s.turnTo(ctx, part.File); err != nil {
		return err
	}
	if s.columns, err = s.file.locate(s.catalog.Fields); err != nil {
		return err
	}
	if s.file.src != nil {
		s.file.src.Excuse = s.excuse
	}
	part.LongBatch, part.SpareCore = s.LongBatch, s.catalog.SpareCores
	if s.reader, err = s.file.Read(part.Part, s.columns); err != nil {
		return s.Explain(err, 0)
	}
	defer s.reader.Close()
	for ctx.Err() == nil {
		s.step = cuttingRows
		rows, err := s.reader.Next()
		if err == io.EOF { //nolint:errorlint // a wrapped one is a lost connection
			s.addKinds()
			if text, ok := s.file.plain.(interface{ TakeTotals() int64 }); ok {
				s.Totals += text.TakeTotals()
			}
			return nil
		} else if err != nil {
			return s.Explain(err, 0)
		}
		clear(s.isWhole)
		if err := s.visitBatch(rows, visit); err != nil {
			return err
		}
		s.First += schema.RowNumber(rows)
	}
	return context.Cause(ctx)
}

func (s *Scanner) visitBatch(rows int, visit func() error) error {
	s.step = usingValues
	if err := s.readRows(rows); err != nil {
		return err
	}
	if err := s.readPoints(); err != nil {
		return err
	}
	return visit()
}

func (s *Scanner) turnTo(ctx context.Context, file File) (err error) {
	if s.file == nil || s.file.File != file {
		s.Close()
		s.file, err = s.catalog.open(ctx, file)
	}
	return err
}

// readRows sets Rows.
func (s *Scanner) readRows(n int) (err error) {
	s.Rows = table.AllRows(nil, n)
	if s.filter == nil {
		return nil
	}
	for _, field := range s.filter.Columns {
		if _, _, err := s.Column(field); err != nil {
			return err
		}
	}
	s.kept, err = s.filter.Select(s.kept[:0], n, func(field int) *schema.Column { return &s.whole[field] })
	if in, ok := errors.AsType[*where.ValueError](err); ok {
		return s.Explain(&table.ValueError{Row: in.Row, Err: in.Err}, in.Field)
	}
	s.Rows = s.kept
	return err
}

// readPoints sets Points and Missing. A row that is left out may have an impossible position.
func (s *Scanner) readPoints() (err error) {
	var degrees [2][]float64
	s.step = readingPosition
	for axis, c := range s.catalog.coordinates() {
		if degrees[axis], err = c.degrees(s, &s.buffers[axis]); err != nil {
			return s.explainPosition(err)
		}
	}
	s.step = usingValues
	s.Points, s.Missing = healpix.Points{RA: degrees[0], Dec: degrees[1]}, 0
	ra, dec := degrees[0], degrees[1]
	doubtful := s.Rows
	if arePlain(s.Points) {
		doubtful = nil
	}
	for _, row := range doubtful {
		if !(math.Abs(ra[row]-(minRA+maxRA)/2) <= (maxRA-minRA)/2 && math.Abs(dec[row]) <= 90) {
			if err := s.checkPoint(int(row)); err != nil {
				return err
			}
			s.Missing++
		}
	}
	s.dropBadRows()
	s.Keep(s.Rows)
	if err := s.converter.toICRS(s, s.Points); err != nil {
		return s.explainPosition(err)
	}
	if inside := s.inRegion(); len(inside) < len(s.Rows) {
		s.Keep(inside)
	}
	return nil
}

// arePlain reports whether every RA is from 0 to 360, and every Dec possible. Floats of one sign have the order of their bits.
func arePlain(p healpix.Points) bool {
	const sign = 1 << 63
	mostRA, mostDec := math.Float64bits(360), math.Float64bits(90)
	var over uint64
	decs := schema.Cast[uint64](p.Dec)[:len(p.RA)]
	for i, ra := range schema.Cast[uint64](p.RA)[:len(decs)] {
		over |= ra | (mostRA - ra) | (mostDec - decs[i]&^sign)
	}
	return over < sign
}

// explainPosition is Explain for an error that knows its field. Column has explained any other.
func (s *Scanner) explainPosition(err error) error {
	if in, ok := errors.AsType[*fieldError](err); ok {
		return s.Explain(&in.ValueError, in.field)
	}
	return err
}

// FieldNamed returns the place of a column in the catalogue's Fields, if it is read.
func (s *Scanner) FieldNamed(name string) (field int, found bool) {
	field = slices.IndexFunc(s.fields, func(f schema.Field) bool { return f.Name == name })
	return field, field >= 0
}

// UnitOf returns the unit that the batch's own file gives one of the catalogue's Fields. An index has one for all its files.
func (s *Scanner) UnitOf(field int) string {
	if s.catalog.Index != nil {
		return s.catalog.Fields[field].Unit
	}
	return s.file.Info().Fields[s.columns[field]].Unit
}

// Keep leaves out all but the given rows, which ascend, by taking away the others' positions.
func (s *Scanner) Keep(rows []int32) {
	s.Rows = rows
	if len(rows) == s.Points.Len() {
		return
	}
	s.Missing = 0
	for row := range s.Points.Len() {
		if len(rows) == 0 || int(rows[0]) != row {
			s.Points.RA[row] = math.NaN()
		} else {
			rows = rows[1:]
			if s.Points.At(row).IsNaN() {
				s.Missing++
			}
		}
	}
}

// Take adds the given rows of the batch, which ascend, to a batch of the Packed fields.
// It must be called once for each batch if Kinds are to be whole.
func (s *Scanner) Take(dst schema.Batch, rows []int32) error {
	if rows == nil {
		rows = []int32{}
	}
	s.step = carryingValues
	chosen := rows
	if len(rows) == s.Points.Len() {
		chosen = nil
	}
	for axis, degrees := range [][]float64{s.Points.RA, s.Points.Dec} {
		src := &schema.Column{Width: 8, Data: schema.Cast[byte](degrees)}
		if c := s.catalog.coordinates()[axis]; c.inDegrees() {
			src.Nulls = s.whole[c.Field].Nulls
		}
		dst[axis].AppendRows(src, rows)
	}
	if in := &s.catalog.Indexed; in.Numbered && !s.Unnumbered {
		if err := s.takeField(&dst[NumberColumn], in.Numbers, rows, chosen); err != nil {
			return err
		}
	} else {
		for i, number := 0, schema.Extend[uint64](&dst[NumberColumn], len(rows)); i < len(rows); i++ {
			number[i] = s.First + uint64(s.placeOf(int(rows[i])))
		}
	}
	for i, source := range s.packed.sources {
		if err := s.takeField(&dst[NumberColumn+1+i], source, rows, chosen); err != nil {
			return err
		}
	}
	return nil
}

func (s *Scanner) takeField(dst *schema.Column, field int, rows, chosen []int32) error {
	if s.isWhole[field] {
		dst.AppendRows(&s.whole[field], rows)
	} else if err := s.reader.Append(dst, field, s.fields[field].Type, chosen); err != nil {
		return s.Explain(err, field)
	}
	return nil
}

func (s *Scanner) addKinds() {
	for i, source := range s.packed.sources {
		s.Kinds[NumberColumn+1+i] |= table.KindsOf(s.reader, source)
	}
}

// Explain says where an error is: in which file and, for a fault in a value of the field, on which row.
func (s *Scanner) Explain(err error, field int) error {
	file, where := s.gathered.file, func(row int) string { return fmt.Sprint("row ", s.placeOf(row)+1) }
	if len(s.gathered.places) == 0 {
		file, where = s.file.File, func(row int) string { return s.reader.Where(row) }
	}
	if in, ok := errors.AsType[*table.ValueError](err); ok && field == wholeRow {
		return fmt.Errorf("%s, %s: %w", file.Name(), where(in.Row), in.Err)
	} else if ok {
		return fmt.Errorf("%s, %s: %s %w", file.Name(), where(in.Row), s.catalog.Fields[field].Name, in.Err)
	}
	return fmt.Errorf("%s: %w", file.Name(), err)
}

// Close releases the file that was read last.
func (s *Scanner) Close() {
	if s.file != nil {
		_ = s.file.Close() // it was only read
		s.file = nil
	}
	if s.cacheLoader != nil {
		s.cacheLoader.Close()
	}
}

// inRegion returns those of Rows that are in the catalogue's region, and in any cone.
func (s *Scanner) inRegion() []int32 {
	region, cone := s.catalog.Region, healpix.Region{Cone: s.cone}
	if region.IsSky() && cone.IsSky() {
		return s.Rows
	}
	rows := s.Rows
	const manyRows = 256
	if bound := cmp.Or(s.cone, region.Cone); bound != nil && len(rows) >= manyRows {
		s.inside = bound.AppendNear(s.inside[:0], s.Points, rows)
		rows = s.inside
	}
	s.inside = s.inside[:0]
	for _, row := range rows {
		if p := s.Points.At(int(row)); cone.Contains(p) && region.Contains(p) {
			s.inside = append(s.inside, row)
		}
	}
	return s.inside
}
