package storage_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/skybeam-project/skybeam/internal/storage"
	st "github.com/skybeam-project/skybeam/internal/storage/storagetest"
)

// TestConformance holds every kind of storage to one contract.
func TestConformance(t *testing.T) {
	st.Each(t, func(t *testing.T, root string) {
		for name, test := range map[string]func(*testing.T, string){
			"missing":   testMissing,
			"stat":      testStat,
			"list":      testList,
			"expand":    testExpand,
			"ranges":    testRanges,
			"abort":     testAbort,
			"put":       testPut,
			"race":      testRacingPuts,
			"adopt":     testAdopt,
			"removeAll": testRemoveAll,
		} {
			t.Run(name, func(t *testing.T) {
				dir := storage.Join(root, name)
				st.Must(t, storage.MkdirAll(t.Context(), dir))
				test(t, dir)
			})
		}
	})
}

func testMissing(t *testing.T, dir string) {
	path := storage.Join(dir, "none")
	_, statErr := storage.Stat(t.Context(), path)
	_, openErr := storage.Open(t.Context(), path)
	_, readErr := storage.ReadFile(t.Context(), path)
	for _, err := range []error{statErr, openErr, readErr} {
		st.Fails(t, err, path)
		st.Equal(t, errors.Is(err, fs.ErrNotExist), true)
		st.Equal(t, storage.Transient(err), false)
	}
	st.Equal(t, st.Names(t, path), "")
	st.Must(t, storage.RemoveAll(t.Context(), path))
}

func testStat(t *testing.T, dir string) {
	path := storage.Join(dir, "Norder=1", "a b%20#+é.csv")
	st.Write(t, path, "one")
	file, err := storage.Stat(t.Context(), path)
	st.Must(t, err)
	if file.Path != path || file.Size != 3 || file.Dir || file.Version == "" || file.Modified.IsZero() {
		t.Errorf("file is %+v", file)
	}
	listed, err := storage.List(t.Context(), storage.Dir(path))
	st.Must(t, err)
	st.Equal(t, listed[0].Path, path)
	st.Equal(t, listed[0].Version, file.Version)
	folder, err := storage.Stat(t.Context(), storage.Dir(path))
	st.Must(t, err)
	st.Equal(t, folder.Dir, true)

	for i, changed := 0, false; !changed; i++ { // a file system's clock ticks slowly
		st.Write(t, path, fmt.Sprint(i))
		again, err := storage.Stat(t.Context(), path)
		st.Must(t, err)
		changed = again.Version != file.Version
		if i > 1000 {
			t.Fatal("the version never changes")
		}
	}
}

func testList(t *testing.T, dir string) {
	for _, name := range []string{"b", "a/deep/x", "a.csv", "a/y", ".hidden", "c/z", "d"} {
		st.Write(t, storage.Join(dir, name), "")
	}
	st.Write(t, dir+"-sibling", "")
	st.Equal(t, st.Names(t, dir), ".hidden a a.csv b c d")
	st.Equal(t, st.Names(t, dir+"/"), ".hidden a a.csv b c d")
	st.Equal(t, st.Read(t, storage.Join(dir, "b")), "")
	some, err := storage.ListPrefix(t.Context(), dir, "a")
	st.Must(t, err)
	if len(some) != 2 || !some[0].Dir || some[1].Dir {
		t.Errorf("names that start with a: %+v", some)
	}
}

func expanded(t *testing.T, dir, input string) string {
	t.Helper()
	files, err := storage.Expand(t.Context(), dir+"/"+input)
	st.Must(t, err)
	var names []string
	for _, f := range files {
		names = append(names, filepath.ToSlash(f.Path[len(dir)+1:]))
	}
	return strings.Join(names, " ")
}

func testExpand(t *testing.T, dir string) {
	for _, name := range []string{"b.csv", "a/2.csv", "a/1.pq", "a.csv", "_meta", ".git/x.csv", "_old/y.csv", "a/data_thumbnail.parquet", "[a].csv"} {
		st.Write(t, storage.Join(dir, name), "x")
	}
	for input, want := range map[string]string{
		"":          "[a].csv a.csv a/1.pq a/2.csv b.csv",
		"**":        "[a].csv a.csv a/1.pq a/2.csv b.csv",
		"*/*.csv":   "a/2.csv",
		"a*":        "a.csv a/1.pq a/2.csv",
		"**/2.csv":  "a/2.csv",
		"{a,b}.csv": "a.csv b.csv",
		"[a].csv":   "[a].csv",
		"[b].csv":   "b.csv",
		"_meta":     "_meta",
		"_old":      "_old/y.csv",
		"_o*":       "_old/y.csv",
	} {
		if got := expanded(t, dir, input); got != want {
			t.Errorf("%q gives %q, want %q", input, got, want)
		}
	}
	st.Write(t, storage.Join(dir, "bare", "_SUCCESS"), "")
	for input, cause := range map[string]string{"*.fits": "nothing matches", "none/*": "nothing matches", "bare": "no files", "[": "pattern", "none": ""} {
		_, err := storage.Expand(t.Context(), storage.Join(dir, input))
		st.Fails(t, err, storage.Join(dir, input), cause)
	}
}

func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}

func create(t *testing.T, path string, data []byte) {
	t.Helper()
	w, err := storage.Create(t.Context(), path)
	st.Must(t, err)
	_, err = io.Copy(w, plainReader{bytes.NewReader(data)})
	st.Must(t, err)
	st.Must(t, w.Close())
	w.Abort()
}

