//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/skybeam-project/skybeam/internal/testkit"
)

// eachOldOutput gives test a folder that holds only a finished output, and checks afterwards that it still does.
func eachOldOutput(t *testing.T, test func(t *testing.T, dir, out string)) {
	small := writeFile(t, filepath.Join(t.TempDir(), "small.csv"), "ra,dec\n1,2\n")
	for _, name := range []string{"out.parquet", "out/"} {
		t.Run(strings.ReplaceAll(name, "/", "-folder"), func(t *testing.T) {
			dir := t.TempDir()
			out := dir + "/" + name
			testkit.Succeed(t, "match", small, small, "-o", out)
			test(t, dir, out)
			if names, rows := namesIn(dir), testkit.ReadTable(t, out).Lines(); names != strings.TrimSuffix(name, "/") || len(rows) != 1 || rows[0] != "1,2,1,2,0" {
				t.Errorf("the folder now has %q, and the output %d rows", names, len(rows))
			}
		})
	}
}

func TestBadInputHarmsNothing(t *testing.T) {
	a, b := makeSky(t, "--rows1", "1000", "--rows2", "200000", "--format", "csv")
	parquet, _ := makeSky(t, "--rows1", "1000", "--rows2", "1")
	in := t.TempDir()
	cut := func(path string, less int) string {
		text := readFile(t, path)
		return writeFile(t, filepath.Join(in, "cut"+filepath.Ext(path)), text[:len(text)-less])
	}
	cases := []struct{ args, phrases []string }{
		{[]string{a, cut(parquet, 100)}, []string{"cut.parquet", "cut short"}},
		{[]string{a, cut(b, 30)}, []string{"cut.csv", "line 200001", "cut short"}},
		{[]string{a, b, "--columns2", "flux"}, []string{"b.csv", `"flux"`, "id, ra, dec"}},
		{[]string{a, writeFile(t, filepath.Join(in, "xy.csv"), "x,y\n1,2\n")}, []string{"xy.csv", "--ra2", "x, y"}},
		{[]string{a, writeFile(t, filepath.Join(in, "two.csv"), "ra_a,ra_b,dec\n1,2,3\n")}, []string{"--ra2", "ra_a, ra_b, dec"}},
		{[]string{a, writeFile(t, filepath.Join(in, "187.csv"), readFile(t, b)+"5,45,187\n")}, []string{"187.csv, line 200002: dec is 187", "--ra2 dec"}},
		{[]string{a, filepath.Join(in, "none.csv")}, []string{"none.csv"}},
	}
	eachOldOutput(t, func(t *testing.T, _, out string) {
		wantFailure(t, testkit.Run(t, "match", a, b, "-o", out), failed, "--overwrite")
		for i, c := range cases {
			runner := []string{"direct", "prism"}[i%2]
			wantFailure(t, testkit.Run(t, append([]string{"match", "-o", out, "--overwrite", "--runner", runner}, c.args...)...), failed, c.phrases...)
		}
	})
}

// endless starts a job of 1e10 pairs, and returns once it is writing them.
func endless(t *testing.T, dir string, flags ...string) (*exec.Cmd, func() testkit.Outcome) {
	t.Helper()
	a, b := makeSky(t, "--rows1", "1e5", "--rows2", "1e5")
	cmd := testkit.Command(t, append([]string{"match", a, b, "--radius", "180deg", "--memory", "32MiB", "--keep-order=false", "--overwrite"}, flags...)...)
	wait := testkit.Start(t, cmd)
	waitFor(t, "a piece", func() bool { return len(staged(dir, "piece")) > 0 })
	return cmd, wait
}

func TestInterruptRemovesStaging(t *testing.T) {
	eachOldOutput(t, func(t *testing.T, dir, out string) {
		for runner, signal := range map[string]os.Signal{"direct": os.Interrupt, "prism": syscall.SIGTERM} {
			cmd, wait := endless(t, dir, "-o", out, "--runner", runner)
			testkit.Must(t, cmd.Process.Signal(signal))
			wantFailure(t, wait(), failed, "interrupted")
		}
	})
}

func TestNextJobClearsWhatAKilledOneLeft(t *testing.T) {
	eachOldOutput(t, func(t *testing.T, dir, out string) {
		cmd, wait := endless(t, dir, "-o", out)
		testkit.Must(t, cmd.Process.Kill())
		wait()
		small := writeFile(t, filepath.Join(t.TempDir(), "small.csv"), "ra,dec\n1,2\n")
		testkit.Succeed(t, "match", small, small, "--staging", dir)
	})
}

func TestFullDiskHarmsNothing(t *testing.T) {
	if exec.Command("unshare", "-rm", "true").Run() != nil {
		t.Skip("a small disk needs a mount namespace")
	}
	a, b := makeSky(t)
	const script = `mount -t tmpfs -o size=1m small "$1" && cd "$1" && shift && echo old > out.csv || exit 9
		"$@"; status=$?; ls -A; cat out.csv; exit $status`
	for _, flags := range [][]string{{"-o", "out.csv"}, {"-o", "out/"}, {"-o", "out.csv", "--memory", "2MiB"}} {
		skybeam := testkit.Command(t, append([]string{"match", a, b, "--overwrite"}, flags...)...)
		out := testkit.Start(t, exec.Command("unshare", append([]string{"-rm", "sh", "-c", script, "sh", t.TempDir()}, skybeam.Args...)...))()
		wantFailure(t, out, failed, "no space left")
		if out.Stdout != "out.csv\nold\n" {
			t.Errorf("%v leaves %q", flags, out.Stdout)
		}
	}
}

func TestRacingJobsNeverMix(t *testing.T) {
	a, b := makeSky(t, "--rows1", "3e4", "--rows2", "3e4")
	for _, name := range []string{"out.parquet", "out/"} {
		out, sizes := t.TempDir()+"/"+name, map[int]bool{}
		var waits []func() testkit.Outcome
		for _, radius := range []string{"0.2", "0.4", "0.8"} {
			sizes[strings.Count(testkit.Succeed(t, "match", a, b, "--radius", radius).Stdout, "\n")-1] = true
		}
		for _, radius := range []string{"0.2", "0.4", "0.8"} {
			waits = append(waits, testkit.Start(t, testkit.Command(t, "match", a, b, "--radius", radius, "-o", out, "--overwrite")))
		}
		for _, wait := range waits {
			wait()
		}
		if rows := len(testkit.ReadTable(t, out).Rows); !sizes[rows] {
			t.Errorf("%s has %d rows, which no job gives: %v", name, rows, sizes)
		}
	}
}
