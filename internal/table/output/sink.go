// Package output encodes a table in pieces on the workers, and commits them in the launcher.
package output

import (
	"slices"

	"github.com/skybeam-project/skybeam/internal/engine"
	"github.com/skybeam-project/skybeam/internal/engine/store"
	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/table/format"
	"github.com/skybeam-project/skybeam/schema"
)

// Sink turns one lane's rows into pieces in the store.
type Sink struct {
	// Rows is where the caller adds rows, at most Room at a time, and then calls Added.
	Rows schema.Batch

	feed         *engine.Feed
	piece        pieceWriter
	batchBytes   int
	written      int64         // rows of the piece so far
	column, page schema.Column // for AddColumns
}

// pieceWriter makes one piece after another.
type pieceWriter interface {
	write(rows schema.Batch) error
	// end returns the piece's name and size.
	end() (name string, bytes int64, err error)
	abort()
}

// BatchRows makes Parquet pages of a useful size that still fit the cache.
const BatchRows = 16 << 10

// NewSink returns a sink that holds about memory bytes. The caller must Close it.
func NewSink(work *engine.Workspace, extension format.Extension, fields []schema.Field, memory int64) *Sink {
	s := &Sink{Rows: schema.NewBatch(fields), feed: work.Feed, batchBytes: int(min(max(memory/16, 64<<10), 4<<20))}
	if extension == Unencoded {
		s.piece = &batchKeeper{work: work, fields: fields}
	} else {
		s.piece = &encoding{store: work.Store, encoder: extension.Writer(work.Provenance).NewEncoder(fields, int(max(memory*3/4, 1<<20)))}
	}
	return s
}

// Room returns how many rows of up to rowSize bytes may be added at once.
func (s *Sink) Room(rowSize int) int { return max(s.batchBytes/rowSize, 1) }

// Added passes the rows on if there are enough.
func (s *Sink) Added() error {
	if s.Rows.Len() < BatchRows && s.Rows.Size() < s.batchBytes {
		return nil
	}
	return s.flush()
}

func (s *Sink) flush() error {
	if s.Rows.Len() == 0 {
		return nil
	}
	s.written += int64(s.Rows.Len())
	defer s.Rows.Reset()
	return s.piece.write(s.Rows)
}

// TakesColumns reports whether AddColumns may be called.
func (s *Sink) TakesColumns() bool {
	e, isEncoded := s.piece.(*encoding)
	if !isEncoded {
		return false
	}
	_, takes := e.encoder.(table.ColumnEncoder)
	return takes
}

// AddColumns adds some rows, in the order given, of a table of so many bytes. It calls load for
// one column at a time, which stays in the processor's cache until it has been encoded.
func (s *Sink) AddColumns(rows []int32, bytes int64, load func(dst *schema.Column, field int) error) error {
	if err := s.flush(); err != nil {
		return err
	}
	s.written += int64(len(rows))
	encoder := s.piece.(*encoding).begun().(table.ColumnEncoder)
	groups := max(int(bytes/table.GroupBytes), len(rows)/table.GroupRows) + 1
	for group := range slices.Chunk(rows, len(rows)/groups+1) {
		err := encoder.WriteColumns(len(group), func(field int, add func(*schema.Column) error) error {
			err := load(&s.column, field)
			s.page.Width = s.column.Width
			for page := range slices.Chunk(group, min(s.Room(schema.Batch{s.column}.MaxRowSize()), BatchRows)) {
				if err != nil {
					break
				}
				s.page.Reset()
				s.page.AppendRows(&s.column, page)
				err = add(&s.page)
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// EndPiece adds the rows since the last piece, if there are any, to a tally.
func (s *Sink) EndPiece(sequence int64, tally *schema.Tally) (err error) {
	if err := s.flush(); err != nil {
		return err
	}
	piece := schema.Piece{Sequence: sequence, Rows: s.written}
	if piece.Rows > 0 {
		if piece.Object, piece.Bytes, err = s.piece.end(); err != nil {
			return err
		}
		tally.Pieces, s.written = append(tally.Pieces, piece), 0
	}
	s.feed.Put(piece)
	return nil
}

// EndGroup ends a Parquet row group.
func (s *Sink) EndGroup() error {
	if err := s.flush(); err != nil || s.written == 0 {
		return err
	}
	return s.piece.(*encoding).encoder.(interface{ EndGroup() error }).EndGroup()
}

// Close discards a piece that was not ended.
func (s *Sink) Close() { s.piece.abort() }

// encoding makes each piece an object in some format.
type encoding struct {
	store   *store.Store
	encoder table.Encoder
	object  *store.Writer // nil between pieces
}

func (e *encoding) write(rows schema.Batch) error { return e.begun().Write(rows) }

func (e *encoding) begun() table.Encoder {
	if e.object == nil {
		e.object = e.store.Create("piece")
		e.encoder.Begin(e.object)
	}
	return e.encoder
}

func (e *encoding) end() (name string, bytes int64, err error) {
	if err := e.encoder.End(); err != nil {
		return "", 0, err
	}
	if err := e.object.Close(); err != nil {
		return "", 0, err
	}
	name, bytes, e.object = e.object.Name, e.object.Size, nil
	return name, bytes, nil
}

func (e *encoding) abort() {
	if e.object != nil {
		e.object.Abort()
	}
}
