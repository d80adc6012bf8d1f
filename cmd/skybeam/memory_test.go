//go:build linux

package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/skybeam-project/skybeam/internal/testkit"
)

// wantPeakWithin runs a job, and checks that its peak is under 1.25 times its budget.
func wantPeakWithin(t *testing.T, budgetMiB int64, args ...string) testkit.Outcome {
	t.Helper()
	dir := t.TempDir()
	defer os.RemoveAll(dir)
	out := testkit.Run(t, append(args, "-o", dir+"/out.parquet", "--memory", fmt.Sprint(budgetMiB, "MiB"))...)
	if peak := out.State.SysUsage().(*syscall.Rusage).Maxrss >> 10; peak > budgetMiB*5/4 {
		t.Errorf("%v peaks at %d MiB", args, peak)
	}
	return out
}

func wantRunWithin(t *testing.T, budgetMiB int64, args ...string) {
	t.Helper()
	if out := wantPeakWithin(t, budgetMiB, args...); out.Status != 0 {
		t.Errorf("%v fails: %s", args, out.Stderr)
	}
}

// writeClumps writes rows that are scattered by so many arcseconds about the first of some fixed places.
func writeClumps(t *testing.T, rows, places int, scatter float64) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "clumps.csv")
	file, err := os.Create(path)
	testkit.Must(t, err)
	defer file.Close()
	r, text := rand.New(rand.NewPCG(uint64(rows), 1)), []byte("ra,dec\n")
	for row := range rows {
		place := row % places
		text = fmt.Appendf(text, "%.7f,%.7f\n", float64(place%300)+scatter*r.NormFloat64()/3600, float64(place/300)+scatter*r.NormFloat64()/3600)
		// A child's peak starts from its parent's, so this process must stay small.
		if len(text) > 1<<20 || row == rows-1 {
			_, err := file.Write(text)
			testkit.Must(t, err)
			text = text[:0]
		}
	}
	return path
}

// Both the rows that are shuffled and the result are several times the budget.
func TestPeakMemoryOfLargeResults(t *testing.T) {
	testkit.Long(t)
	a, b := makeSky(t, "--rows1", "3e6", "--rows2", "3e6", "--wide")
	small, _ := makeSky(t, "--rows1", "6000", "--rows2", "1")
	wantRunWithin(t, 512, "match", a, b, "--join", "outer", "--workers", "8")
	wantRunWithin(t, 512, "match", small, small, "--radius", "180deg", "--workers", "8")
}

// A budget is a bound only from 512 MiB, and it takes millions of rows to press on that, so only one job is quick.
func TestPeakMemoryInEveryMode(t *testing.T) {
	objects, detections := writeClumps(t, 6000, 6000, 0), writeClumps(t, 6_000_000, 6000, 0.1)
	var jobs [][]string
	for i, flags := range []string{
		"--find all", "--find best1 --join outer", "--find best2", "--find mutual --join 1xor2", "--find best --join outer", "--neighbours 500 --counts",
		"--error1 0.1arcsec --error2 0.1arcsec --probability", "--error1 0.5arcsec --find best",
	} {
		for _, files := range [][]string{{objects, detections}, {detections, objects}}[:2-i/5%2] {
			jobs = append(jobs, append([]string{"match", files[0], files[1], "--workers", fmt.Sprint(2 + 6*(i%2))}, strings.Fields(flags)...))
		}
	}
	jobs = append(jobs, []string{"match", objects, detections, detections}, []string{"group", detections, "--keep", "first"})
	for i := range testkit.Rounds(1, len(jobs)) {
		wantRunWithin(t, 512, jobs[i]...)
	}
}

func TestPeakMemoryOfPiles(t *testing.T) {
	testkit.Long(t)
	wantRunWithin(t, 512, "match", writeClumps(t, 5000, 1, 0), "--join", "1not2") // at RA 0 and Dec 0
	one, partners := writeClumps(t, 1, 1, 0), writeClumps(t, 5_000_000, 1, 0.1)
	for _, find := range []string{"all", "best2", "mutual"} {
		wantRunWithin(t, 512, "match", one, partners, "--find", find)
	}
}

// These cannot be cut smaller. Each is refused in time, with a budget that works.
func TestCrowdsAreRefusedWithABudgetThatWorks(t *testing.T) {
	one, pile, crowd := writeClumps(t, 1, 1, 0), writeClumps(t, 3000, 1, 0.1), writeClumps(t, 2_200_000, 1, 0.1)
	jobs := [][]string{{"match", one, crowd, "--find", "best"}, {"group", crowd}, {"match", pile, "--find", "best", "--error1", "1arcsec"}}
	for i := range testkit.Rounds(1, len(jobs)) {
		out := wantPeakWithin(t, 512, jobs[i]...)
		wantFailure(t, out, failed, "within reach of each other")
		var budget int64
		_, err := fmt.Sscanf(regexp.MustCompile(`--memory \d+MiB`).FindString(out.Stderr), "--memory %dMiB", &budget)
		testkit.Must(t, err)
		wantRunWithin(t, budget, jobs[i]...)
	}
}

func TestTinyBlocksOfIndexesAreFew(t *testing.T) {
	a, b := makeSky(t, "--rows1", "300", "--rows2", "500")
	for _, path := range []string{a, b} {
		testkit.Succeed(t, "index", path, "-o", path+".hats")
	}
	wantRunWithin(t, 512, "match", a+".hats", b+".hats", "--radius", "5", "--block-rows", "1")
}

// Each of these would search for many minutes, and write nothing meanwhile.
func TestLongSearchesStop(t *testing.T) {
	pile := writeClumps(t, 300_000, 1, 0)
	for _, flags := range []string{"--find best1", "--find best2", "--find mutual", "--counts --find best1", "--probability"} {
		dir := t.TempDir()
		cmd := testkit.Command(t, append([]string{"match", pile, "--error1", "1arcsec", "-o", dir + "/out.csv"}, strings.Fields(flags)...)...)
		wait := testkit.Start(t, cmd)
		waitFor(t, "the search", func() bool { return processorTicks(cmd.Process.Pid) > 60 })
		testkit.Must(t, cmd.Process.Signal(syscall.SIGTERM))
		wantFailure(t, wait(), failed, "interrupted")
	}
}

// processorTicks returns the hundredths of a second for which a process has computed.
func processorTicks(pid int) (ticks int) {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if fields := strings.Fields(string(stat)); len(fields) > 13 {
		_, _ = fmt.Sscan(fields[13], &ticks) // 0 will do
	}
	return ticks
}
