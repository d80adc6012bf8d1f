package store_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/skybeam-project/skybeam/internal/engine/budget"
	"github.com/skybeam-project/skybeam/internal/engine/store"
	"github.com/skybeam-project/skybeam/internal/testkit"
)

const poolBytes = 64 << 10

func noise(n int) []byte {
	data := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{1}).Read(data)
	return data
}

func write(s *store.Store, data []byte) (*store.Writer, error) {
	w := s.Create("piece")
	for part := range slices.Chunk(data, 1500) {
		if _, err := w.Write(part); err != nil {
			return w, err
		}
	}
	return w, w.Close()
}

func files(t *testing.T, dir string) int {
	entries, err := os.ReadDir(dir)
	testkit.Must(t, err)
	return len(entries)
}

func TestAnObjectIsReadBackFromMemoryOrFromItsFile(t *testing.T) {
	for _, size := range []int{0, 1, 4096, 4100, poolBytes, poolBytes + 1, 600_000} {
		for _, pool := range []*budget.Pool{nil, budget.NewPool(poolBytes)} {
			dir, data := t.TempDir(), noise(size)
			s, spills := store.New(t.Context(), dir, pool), pool == nil || size > poolBytes
			w, err := write(s, data)
			testkit.Must(t, err)
			if w.Size != int64(size) || (files(t, dir) == 1) != spills || (s.Path(w.Name) != "") != spills {
				t.Fatalf("%d bytes: size %d, at %q", size, w.Size, s.Path(w.Name))
			}
			if spills {
				if pool != nil && pool.Charge(0) != poolBytes {
					t.Errorf("%d bytes that were spilled still take memory", size)
				}
				s = store.New(t.Context(), dir, nil) // another process sees it too
			}
			object, err := s.Open(w.Name)
			testkit.Must(t, err)
			for _, r := range [][2]int{{0, size}, {size / 3, size * 3 / 4}, {size, size}} {
				var got bytes.Buffer
				if err := object.CopyTo(&got, int64(r[0]), int64(r[1]-r[0])); err != nil || !bytes.Equal(got.Bytes(), data[r[0]:r[1]]) {
					t.Errorf("%v of %d bytes differ: %v", r, size, err)
				}
			}
			testkit.Must(t, object.Close())
			if err := s.Remove(w.Name); err != nil || files(t, dir) != 0 {
				t.Errorf("the file was not removed: %v", err)
			}
		}
	}
}

func TestWithNoFolderAStoreFailsOnlyWhenItsMemoryIsFull(t *testing.T) {
	s := store.New(t.Context(), "", budget.NewPool(poolBytes))
	for range 500 { // far more than the pool has slabs
		_, err := write(s, noise(100))
		testkit.Must(t, err)
	}
	_, tooLarge := write(s, noise(poolBytes/2))
	_, noFile := s.CreateFile("block")
	for _, err := range []error{tooLarge, noFile, s.Spill("rows", nil)} {
		if !errors.Is(err, budget.ErrShort) {
			t.Errorf("got %v", err)
		}
	}
}

func TestPartsAreReadBackKeptOrSpilled(t *testing.T) {
	s, parts := store.New(t.Context(), t.TempDir(), budget.NewPool(poolBytes)), [][]byte{[]byte("abc"), {}, []byte("defgh")}
	open := store.OpenObjects{}
	defer open.Close()
	for i := range 80 {
		name := s.NewName("rows")
		if i%2 == 0 {
			s.Keep(name, []store.Part{{Data: parts[0]}, {Data: parts[1]}, {Data: parts[2]}})
		} else {
			testkit.Must(t, s.Spill(name, parts))
		}
		object, err := open.Open(s, name)
		testkit.Must(t, err)
		var buffer []byte
		first, _ := object.Bytes(1, 2, &buffer)
		second, _ := object.Bytes(3, 4, &buffer)
		if string(first)+string(second) != "bcdefg" || object.InMemory() != (i%2 == 0) || len(open) > 32 {
			t.Fatalf("object %d has %q and %q, with %d open", i, first, second, len(open))
		}
		if !object.InMemory() {
			_, past := object.Bytes(6, 3, &buffer)
			if both := fmt.Sprint(past, object.CopyTo(io.Discard, 6, 3)); strings.Count(both, "cut short") != 2 {
				t.Fatalf("reading past the end gave %s", both)
			}
		}
	}
}

