package table

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"math/rand/v2"
	"testing"
)

func TestAStreamThatRunsAheadGivesTheSameBytesAndFaults(t *testing.T) {
	want := make([]byte, 3<<20)
	_, _ = rand.NewChaCha8([32]byte{1}).Read(want)
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write(want)
	_ = w.Close()
	for _, c := range []struct {
		stored, read int
		err          error
	}{{packed.Len(), len(want) + 1, nil}, {packed.Len(), 1000, nil}, {packed.Len() / 2, len(want), ErrTruncated}} {
		src, err := NewSource(bytes.NewReader(packed.Bytes()[:c.stored]), int64(c.stored))
		if err != nil {
			t.Fatal(err)
		}
		stream, _ := src.Stream(0)
		stream.RunAhead()
		got, err := io.ReadAll(io.LimitReader(stream, int64(c.read)))
		_ = stream.Close() // it must not wait for the rest to be read
		if !errors.Is(err, c.err) || !bytes.HasPrefix(want, got) || err == nil && len(got) != min(c.read, len(want)) {
			t.Errorf("%+v gave %d bytes and %v", c, len(got), err)
		}
	}
}
