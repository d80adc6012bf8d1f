package votable

import (
	"errors"
	"slices"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/table/format/markup"
)

// batch is what the readers share: a window on the rows, and the places in it of a batch's values.
type batch struct {
	*file
	stream *table.Stream
	chosen []int

	data         []byte
	at           int // the first byte not yet parsed
	values       []span
	rows         int
	final, ended bool // data ends the stream; the rows have ended
	// trailer is what has been read of the markup after the table's last row. It is nil until that is reached.
	trailer []byte
}

type span struct{ start, end uint32 }

var errIncomplete = markup.ErrIncomplete

// next fills the batch, given how to parse a row and how to read more.
func (b *batch) next(parseRow func() error, fill func(p []byte) (n int, end bool, err error)) (int, error) {
	for b.values, b.rows = b.values[:0], 0; b.rows < table.BatchRows && !b.ended; {
		err := parseRow()
		b.values = b.values[:b.rows*len(b.columns)]
		switch {
		case err == nil:
			continue
		case !errors.Is(err, errIncomplete):
			return 0, err
		case b.rows > 0:
			return b.rows, nil
		case b.final:
			return 0, table.ErrTruncated
		case len(b.data)-b.at > table.MaxRowSize:
			return 0, table.ErrLongRow
		}
		const chunkSize = 256 << 10
		kept := copy(b.data, b.data[b.at:])
		more := max(kept, chunkSize)
		b.data, b.at = slices.Grow(b.data[:kept], more), 0
		n, end, err := fill(b.data[kept : kept+more])
		b.data, b.final = b.data[:kept+n], end
		if err != nil {
			return 0, err
		}
	}
	if b.rows == 0 {
		return 0, b.finish()
	}
	return b.rows, nil
}

// finish returns io.EOF if all is well. A service that streams its rows can say only after them that some are missing.
func (b *batch) finish() error {
	if b.trailer != nil && !b.status.IsFault() {
		if err := b.src.CheckStatus(statusAfter(b.trailer, b.stream)); err != nil {
			return err
		}
	}
	return b.stream.Drain()
}

func (b *batch) value(row int32, column int) []byte {
	s := b.values[int(row)*len(b.columns)+column]
	return b.data[s.start:s.end]
}

func (b *batch) Close() error { return b.stream.Close() }