func TestAnAbortedObjectLeavesNoFile(t *testing.T) {
	dir := t.TempDir()
	s := store.New(t.Context(), dir, nil)
	file, err := s.CreateFile("block")
	testkit.Must(t, err)
	for _, w := range []interface {
		io.Writer
		Abort()
	}{file, s.Create("piece")} {
		_, err := w.Write(noise(600_000))
		testkit.Must(t, err)
		w.Abort()
	}
	if n := files(t, dir); n != 0 {
		t.Errorf("%d files are left", n)
	}
}

type census struct{ Rows map[string]int }

func TestValuesAreFoundByName(t *testing.T) {
	dir, local := t.TempDir(), store.New(t.Context(), "", budget.NewPool(poolBytes))
	remote := func() *store.Store { return store.New(t.Context(), dir, nil) }
	for _, process := range []func() *store.Store{remote, func() *store.Store { return local }} {
		var names []string
		for i, kind := range []string{"census", "censuses", "census", "census"} {
			name, err := process().PutNew(kind, &census{map[string]int{"a": 1 << i}})
			testkit.Must(t, err)
			names = append(names, name)
		}
		s := process()
		first, err := store.Named[census](s, names[1:], "census")
		testkit.Must(t, err)
		if again, _ := store.Get[census](s, names[2]); first.Rows["a"] != 4 || again != first {
			t.Errorf("got %v, and then another copy %v", first, again)
		}
		if _, err := store.Named[census](s, names, "blocks"); !errors.Is(err, store.ErrUnnamed) {
			t.Errorf("a kind that is not named gave %v", err)
		}
		sum := 0
		others, err := store.TakeEach(s, names, "census", func(c *census) { sum += c.Rows["a"] })
		if err != nil || sum != 1+4+8 || !slices.Equal(others, names[1:2]) {
			t.Errorf("took %d and left %v: %v", sum, others, err)
		}
		if again, _ := store.Get[census](s, names[2]); again == first {
			t.Error("a value that was taken is still held")
		}
	}
}

func TestOnceMakesAValueOnceButRetriesAFailure(t *testing.T) {
	s, made := store.New(t.Context(), t.TempDir(), nil), 0
	if _, err := store.Once(s, "filter", func() (*int, error) { return nil, io.EOF }); !errors.Is(err, io.EOF) {
		t.Errorf("got %v", err)
	}
	var all sync.WaitGroup
	for range 20 {
		all.Go(func() {
			if got, err := store.Once(s, "filter", func() (*int, error) { made++; return new(made), nil }); err != nil || *got != 1 {
				t.Errorf("got %v, %v", got, err)
			}
		})
	}
	all.Wait()
}

func TestASlabGoesBackOnceAllItsPartsAreFreed(t *testing.T) {
	pool := budget.NewPool(poolBytes)
	s, slab := store.New(t.Context(), "", pool), &store.Slab{Data: append(pool.Get(0), "abcdef"...)}
	s.Keep("rows", []store.Part{{Data: []byte("head")}, {Data: slab.Data[:2], Slab: slab}, {Data: slab.Data[2:], Slab: slab}})
	s.Free("rows", 0, 6)
	s.Free("rows", 0, 6)
	object, err := s.Open("rows")
	testkit.Must(t, err)
	if rest, _ := object.Bytes(6, 4, nil); string(rest) != "cdef" || pool.Charge(0) == poolBytes {
		t.Errorf("the rest is %q, and the pool has %d", rest, pool.Charge(0))
	}
	s.Free("rows", 6, 4)
	if left := pool.Charge(0); left != poolBytes {
		t.Errorf("the pool has %d", left)
	}
}

func TestASpilledFileGoesWithItsLastPart(t *testing.T) {
	s := store.New(t.Context(), t.TempDir(), budget.NewPool(poolBytes))
	testkit.Must(t, s.Spill("rows", [][]byte{[]byte("abc"), []byte("de")}))
	s.Free("rows", 3, 2)
	_, before := os.Stat(s.Path("rows"))
	s.Free("rows", 0, 3)
	if _, after := os.Stat(s.Path("rows")); before != nil || after == nil {
		t.Errorf("before its last part it gave %v, and after it %v", before, after)
	}
}
