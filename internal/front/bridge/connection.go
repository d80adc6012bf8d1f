package bridge

import (
	"bufio"
	"context"
	"encoding/binary"
	"encoding/json"
	"io"
	"slices"
	"sync"
)

// connection carries blobs, each of which is its length in eight bytes and then its content. A message is a blob of JSON.
// The first fault is kept, and cancels the call.
type connection struct {
	r    *bufio.Reader
	w    *bufio.Writer
	stop context.CancelCauseFunc

	mu  sync.Mutex // held for each exchange
	err error
}

func newConnection(in io.Reader, out io.Writer, stop context.CancelCauseFunc) *connection {
	return &connection{r: bufio.NewReader(in), w: bufio.NewWriterSize(out, 256<<10), stop: stop}
}

// exchange sends a message of some kind, and then runs rest, which sends what belongs to it or reads the reply.
func (c *connection) exchange(kind string, content any, rest func() error) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.err == nil {
		c.err = c.send([]any{kind, content})
	}
	if c.err == nil && rest != nil {
		c.err = rest()
	}
	if c.err == nil {
		c.err = c.w.Flush()
	}
	if c.err != nil {
		c.stop(c.err)
	}
	return c.err
}

func (c *connection) send(message any) error {
	encoded, err := json.Marshal(message)
	c.writeBlob(encoded)
	return err
}

func (c *connection) receive(message any) error {
	encoded, err := c.readBlob(nil)
	if err != nil {
		return err
	}
	return json.Unmarshal(encoded, message)
}

// writeBlob writes some parts as one blob. The writer keeps any error for Flush.
func (c *connection) writeBlob(parts ...[]byte) {
	size := 0
	for _, part := range parts {
		size += len(part)
	}
	c.writeLength(int64(size))
	for _, part := range parts {
		_, _ = c.w.Write(part)
	}
}

func (c *connection) writeLength(n int64) {
	_, _ = c.w.Write(binary.LittleEndian.AppendUint64(c.w.AvailableBuffer(), uint64(n)))
}

// readBlob uses the memory of dst, if that is enough.
func (c *connection) readBlob(dst []byte) ([]byte, error) {
	if err := c.w.Flush(); err != nil {
		return nil, err
	}
	var size int64
	if err := binary.Read(c.r, binary.LittleEndian, &size); err != nil {
		return nil, err
	}
	dst = slices.Grow(dst[:0], int(size))[:size]
	_, err := io.ReadFull(c.r, dst)
	return dst, err
}

// copyBlobs writes blobs to w, up to an empty one. It reads them all even if w fails, so that the connection stays in step.
func (c *connection) copyBlobs(w io.Writer) (writing, reading error) {
	var blob []byte
	for {
		if blob, reading = c.readBlob(blob); reading != nil || len(blob) == 0 {
			return writing, reading
		}
		if writing == nil {
			_, writing = w.Write(blob)
		}
	}
}
