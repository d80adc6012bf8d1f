package disk

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"testing"

	"github.com/skybeam-project/skybeam/internal/testkit"
)

func TestSpoolsGiveBackTheirBytesAndTheirSpace(t *testing.T) {
	space, parent, r := &Space{Limit: 100 << 20}, t.TempDir(), rand.NewChaCha8([32]byte{})
	folder := space.NewFolder(parent)
	var open []*Spool
	for i := range 3 * mostLarge {
		spool, want := folder.NewSpool(), make([]byte, []int{100, smallBuffer + 1, largeBuffer / 2, largeBuffer + 1}[i%4])
		_, _ = r.Read(want)
		for _, part := range [][]byte{want[:50], want[50 : len(want)-1], want[len(want)-1:]} {
			_, err := spool.Write(part)
			testkit.Must(t, err)
		}
		var got bytes.Buffer
		testkit.Must(t, spool.CopyTo(&got, 7, spool.Size()-7))
		if !bytes.Equal(got.Bytes(), want[7:]) || space.largeBuffers.Load() > mostLarge {
			t.Fatalf("spool %d gives %d bytes that are not its %d, with %d large buffers", i, got.Len(), len(want)-7, space.largeBuffers.Load())
		}
		open = append(open, spool)
	}
	space.Limit = space.Used()
	if _, err := open[3].Write([]byte{1}); !errors.Is(err, ErrTooLarge) {
		t.Errorf("a byte past the limit gives %v", err)
	}
	for _, spool := range open {
		spool.Close()
	}
	folder.Remove()
	if left, _ := os.ReadDir(parent); space.Used() != 0 || space.largeBuffers.Load() != 0 || len(left) > 0 {
		t.Errorf("%d bytes, %d buffers and %v are left", space.Used(), space.largeBuffers.Load(), left)
	}
}
