// Package output encodes a table in staged pieces on the workers, and commits them in the launcher.
package output

import (
	"github.com/skybeam-project/skybeam/internal/engine/staging"
	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/table/format"
	"github.com/skybeam-project/skybeam/schema"
)

// Sink encodes one lane's rows into staged pieces.
type Sink struct {
	// Rows is where the caller adds rows, at most Room at a time, and then calls Added.
	Rows schema.Batch

	area       *staging.Area
	encoder    table.Encoder
	batchBytes int
	object     *staging.Writer // nil between pieces
	written    int64
}

// batchRows makes Parquet pages of a useful size that still fit the cache.
const batchRows = 16 << 10

// NewSink returns a sink that holds about memory bytes. The caller must Close it.
func NewSink(area *staging.Area, extension format.Extension, fields []schema.Field, memory int64) *Sink {
	return &Sink{
		Rows: schema.NewBatch(fields), area: area, batchBytes: int(min(max(memory/16, 64<<10), 4<<20)),
		encoder: extension.Writer(area.Provenance).NewEncoder(fields, int(max(memory*3/4, 1<<20))),
	}
}

// Room returns how many rows of up to rowSize bytes may be added at once.
func (s *Sink) Room(rowSize int) int { return max(s.batchBytes/rowSize, 1) }

// Added encodes the rows if there are enough.
func (s *Sink) Added() error {
	if s.Rows.Len() < batchRows && s.Rows.Size() < s.batchBytes {
		return nil
	}
	return s.encode()
}

func (s *Sink) encode() error {
	if s.Rows.Len() == 0 {
		return nil
	}
	if s.object == nil {
		s.object, s.written = s.area.Create("piece"), 0
		s.encoder.Begin(s.object)
	}
	s.written += int64(s.Rows.Len())
	defer s.Rows.Reset()
	return s.encoder.Write(s.Rows)
}

// EndPiece adds the rows since the last piece, if there are any, to a report.
func (s *Sink) EndPiece(sequence int64, report *schema.Tally) error {
	if err := s.encode(); err != nil || s.object == nil {
		return err
	}
	if err := s.encoder.End(); err != nil {
		return err
	}
	if err := s.object.Close(); err != nil {
		return err
	}
	report.Pieces = append(report.Pieces, schema.Piece{Object: s.object.Name, Sequence: sequence, Rows: s.written, Bytes: s.object.Size})
	s.object = nil
	return nil
}

// Close discards a piece that was not ended.
func (s *Sink) Close() {
	if s.object != nil {
		s.object.Abort()
	}
}

// EndGroup ends a Parquet row group.
func (s *Sink) EndGroup() error {
	if err := s.encode(); err != nil || s.object == nil {
		return err
	}
	return s.encoder.(interface{ EndGroup() error }).EndGroup()
}
