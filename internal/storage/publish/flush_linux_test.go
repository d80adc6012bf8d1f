package publish

import (
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	st "github.com/skybeam-project/skybeam/internal/storage/storagetest"
)

// unflushed returns how many pages of a file a power cut would lose.
func unflushed(t *testing.T, path string) uint64 {
	f, err := os.Open(path)
	st.Must(t, err)
	defer f.Close()
	var pages unix.Cachestat_t
	if err := unix.Cachestat(uint(f.Fd()), &unix.CachestatRange{}, &pages, 0); err != nil {
		t.Skip("this kernel does not tell which pages are dirty:", err)
	}
	return pages.Dirty + pages.Writeback
}

func TestAFirstOutputIsOnDisk(t *testing.T) {
	control := filepath.Join(t.TempDir(), "control")
	st.Must(t, os.WriteFile(control, []byte("not flushed"), 0o666))
	if unflushed(t, control) == 0 {
		t.Skip("this file system keeps no dirty pages")
	}
	for kind := range outputKinds {
		r, dir := rand.New(rand.NewPCG(3, uint64(len(kind)))), filepath.Join(t.TempDir(), "new", "folder")
		content := strings.Repeat("row\n", 1+r.IntN(1<<20))
		st.Must(t, alone(t.Context(), func(c *Commit) error { return stageAll(c, r, kind, dir, content, noneBroken) }))
		files := 0
		st.Must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				files++
				st.Equal(t, unflushed(t, path), 0)
			}
			return err
		}))
		st.Equal(t, files, 4)
	}
}
