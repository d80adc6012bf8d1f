package loopback

import (
	"archive/zip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skybeam-project/skybeam/internal/testkit"
)

// The cluster tests of package runners check the ports that Beam's real jar opens.
func TestOtherVersionsStayAsTheyAre(t *testing.T) {
	for _, entry := range []string{className, "Other.class"} {
		file, err := os.Create(filepath.Join(t.TempDir(), coreJarPrefix+"2.79.0.jar"))
		testkit.Must(t, err)
		jar := zip.NewWriter(file)
		_, err = jar.Create(entry)
		testkit.Must(t, err)
		testkit.Must(t, jar.Close())
		testkit.Must(t, file.Close())
		jars := []string{"runner.jar", file.Name()}
		if got, err := Confine(jars, t.TempDir()); err != nil || !slices.Equal(got, jars) {
			t.Errorf("got %v, %v", got, err)
		}
	}
}

func TestADamagedJarIsNamed(t *testing.T) {
	path := filepath.Join(t.TempDir(), coreJarPrefix+"2.77.0.jar")
	testkit.Must(t, os.WriteFile(path, []byte("cut short"), 0o600))
	if _, err := Confine([]string{path}, t.TempDir()); err == nil || !strings.Contains(err.Error(), path) {
		t.Errorf("got %v", err)
	}
}
