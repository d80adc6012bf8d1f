//go:build unix

package publish

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"

	st "github.com/skybeam-project/skybeam/internal/storage/storagetest"
)

func mode(t *testing.T, path string) fs.FileMode {
	t.Helper()
	info, err := os.Lstat(path)
	st.Must(t, err)
	return info.Mode()
}

func TestLinksAndModesAreKept(t *testing.T) {
	for _, slash := range []string{"", "/"} {
		dir := t.TempDir()
		link, out := filepath.Join(dir, "link"), filepath.Join(dir, "real", "out")
		st.Must(t, os.Symlink("real/out", link))
		st.Must(t, Target{Path: link + slash}.publish(t.Context(), "", text("old")))
		st.Must(t, os.Chmod(out, 0o700))
		st.Must(t, Target{Path: link + slash, Overwrite: true}.publish(t.Context(), "", text("new")))
		st.Equal(t, readBack(t, out), "new")
		st.Equal(t, mode(t, link).Type(), fs.ModeSymlink)
		st.Equal(t, mode(t, out).Perm(), 0o700)
	}
}

func TestAPipeIsWrittenNotReplaced(t *testing.T) {
	target := Target{Path: filepath.Join(t.TempDir(), "pipe")}
	st.Must(t, syscall.Mkfifo(target.Path, 0o600))
	st.Must(t, target.Check(t.Context()))
	received := make(chan []byte)
	go func() {
		data, _ := os.ReadFile(target.Path)
		received <- data
	}()
	st.Must(t, target.publish(t.Context(), "print", text("rows")))
	st.Equal(t, string(<-received), "rows")
	st.Equal(t, mode(t, target.Path).Type(), fs.ModeNamedPipe)
	st.Equal(t, st.Names(t, filepath.Dir(target.Path)), "pipe")
}

func TestAFullDiskNamesTheOutput(t *testing.T) {
	target := Target{Path: filepath.Join(t.TempDir(), "out")}
	err := target.publish(t.Context(), "", func(w io.Writer) error {
		return &fs.PathError{Op: "write", Path: w.(*os.File).Name(), Err: syscall.ENOSPC}
	})
	st.Fails(t, err, target.Path, "no space left")
	st.Equal(t, st.Names(t, filepath.Dir(target.Path)), "")
}

func TestImpossibleTargets(t *testing.T) {
	t.Chdir(t.TempDir())
	st.Fails(t, Target{Path: "./"}.Check(t.Context()), "working folder")
	st.Write(t, "file", "")
	st.Fails(t, Target{Path: "file/out"}.Check(t.Context()), "file/out", "not a directory")
	st.Must(t, os.Symlink("loop", "loop"))
	st.Fails(t, Target{Path: "loop"}.Check(t.Context()), "form a loop")
	if runtime.GOOS == "linux" {
		st.Fails(t, Target{Path: "/proc/"}.Check(t.Context()), "mount point")
	}
}

func TestAFileAddedDuringTheJobIsKept(t *testing.T) {
	target := Target{Path: t.TempDir() + "/out/", Overwrite: true}
	st.Must(t, target.publish(t.Context(), "", text("old")))
	add := func() error { return os.WriteFile(target.Path+"notes", nil, 0o666) }
	st.Fails(t, target.publish(t.Context(), "", after(add, "new")), "notes")
	st.Equal(t, readBack(t, target.Path), "old")
}

func TestExchangeInSteps(t *testing.T) {
	built, out := filepath.Join(t.TempDir(), "out"), filepath.Join(t.TempDir(), "out")
	st.Must(t, Target{Path: built + "/"}.publish(t.Context(), "", text("new")))
	st.Must(t, Target{Path: out + "/"}.publish(t.Context(), "", text("old")))

	st.Must(t, os.Rename(out, setAsidePath(out))) // a crash between the steps
	st.Fails(t, Target{Path: out + "/"}.Check(t.Context()), "--overwrite")
	st.Equal(t, readBack(t, out), "old")

	st.Must(t, exchangeInSteps(built, out))
	st.Equal(t, readBack(t, out), "new")
	assertTidy(t, Target{Path: out + "/"})
}
