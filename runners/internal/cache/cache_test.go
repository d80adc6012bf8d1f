package cache

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestFolderAppearsWholeAndOnce(t *testing.T) {
	home := t.TempDir()
	for _, name := range []string{"XDG_CACHE_HOME", "HOME", "LocalAppData"} {
		t.Setenv(name, home)
	}
	write := func(dir, text string) error { return os.WriteFile(filepath.Join(dir, "file"), []byte(text), 0o600) }

	offline := errors.New("offline")
	if _, err := Folder("jars", func(dir string) error { return errors.Join(write(dir, "half"), offline) }); !errors.Is(err, offline) {
		t.Fatalf("a failed fill gave %v", err)
	}
	_, err := Folder("jars", func(dir string) error {
		_, err := Folder("jars", func(rival string) error { return write(rival, "first") })
		return errors.Join(err, write(dir, "second"))
	})
	if err != nil {
		t.Fatalf("losing the race gave %v", err)
	}
	dir, err := Folder("jars", func(string) error { return offline })
	if text, _ := os.ReadFile(filepath.Join(dir, "file")); err != nil || string(text) != "first" {
		t.Errorf("got %q, %v; want the first whole fill", text, err)
	}
	if entries, _ := os.ReadDir(filepath.Dir(dir)); len(entries) != 1 {
		t.Errorf("the cache holds %v", entries)
	}
}
