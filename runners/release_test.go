package runners

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/skybeam-project/skybeam/internal/testkit"
)

func TestEachReleaseGetsItsRunner(t *testing.T) {
	for r, want := range map[release]string{
		{flinkName, "1.20.3", ""}:           "1.20",
		{flinkName, "1.20-SNAPSHOT", ""}:    "1.20",
		{flinkName, "2.0.2", ""}:            "2.0",
		{flinkName, "2.1.3", ""}:            "2.1",
		{flinkName, "2.10.0", ""}:           "",
		{flinkName, "1.18.1", ""}:           "",
		{flinkName, "<unknown>", ""}:        "",
		{sparkName, "3.5.1-amzn-0", "2.12"}: "3",
		{sparkName, "3.5.10", "2.13"}:       "",
		{sparkName, "3.3.4", "2.12"}:        "",
		{sparkName, "4.0.5", "2.13"}:        "4",
		{sparkName, "5.0.0", "2.13"}:        "",
	} {
		if got := r.beamRunner(); got != want {
			t.Errorf("%s gets the runner %q, want %q", r, got, want)
		}
	}
}

// folderWith returns a new folder that holds one file.
func folderWith(t *testing.T, name, content string) string {
	t.Helper()
	dir := t.TempDir()
	path := filepath.Join(dir, name)
	testkit.Must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	testkit.Must(t, os.WriteFile(path, []byte(content), 0o700))
	return dir
}

func TestGivenJarsMustFitAKnownRelease(t *testing.T) {
	dir := folderWith(t, "beam-runners-flink-2.1-2.77.0.jar", "")
	for version, fits := range map[string]bool{"2.1.3": true, "9.9.0": true, "1.20.3": false} {
		_, err := release{engine: flinkName, version: version}.jars(t.Context(), dir)
		if fits != (err == nil) || !fits && !strings.Contains(err.Error(), "with beam-runners-flink-1.20") {
			t.Errorf("Flink %s gives %v", version, err)
		}
	}
}

func TestSparkReleaseIsThatOfSparkSubmit(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in for spark-submit is a shell script")
	}
	const banner = "#!/bin/sh\ncat >&2 <<'END'\n   /___/ .__/\\_,_/_/ /_/\\_\\   version 4.0.5\n      /_/\n   \n" +
		"Using Scala version 2.13.16, OpenJDK 64-Bit Server VM, 17.0.15\nEND\n"
	for _, home := range []string{folderWith(t, "jars/spark-core_2.13-4.0.5.jar", ""), folderWith(t, "bin/spark-submit", banner)} {
		s := sparkCluster{sparkSubmit: filepath.Join(home, "bin", "spark-submit")}
		if got, err := sparkRelease(t.Context(), s.sparkSubmit); err != nil || got != (release{sparkName, "4.0.5", "2.13"}) {
			t.Errorf("got %s, %v", got, err)
		}
		if _, err := s.fittingJars(t.Context(), "3.5.10", ""); err == nil || !strings.Contains(err.Error(), "runs Spark 3.5.10, but") {
			t.Errorf("a master of another release gives %v", err)
		}
	}
	broken := folderWith(t, "spark-submit", "#!/bin/sh\necho JAVA_HOME is not set\nexit 1\n")
	if _, err := sparkRelease(t.Context(), filepath.Join(broken, "spark-submit")); err == nil || !strings.HasSuffix(err.Error(), "JAVA_HOME is not set") {
		t.Errorf("a spark-submit that cannot start gives %v", err)
	}
}
