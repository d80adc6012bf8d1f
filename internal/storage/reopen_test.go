//go:build unix

package storage_test

import (
	"io/fs"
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
