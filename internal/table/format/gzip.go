package format

import (
	"io"
	"iter"
	"slices"

	"github.com/klauspost/compress/gzip"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/schema"
)

// gzipped compresses a format that is a header and then its pieces as they
// are. Each is a gzip member of its own, so the workers do the compressing.
type gzipped struct{ table.Writer }

func (g gzipped) NewEncoder(fields []schema.Field, memory int) table.Encoder {
	return &gzipEncoder{g.Writer.NewEncoder(fields, memory), gzip.NewWriter(nil)}
}

func (g gzipped) Join(w io.Writer, fields []schema.Field, pieces []table.Piece) error {
	return g.JoinEach(w, fields, slices.Values(pieces))
}

func (g gzipped) JoinEach(w io.Writer, fields []schema.Field, pieces iter.Seq[table.Piece]) error {
	header := gzip.NewWriter(w)
	if err := g.Writer.Join(header, fields, nil); err != nil {
		return err
	}
	if err := header.Close(); err != nil {
		return err
	}
	return table.Concatenate(w, nil, pieces, "")
}

type gzipEncoder struct {
	table.Encoder
	packer *gzip.Writer
}

func (e *gzipEncoder) Begin(w io.Writer) {
	e.packer.Reset(w)
	e.Encoder.Begin(e.packer)
}

func (e *gzipEncoder) End() error {
	if err := e.Encoder.End(); err != nil {
		return err
	}
	return e.packer.Close()
}