// plainReader hides WriteTo, so that io.Copy makes many small writes.
type plainReader struct{ io.Reader }

// largeFile needs a second part in an upload to any store.
const largeFile = 9<<20 + 123

func testRanges(t *testing.T, dir string) {
	path, data := storage.Join(dir, "large"), noise(largeFile)
	create(t, path, data)
	checkRanges(t, path, data)
}

// checkRanges reads path from several goroutines, at sizes from a byte to megabytes.
func checkRanges(t *testing.T, path string, data []byte) {
	t.Helper()
	f, err := storage.Open(t.Context(), path)
	st.Must(t, err)
	defer f.Close()
	var readers sync.WaitGroup
	for seed := range uint64(4) {
		readers.Go(func() {
			random := rand.New(rand.NewPCG(seed, 0))
			for range 8 {
				p, at := make([]byte, 1+random.IntN(1<<random.IntN(22))), random.IntN(len(data))
				want := data[at:min(at+len(p), len(data))]
				n, err := f.ReadAt(p, int64(at))
				if !bytes.Equal(p[:n], want) || (n < len(p)) != errors.Is(err, io.EOF) {
					t.Errorf("%d bytes at %d: got %d, %v", len(p), at, n, err)
				}
			}
		})
	}
	readers.Wait()
	for at, want := range map[int]int{len(data) - 3: 3, len(data): 0, len(data) + 9: 0} {
		if n, err := f.ReadAt(make([]byte, 8), int64(at)); n != want || !errors.Is(err, io.EOF) {
			t.Errorf("at the end, %d: got %d, %v", at, n, err)
		}
	}
	st.Equal(t, st.Read(t, path) == string(data), true)
}

func testAbort(t *testing.T, dir string) {
	for _, size := range []int{0, 10, largeFile} {
		w, err := storage.Create(t.Context(), storage.Join(dir, "aborted"))
		st.Must(t, err)
		_, err = w.Write(make([]byte, size))
		st.Must(t, err)
		w.Abort()
		st.Equal(t, st.Names(t, dir), "")
	}
}

func testPut(t *testing.T, dir string) {
	path := storage.Join(dir, "file")
	put, err := storage.Put(t.Context(), path, storage.PutOptions{IfAbsent: true}, storage.Bytes([]byte("old")))
	st.Must(t, err)
	stat, err := storage.Stat(t.Context(), path)
	st.Must(t, err)
	st.Equal(t, put.Version, stat.Version)
	st.Equal(t, put.Size, 3)

	broken := errors.New("broken")
	_, err = storage.Put(t.Context(), path, storage.PutOptions{}, func(w io.Writer) error {
		_, _ = io.WriteString(w, "half")
		st.Equal(t, st.Read(t, path), "old")
		return broken
	})
	st.Equal(t, err, broken)

	ctx, cancel := context.WithCancel(t.Context())
	_, err = storage.Put(ctx, path, storage.PutOptions{}, func(w io.Writer) error {
		defer cancel()
		return storage.Bytes([]byte("cut short"))(w)
	})
	st.Equal(t, errors.Is(err, context.Canceled), true)

	_, err = storage.Put(t.Context(), path, storage.PutOptions{IfAbsent: true}, storage.Bytes([]byte("new")))
	st.Equal(t, errors.Is(err, storage.ErrConflict), true)
	st.Equal(t, st.Read(t, path), "old")
	st.Equal(t, st.Names(t, dir), "file")

	if storage.IsLocal(path) {
		return // local folders are swapped, not versioned
	}
	_, err = storage.Put(t.Context(), path, storage.PutOptions{IfVersion: put.Version}, storage.Bytes([]byte("new")))
	st.Must(t, err)
	_, err = storage.Put(t.Context(), path, storage.PutOptions{IfVersion: put.Version}, storage.Bytes([]byte("late")))
	st.Equal(t, errors.Is(err, storage.ErrConflict), true)
	st.Equal(t, st.Read(t, path), "new")
}

func testRacingPuts(t *testing.T, dir string) {
	path := storage.Join(dir, "file")
	errs := make([]error, 4)
	var racers sync.WaitGroup
	for i := range errs {
		racers.Go(func() {
			_, errs[i] = storage.Put(t.Context(), path, storage.PutOptions{IfAbsent: true}, storage.Bytes(fmt.Append(nil, i)))
		})
	}
	racers.Wait()
	winner := st.Read(t, path)
	for i, err := range errs {
		if won := fmt.Sprint(i) == winner; won && err != nil || !won && !errors.Is(err, storage.ErrConflict) {
			t.Errorf("racer %d, where %s won: %v", i, winner, err)
		}
	}
}

func testAdopt(t *testing.T, dir string) {
	from, to := storage.Join(dir, "from a%b"), storage.Join(dir, "to")
	st.Write(t, from, "rows")
	st.Must(t, storage.Adopt(t.Context(), from, to))
	st.Equal(t, st.Read(t, to), "rows")
	st.Equal(t, errors.Is(storage.Adopt(t.Context(), "https://example.invalid/a", to), errors.ErrUnsupported), true)
}

func testRemoveAll(t *testing.T, dir string) {
	for _, name := range []string{"a/1", "a/b/2", "a/b/3", "a/.c", "ab", "file"} {
		st.Write(t, storage.Join(dir, name), "x")
	}
	st.Must(t, storage.RemoveAll(t.Context(), storage.Join(dir, "a")))
	st.Must(t, storage.RemoveAll(t.Context(), storage.Join(dir, "file")))
	st.Equal(t, st.Names(t, dir), "ab")
}
