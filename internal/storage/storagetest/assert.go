package storagetest

import (
	"strings"
	"testing"

	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/schema/option"
)

// Write makes a file, and the folders above it.
func Write(t testing.TB, path, content string) {
	t.Helper()
	Must(t, storage.MkdirAll(t.Context(), storage.Dir(path)))
	Must(t, storage.WriteFile(t.Context(), path, []byte(content)))
}

// Read returns the content of a file.
func Read(t testing.TB, path string) string {
	t.Helper()
	data, err := storage.ReadFile(t.Context(), path)
	Must(t, err)
	return string(data)
}

// Names returns the names in a folder, hidden ones too, with spaces between.
func Names(t testing.TB, dir string) string {
	t.Helper()
	entries, err := storage.List(t.Context(), dir)
	Must(t, err)
	names := make([]string, len(entries))
	for i, e := range entries {
		names[i] = storage.Base(e.Path)
	}
	return strings.Join(names, " ")
}

// Must stops the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Equal fails the test unless got is want.
func Equal[T comparable](t testing.TB, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

// Fails stops the test unless err is one line that holds all the phrases.
func Fails(t testing.TB, err error, phrases ...string) {
	t.Helper()
	if err == nil || strings.Contains(err.Error(), "\n") {
		t.Fatalf("got error %v, want one line with %q", err, phrases)
	}
	for _, phrase := range phrases {
		if !strings.Contains(option.Flags.Text(err), phrase) {
			t.Fatalf("error %q lacks %q", err, phrase)
		}
	}
}
