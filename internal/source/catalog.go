// Package source turns an input into rows with positions: it finds the files,
// their format and their position columns, cuts them into splits, and scans those.
package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/schema"
	"github.com/skybeam-project/skybeam/schema/option"
)

// Catalog is the plan for reading an input.
type Catalog struct {
	Spec
	Format string
	// Fields is the columns that are read, as the files have them. Chosen lists those that are carried, in their order.
	Fields   []schema.Field
	Chosen   []int
	Position Position
	// Indexed is how a HATS catalogue is read.
	Indexed Indexed

	Splits []Split
	// Rows is an estimate for text. Bytes is the sum over the splits.
	Rows, Bytes  int64
	ReaderMemory int64
	// Burden names the file and the part of it that makes ReaderMemory large, if one does.
	Burden string
	// SpareCores says that there are two workers for each split.
	SpareCores bool
}

// Split is consecutive rows that are read as one task: part of a large file, or several small ones.
type Split struct {
	Parts []Part
	Bytes int64
}

// Part is a range of a file.
type Part struct {
	File
	table.Part
}

const (
	minSplitBytes = 4 << 20
	maxSplitBytes = 128 << 20
	// splitsPerWorker is enough that workers finish at nearly the same time.
	splitsPerWorker = 16
	// headersAtOnce hides the latency of a disk, and remoteHeadersAtOnce that of remote files.
	headersAtOnce, remoteHeadersAtOnce = 8, 32
)

// Open reads the headers of an input's files, and cuts them into splits for a number of workers.
func Open(ctx context.Context, spec Spec, workers int, needs ...Needs) (*Catalog, error) {
	c := &Catalog{Spec: spec}
	c.Units = map[string]string{}
	if spec.Index != nil {
		return c, c.planIndexed(ctx, needs)
	}
	maps.Copy(c.Units, spec.Units)
	headers, splitBytes, err := c.readHeaders(ctx, workers, needs)
	if untyped, ok := errors.AsType[*untypedError](err); ok && !slices.Contains(schema.Names(spec.Typed), untyped.typed.Name) {
		spec.Typed = append(slices.Clip(spec.Typed), untyped.typed)
		return Open(ctx, spec, workers, needs...)
	} else if err != nil {
		return nil, err
	}
	for i, h := range headers {
		if !SameEpoch(h.epoch, headers[0].epoch) && spec.EpochOf == "" {
			spec.EpochOf = c.Fields[c.Position.RA.Field].Name
			return Open(ctx, spec, workers, needs...)
		}
		if err := c.noteUnits(h.units); err != nil {
			return nil, fmt.Errorf("%s: %w", fileOf(c.Files[i]).Name(), err)
		}
		c.add(h, splitBytes)
	}
	c.SpareCores = workers >= 2*len(c.Splits)
	if err := c.checkExtent(ctx); err != nil {
		return nil, err
	}
	return c, nil
}

func (c *Catalog) readHeaders(ctx context.Context, workers int, needs []Needs) (headers []header, splitBytes int64, err error) {
	files := c.Files
	var size int64
	for _, f := range files {
		size += f.Size
	}
	splitBytes = min(max(size/int64(workers*splitsPerWorker), minSplitBytes), maxSplitBytes)

	// The first file decides the columns, which the others must have.
	headers = make([]header, len(files))
	if headers[0], err = c.readHeader(ctx, files[0], splitBytes, func(f *openFile) error { return c.choose(f, needs) }); err != nil {
		return nil, 0, err
	}
	if err := cmp.Or(c.notePositionUnits(), c.noteUnits(headers[0].units)); err != nil {
		return nil, 0, fmt.Errorf("%s: %w", fileOf(files[0]).Name(), err)
	}
	var readers sync.WaitGroup // a few, since a goroutine for each small file spends more on growing its stack
	errs, atOnce := make([]error, len(files)), remoteHeadersAtOnce
	if storage.IsLocal(files[0].Path) {
		atOnce = headersAtOnce
	}
	for reader := range min(atOnce, len(files)-1) {
		readers.Go(func() {
			for i := 1 + reader; i < len(files) && ctx.Err() == nil; i += atOnce {
				headers[i], errs[i] = c.readHeader(ctx, files[i], splitBytes, nil)
			}
		})
	}
	readers.Wait()
	return headers, splitBytes, cmp.Or(cmp.Or(errs...), context.Cause(ctx))
}

// FirstSplit returns the first split that has anything to read, if any has.
func (c *Catalog) FirstSplit() int {
	return max(slices.IndexFunc(c.Splits, func(s Split) bool { return s.Bytes > 0 }), 0)
}

