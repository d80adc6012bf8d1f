package table

import (
	"io"

	"github.com/skybeam-project/skybeam/internal/engine"
)

// RunAhead leaves the unpacking or converting to a goroutine of its own, for a reader that has a core to spare.
// Share may not be called after it.
func (s *Stream) RunAhead() {
	const chunks, chunkSize = 4, 256 << 10
	if s.plain != nil {
		return
	}
	a := &ahead{source: s.ReadCloser, filled: make(chan []byte, chunks), free: make(chan []byte, chunks), closed: make(chan struct{})}
	for range chunks {
		a.free <- make([]byte, 0, chunkSize)
	}
	s.ReadCloser = a
	go a.fill()
}

type ahead struct {
	source       io.ReadCloser
	filled, free chan []byte
	closed       chan struct{}
	err          error // what follows the last that was filled

	chunk, unread []byte
}

func (a *ahead) fill() {
	defer close(a.filled)
	defer engine.Recover(&a.err)
	for a.err == nil {
		select {
		case <-a.closed:
			return
		case chunk := <-a.free:
			for len(chunk) < cap(chunk) && a.err == nil {
				var n int
				n, a.err = a.source.Read(chunk[len(chunk):cap(chunk)])
				chunk = chunk[:len(chunk)+n]
			}
			a.filled <- chunk
		}
	}
}

func (a *ahead) Read(p []byte) (int, error) {
	for len(a.unread) == 0 {
		if a.chunk != nil {
			a.free <- a.chunk[:0]
		}
		a.chunk = <-a.filled
		if a.chunk == nil {
			return 0, a.err
		}
		a.unread = a.chunk
	}
	n := copy(p, a.unread)
	a.unread = a.unread[n:]
	return n, nil
}

func (a *ahead) Close() error {
	close(a.closed)
	for range a.filled { //nolint:revive // it waits for fill to end
	}
	return a.source.Close()
}
