//go:build unix

package storage_test

import (
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/skybeam-project/skybeam/internal/storage"
	st "github.com/skybeam-project/skybeam/internal/storage/storagetest"
)

func TestReopenRefusesAReplacedFile(t *testing.T) {
	st.Each(t, func(t *testing.T, root string) {
		st.Write(t, storage.Join(root, "in", "a"), "old")
		listed, err := storage.List(t.Context(), storage.Join(root, "in"))
		st.Must(t, err)
		f, err := storage.Reopen(t.Context(), listed[0])
		st.Must(t, err)
		st.Must(t, f.Close())

		time.Sleep(20 * time.Millisecond) // a file system's clock is coarse
		st.Write(t, listed[0].Path, "new")
		for _, was := range []storage.Entry{listed[0], {Path: listed[0].Path, Size: 4}} {
			if _, err := storage.Reopen(t.Context(), was); err == nil || !strings.Contains(err.Error(), "changed while the job ran") {
				t.Errorf("%+v gives %v", was, err)
			}
		}
	})
}

func TestAFileRewrittenInPlaceFailsTheNextRead(t *testing.T) {
	for seed := range uint64(8) {
		r, path := rand.New(rand.NewPCG(seed, 13)), filepath.Join(t.TempDir(), "a")
		st.Write(t, path, strings.Repeat("old", 1+r.IntN(1000)))
		st.Must(t, os.Chtimes(path, time.Time{}, time.Unix(1e9, 0)))
		was, err := storage.Stat(t.Context(), path)
		st.Must(t, err)
		if seed%2 == 0 { // as a HATS leaf is known
			was.Version = ""
		}
		f, err := storage.Reopen(t.Context(), was)
		st.Must(t, err)
		_, err = f.ReadAt(make([]byte, 3), 0)
		st.Must(t, err)

		writer, err := os.OpenFile(path, os.O_WRONLY|[]int{0, os.O_TRUNC}[seed/2%2], 0)
		st.Must(t, err)
		_, err = writer.WriteAt([]byte("n"), r.Int64N(was.Size))
		st.Must(t, errors.Join(err, writer.Close()))
		_, err = f.ReadAt(make([]byte, 3), 0)
		st.Fails(t, err, path, "changed while the job ran")
		st.Must(t, f.Close())
	}
}

func TestShareLikeParent(t *testing.T) {
	for _, mode := range []fs.FileMode{0o700, 0o770 | fs.ModeSetgid, 0o777 | fs.ModeSticky} {
		parent := t.TempDir()
		dir := filepath.Join(parent, "staging")
		st.Must(t, os.Mkdir(dir, 0o755))
		st.Must(t, os.Chmod(parent, mode))
		st.Must(t, storage.ShareLikeParent(t.Context(), dir))
		info, err := os.Stat(dir)
		st.Must(t, err)
		st.Equal(t, info.Mode(), mode|fs.ModeDir)
	}
}
