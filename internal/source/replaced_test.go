package source

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestAReplacedFileIsNotRead(t *testing.T) {
	spec := Spec{}
	spec.Path = filepath.Join(t.TempDir(), "a.csv")
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	must(os.WriteFile(spec.Path, []byte("ra,dec\n1,2\n"), 0o600))
	must(os.Chtimes(spec.Path, time.Time{}, time.Unix(1e9, 0)))
	must(spec.FindFiles(t.Context()))
	must(os.WriteFile(spec.Path, []byte("ra,dec\n3,4\n"), 0o600))
	if _, err := spec.open(t.Context(), fileOf(spec.Files[0])); err == nil || !strings.Contains(err.Error(), "changed while the job ran") {
		t.Errorf("got %v", err)
	}
}
