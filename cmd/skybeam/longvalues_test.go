//go:build linux

package main

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"strconv"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/skybeam-project/skybeam/internal/front/words"
	"github.com/skybeam-project/skybeam/internal/testkit"
)

// writeRepeats writes a small file in whose last rows one long text is repeated, to about so many bytes.
func writeRepeats(t *testing.T, r *rand.Rand, textBytes, allBytes int) (path string, rows int) {
	type row struct {
		RA   float64 `parquet:"ra"`
		Dec  float64 `parquet:"dec"`
		Text string  `parquet:"text,dict"`
	}
	all, long := make([]row, 50_000), strings.Repeat("y", textBytes)
	for i := range all {
		all[i] = (row{360 * r.Float64(), 80 * r.Float64(), "x"})
		if i >= len(all)-allBytes/textBytes {
			all[i].Text = long
		}
	}
	path = filepath.Join(t.TempDir(), "long.parquet")
	testkit.Must(t, parquet.WriteFile(path, all, parquet.Compression(&parquet.Snappy), parquet.SkipPageBounds("text"), parquet.SkipPageStatistics("text")))
	return path, len(all)
}

// joinWithin keeps all the rows of a file, and checks the job's peak if it succeeds.
func joinWithin(t *testing.T, path string, rows, mebibytes int) testkit.Outcome {
	t.Helper()
	other := writeFile(t, filepath.Join(t.TempDir(), "b.csv"), "ra,dec\n1,-2\n")
	// A child's peak starts from its parent's, which writing the file has raised.
	debug.FreeOSMemory()
	testkit.Must(t, os.WriteFile("/proc/self/clear_refs", []byte("5"), 0))
	out := wantPeakWithin(t, int64(mebibytes), "match", path, other, "--join", "left", "--workers", "8")
	if out.Status == 0 && !strings.Contains(out.Stderr, "Wrote "+words.Counted(int64(rows), "row")) {
		t.Errorf("want %d rows: %s", rows, out.Stderr)
	}
	return out
}

func TestADictionaryThatExpandsStaysWithinTheBudget(t *testing.T) {
	r := rand.New(rand.NewPCG(11, 0))
	path, rows := writeRepeats(t, r, 200_000+r.IntN(800_000), 700<<20)
	if out := joinWithin(t, path, rows, 512); out.Status != 0 {
		t.Error(out.Stderr)
	}
}

func TestWhatCannotBeCutIsRefusedWithABudgetThatWorks(t *testing.T) {
	r := rand.New(rand.NewPCG(12, 0))
	size := 45<<20 + r.IntN(5<<20)
	path, rows := writeRepeats(t, r, size, size)
	out := joinWithin(t, path, rows, 512)
	wantFailure(t, out, failed, path, "column text has a value of")
	advice := regexp.MustCompile(`pass --memory (\d+)MiB`).FindStringSubmatch(out.Stderr)
	if advice == nil {
		t.Fatal("no budget is named")
	}
	enough, _ := strconv.Atoi(advice[1])
	if out := joinWithin(t, path, rows, enough); out.Status != 0 {
		t.Error(out.Stderr)
	}
}
