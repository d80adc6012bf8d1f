//go:build unix

package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/skybeam-project/skybeam/internal/testkit"
	"github.com/skybeam-project/skybeam/runners/clustertest"
)

func TestMain(m *testing.M) {
	clustertest.Main(m, clustertest.Flink, clustertest.Spark, clustertest.Flink2, clustertest.Spark4)
}

func writeFile(t *testing.T, path, text string) string {
	t.Helper()
	testkit.Must(t, os.WriteFile(path, []byte(text), 0o666))
	return path
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	testkit.Must(t, err)
	return string(data)
}

func makeSky(t *testing.T, flags ...string) (a, b string) {
	t.Helper()
	dir := t.TempDir()
	testkit.Succeed(t, append([]string{"synth", dir}, flags...)...)
	files, _ := filepath.Glob(filepath.Join(dir, "*"))
	return files[0], files[1]
}

// namesIn lists a folder, hidden names too.
func namesIn(dir string) string {
	entries, _ := os.ReadDir(dir)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return strings.Join(names, " ")
}

func waitFor(t *testing.T, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(5 * time.Minute); !happened(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting for", what)
		}
	}
}

// staged returns the files in the staging beside an output in dir whose names start so.
func staged(dir, prefix string) []string {
	files, _ := filepath.Glob(filepath.Join(dir, ".skybeam-*", prefix+"*"))
	return files
}

func wantFailure(t *testing.T, out testkit.Outcome, status int, phrases ...string) {
	t.Helper()
	lines := strings.Split(strings.TrimSpace(out.Stderr), "\n")
	for len(lines) > 1 && strings.HasPrefix(lines[0], "20") { // log lines start with the date
		lines = lines[1:]
	}
	ok := out.Status == status && len(lines) == 1 && strings.HasPrefix(lines[0], "skybeam: ")
	for _, phrase := range phrases {
		ok = ok && strings.Contains(lines[0], phrase)
	}
	if !ok {
		t.Errorf("got status %d and %q; want %d and one line with %q", out.Status, out.Stderr, status, phrases)
	}
}

func TestSummaryIsAllThatIsPrinted(t *testing.T) {
	dir := t.TempDir()
	a := writeFile(t, filepath.Join(dir, "a.csv"), "name,RA,Dec\nx,10,20\ny,,\nz,30,40\n")
	b := writeFile(t, filepath.Join(dir, "b.csv"), "RAJ2000,DEJ2000\n10,20.0001\n10,20\n")
	for _, runner := range []string{"direct", "prism"} {
		out := testkit.Succeed(t, "match", a, b, "--runner", runner, "--summary", filepath.Join(dir, "s.json"))
		lines := strings.Split(strings.TrimSpace(out.Stderr), "\n")
		for i, want := range []string{"3 rows, 1 without a position; position from RA and Dec", "RAJ2000 and DEJ2000",
			"2 pairs within 1arcsec; 1 row of A matched (33.3%), 1 with several partners", "--find best1", "Median separation 0.18 arcsec", "Wrote 2 rows"} {
			if len(lines) != 6 || !strings.Contains(lines[i], want) {
				t.Fatalf("line %d lacks %q:\n%s", i+1, want, out.Stderr)
			}
		}
		var summary map[string]any
		testkit.Must(t, json.Unmarshal([]byte(readFile(t, filepath.Join(dir, "s.json"))), &summary))
		for key, want := range map[string]float64{"pairs": 2, "blocks": 1, "packs": 2, "copied_rows": 0, "spilled_bytes": 0} {
			if summary[key] != want {
				t.Errorf("%s is %v, want %v", key, summary[key], want)
			}
		}
		if quiet := testkit.Succeed(t, "match", a, b, "--runner", runner, "--quiet"); quiet.Stderr != "" || quiet.Stdout != out.Stdout {
			t.Errorf("--quiet prints %q and %q", quiet.Stderr, quiet.Stdout)
		}
	}
}

func TestWrongCallsHaveStatusTwo(t *testing.T) {
	a := writeFile(t, filepath.Join(t.TempDir(), "a.csv"), "ra,dec\n1,2\n")
	for flags, phrase := range map[string]string{
		"--radius 1parsec": "not an angle", "--radius -1": "more than 0", "--radius 181deg": "180deg", "--find nearest": "best1",
		"--join full": "1or2", "--runner dataflow": "--runner", "--memory 4": "4GiB", "-o out.hdf5": ".parquet", "--raduis 2": "--raduis",
		"--sigma 3": "--error1", "--ra3 x": "catalogue 3", "--epoch 2000": "--pm1", "--neighbours 2 --find best": "--neighbours",
		"-o " + a + " --overwrite": "is an input", "--summary " + a: "is also the input",
		"--summary " + writeFile(t, a+".other", "ra,dec"): "not JSON",
	} {
		wantFailure(t, testkit.Run(t, append([]string{"match", a, a}, strings.Fields(flags)...)...), wrongCall, phrase)
	}
}

func TestConfigSetsFlagsThatTheCommandLineDoesNot(t *testing.T) {
	dir := t.TempDir()
	a := writeFile(t, filepath.Join(dir, "a.csv"), "id,ra,dec\n1,10,20\n2,10,20.01\n")
	config := writeFile(t, filepath.Join(dir, "job.yaml"), "radius: 1arcmin\ncolumns1: [id]\nkeep-order: yes\njoin: 1not2\n")
	if got := testkit.Succeed(t, "match", a, "--config", config, "--join", "inner"); !strings.HasPrefix(got.Stdout, "id_1,id_2,sep_arcsec\n1,2,3") {
		t.Errorf("got %q", got.Stdout)
	}
	wantFailure(t, testkit.Run(t, "match", a, a, "--config", writeFile(t, config, "find: all\nraduis: 2\n")), wrongCall, "line 2", `"raduis"`)
}

func TestIfChangedSkipsOnlyAnEqualJob(t *testing.T) {
	for _, name := range []string{"out.csv", "out/"} {
		a := writeFile(t, filepath.Join(t.TempDir(), "a.csv"), "ra,dec\n1,2\n")
		out := t.TempDir() + "/" + name
		ran := func(flags ...string) bool {
			return !strings.Contains(testkit.Succeed(t, append([]string{"match", a, a, "-o", out, "--if-changed", "--overwrite"}, flags...)...).Stderr, "up to date")
		}
		if !ran() || ran() || ran("--workers", "1") || !ran("--radius", "2") || ran("--radius", "2") {
			t.Errorf("%s: the options are not compared", name)
		}
		writeFile(t, a, "ra,dec\n1,2.5\n")
		if !ran("--radius", "2") {
			t.Errorf("%s: a changed input is not noticed", name)
		}
	}
}