// header is what is kept of one file's header.
type header struct {
	parts        []Part
	rows, memory int64
	burden       string
	nullable     []bool
	units        []string
	epoch        string // of the position
}

func (c *Catalog) readHeader(ctx context.Context, entry storage.Entry, splitBytes int64, first func(*openFile) error) (header, error) {
	f, err := c.open(ctx, fileOf(entry))
	if err != nil {
		return header{}, err
	}
	defer f.Close()
	return c.headerOf(f, splitBytes, first)
}

func (c *Catalog) headerOf(f *openFile, splitBytes int64, first func(*openFile) error) (header, error) {
	info := f.Info()
	if first != nil {
		if err := first(f); err != nil {
			return header{}, fmt.Errorf("%s: %w", f.Name(), err)
		}
	}
	columns, err := f.locate(c.Fields)
	if err != nil {
		return header{}, err
	}
	if first == nil {
		if err := c.checkPosition(f, columns); err != nil {
			return header{}, fmt.Errorf("%s: %w", f.Name(), err)
		}
	}
	if len(c.Columns) == 0 && c.Index == nil && len(info.Fields) > len(c.Fields) {
		extra := slices.IndexFunc(info.Fields, func(f schema.Field) bool { return !slices.Contains(schema.Names(c.Fields), f.Name) })
		return header{}, option.Errorf("%s: it has a column %s, which the first file lacks; choose the common ones with %s",
			f.Name(), info.Fields[extra].Name, option.Columns.Of(c.Number))
	}
	h := header{rows: info.Rows, memory: f.ReaderMemory(columns), epoch: info.Fields[columns[c.Position.RA.Field]].Epoch}
	if h.memory > table.UsualReaderMemory {
		if burden := table.BurdenOf(f.Table, columns); burden != "" {
			h.burden = f.Name() + ": " + burden
		}
	}
	for _, column := range columns {
		h.nullable, h.units = append(h.nullable, info.Fields[column].Nullable), append(h.units, info.Fields[column].Unit)
	}
	for _, part := range f.Parts(splitBytes) {
		h.parts = append(h.parts, Part{f.File, part})
	}
	return h, nil
}

func (c *Catalog) add(h header, splitBytes int64) {
	c.Rows += h.rows
	if h.memory > c.ReaderMemory {
		c.ReaderMemory, c.Burden = h.memory, h.burden
	}
	for i, nullable := range h.nullable {
		c.Fields[i].Nullable = c.Fields[i].Nullable || nullable
	}
	for _, part := range h.parts {
		if len(c.Splits) == 0 || c.Splits[len(c.Splits)-1].Bytes+part.Bytes > splitBytes {
			c.Splits = append(c.Splits, Split{})
		}
		last := &c.Splits[len(c.Splits)-1]
		last.Parts, last.Bytes = append(last.Parts, part), last.Bytes+part.Bytes
		c.Bytes += part.Bytes
	}
}

// choose decides which columns are read.
func (c *Catalog) choose(f *openFile, needs []Needs) (err error) {
	all := f.Info().Fields
	if c.Position, err = c.choosePosition(f); err != nil {
		return err
	}
	c.Position.Table, c.Position.OtherTables = f.Info().Table, c.otherTables(f)
	c.Position.IndexedFrame, c.Position.IndexedEquinoxes = c.indexedFrom(all)
	read := map[int]int{}
	include := func(column int) int {
		if _, ok := read[column]; !ok {
			read[column], c.Fields = len(c.Fields), append(c.Fields, all[column])
		}
		return read[column]
	}
	c.Format = c.formatOf(f)
	c.Position.renumber(include)
	if frame := c.givenFrame(); isConverted(frame) { // so that an output says what the options did
		c.Fields[c.Position.RA.Field].Frame, c.Fields[c.Position.Dec.Field].Frame = frame.Declaration(), frame.Declaration()
	}
	if len(c.Columns) == 0 || (slices.Equal(c.Columns, []string{"all"}) && !slices.Contains(schema.Names(all), "all")) {
		for column := range all {
			if !c.hides(all[column].Name) {
				c.Chosen = append(c.Chosen, include(column))
			}
		}
		c.Columns = nil
	}
	for _, name := range c.Columns {
		if name == NoColumn {
			continue
		}
		column, err := Find(all, name, option.Columns.Of(c.Number))
		if err != nil {
			return err
		}
		if !slices.Contains(c.Chosen, include(column)) {
			c.Chosen = append(c.Chosen, include(column))
		}
	}
	return c.includeNeeds(all, include, needs)
}
