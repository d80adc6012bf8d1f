package text

import (
	"slices"
	"sync"

	"github.com/skybeam-project/skybeam/internal/table"
)

// chunkSize is how much text is read at once: little enough to stay in the cache until it is parsed.
const chunkSize = 256 << 10

// buffer is a window on a stream, with the memory for parsing it.
type buffer struct {
	data   []byte
	final  bool // data ends the stream
	marks  []uint32
	values []span
}

var buffers = sync.Pool{New: func() any { return new(buffer) }}

func newBuffer() *buffer { return buffers.Get().(*buffer) }

func (b *buffer) release() {
	b.data, b.final = b.data[:0], false
	buffers.Put(b)
}

// fill reads until data has size bytes or the stream ends.
func (b *buffer) fill(stream *table.Stream, size int) error {
	have := len(b.data)
	b.data = slices.Grow(b.data, size-have+markBlock)
	n, end, err := stream.Fill(b.data[have:size])
	b.data, b.final = b.data[:have+n], end
	return err
}

// drop forgets the first n bytes.
func (b *buffer) drop(n int) { b.data = b.data[:copy(b.data, b.data[n:])] }
