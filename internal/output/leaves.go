package output

import (
	"io"

	"github.com/skybeam-project/skybeam/internal/publish"
	"github.com/skybeam-project/skybeam/internal/staging"
	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/schema"
)

// EndGroup ends a Parquet row group.
func (s *Sink) EndGroup() error {
	if err := s.encode(); err != nil || s.object == nil {
		return err
	}
	return s.encoder.(interface{ EndGroup() error }).EndGroup()
}

// ShardOf returns a piece as a file to publish.
func ShardOf(area *staging.Area, p schema.Piece, name string) publish.Shard {
	return publish.Shard{
		Shard: schema.Shard{Name: name, Rows: p.Rows, Bytes: p.Bytes}, Staged: area.Path(p.Object),
		Write: func(w io.Writer) error { return copier(area, p)(w, 0, p.Bytes) },
	}
}

// Readable returns a piece whose bytes can be read.
func Readable(area *staging.Area, p schema.Piece) table.Piece {
	return table.Piece{Rows: p.Rows, Size: p.Bytes, CopyTo: copier(area, p)}
}
