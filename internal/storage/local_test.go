//go:build unix

package storage_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/skybeam-project/skybeam/internal/storage"
	st "github.com/skybeam-project/skybeam/internal/storage/storagetest"
)

func TestPaths(t *testing.T) {
	for path, want := range map[string][4]string{ // Dir, Base, Join, Redact
		"a/b/":                      {"a", "b", "a/b/x", "a/b/"},
		"a/b://c":                   {"a/b:", "c", "a/b:/c/x", "a/b://c"},
		"gs://bucket":               {"gs://bucket", "bucket", "gs://bucket/x", "gs://bucket"},
		"s3://bucket/a?b/":          {"s3://bucket", "a?b", "s3://bucket/a?b/x", "s3://bucket/a?b/"},
		"https://u:p@h/a/b.csv?s=/": {"https://u:p@h/a?s=/", "b.csv", "https://u:p@h/a/b.csv/x?s=/", "https://h/a/b.csv"},
	} {
		st.Equal(t, [4]string{storage.Dir(path), storage.Base(path), storage.Join(path, "x"), storage.Redact(path)}, want)
	}
	dir := t.TempDir()
	t.Chdir(dir)
	abs, err := storage.Abs("out/")
	st.Must(t, err)
	st.Equal(t, abs, dir+"/out/")
	_, err = storage.Stat(t.Context(), "ftp://host/a")
	st.Fails(t, err, "ftp://host/a", "unknown")
}

func TestCreateNeverMakesFolders(t *testing.T) {
	_, err := storage.Create(t.Context(), filepath.Join(t.TempDir(), "removed", "file"))
	st.Equal(t, errors.Is(err, fs.ErrNotExist), true)
}

func TestExpandFollowsLinks(t *testing.T) {
	dir, elsewhere := t.TempDir(), t.TempDir()
	st.Write(t, filepath.Join(elsewhere, "a.csv"), "x")
	st.Must(t, os.Symlink(elsewhere, filepath.Join(dir, "linked")))
	st.Must(t, os.Symlink("nowhere", filepath.Join(dir, "broken.csv")))
	st.Equal(t, expanded(t, dir, ""), "broken.csv linked/a.csv")

	st.Must(t, os.Symlink(dir, filepath.Join(elsewhere, "back")))
	_, err := storage.Expand(t.Context(), dir)
	st.Fails(t, err, "back", "symbolic link")
}
