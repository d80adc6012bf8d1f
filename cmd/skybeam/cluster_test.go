//go:build unix

package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skybeam-project/skybeam/internal/storage/storagetest"
	"github.com/skybeam-project/skybeam/internal/testkit"
	"github.com/skybeam-project/skybeam/runners/clustertest"
)

type cluster struct {
	*clustertest.Cluster
	engine clustertest.Engine
}

// A job takes ten seconds or more on a cluster, however small it is. So each engine is started
// once, and a check that does not depend on the engine runs on only one of them.
func TestOnClusters(t *testing.T) {
	clustertest.SkipUnlessEnabled(t)
	roots := map[clustertest.Engine][]string{
		clustertest.Flink: {storagetest.GCS(t), storagetest.HDFS(t)},
		clustertest.Spark: {storagetest.S3(t)},
	}
	cloudSettings := slices.DeleteFunc(os.Environ(), func(setting string) bool {
		return !slices.ContainsFunc([]string{"AWS_", "GOOGLE_", "GCE_", "STORAGE_", "HADOOP_"}, func(p string) bool { return strings.HasPrefix(setting, p) })
	})
	for _, engine := range []clustertest.Engine{clustertest.Flink, clustertest.Spark} {
		t.Run(string(engine), func(t *testing.T) {
			c := cluster{clustertest.New(t, clustertest.Config{Engine: engine, Env: cloudSettings}), engine}
			t.Run("local rows", c.testLocalRows)
			t.Run("storage", func(t *testing.T) { c.testStorage(t, roots[engine]) })
			t.Run("a job of the service", c.testServiceJob)
			t.Run("bad input", c.testBadInput)
			t.Run("interrupt", c.testInterrupt)
			// These come last, since they leave the cluster to recover.
			t.Run("lost worker and executor", c.testLosses)
			t.Run("killed launcher", c.testKilledLauncher)
		})
	}
}

func (c cluster) with(args ...string) []string {
	return slices.Concat(args, []string{"--runner", string(c.engine), "--master", c.Master})
}

func (c cluster) checkSame(t *testing.T, args ...string) {
	t.Helper()
	if got, want := localLines(t, c.with(args...)...), localLines(t, args...); !slices.Equal(got, want) || len(want) == 0 {
		t.Errorf("%v gives %d rows that are not the local %d", args, len(got), len(want))
	}
}

func (c cluster) awaitNoWorkers(t *testing.T) {
	t.Helper()
	waitFor(t, "the workers to end", func() bool { return len(c.Workers()) == 0 })
}

func (c cluster) testLocalRows(t *testing.T) {
	a, b := makeSky(t, "--rows1", "2e4", "--rows2", "6e4", "--sky", "field", "--wide", "--format", "csv")
	t.Chdir(filepath.Dir(a)) // the workers have another
	c.checkSame(t, "match", "a.csv", "b.csv", "--radius", "30", "--find", "best", "--join", "outer", "--block-rows", "2000")
	if c.engine == clustertest.Spark {
		c.checkSame(t, "group", b, "--radius", "15", "--keep", "min:mag0", "--block-rows", "2000")
		return
	}
	c.checkSame(t, "match", a, b, "--error1", "flux0:arcsec", "--error2", "flux1:arcsec", "--probability", "--find", "mutual", "--counts",
		"--pm1", "mag0,mag1:mas/yr", "--epoch1", "2016", "--epoch2", "flags")
	c.testProjects(t)
	pairs := testkit.Shared(t, "catalogs/pairs")
	c.checkSame(t, "match", pairs+"/fermi_allsky/3fhl.fit.gz", pairs+"/fermi_allsky/3fgl.fit.gz", "--radius", "360", "--find", "best1")
	c.checkSame(t, "match", pairs+"/gaia_catwise/gaia/*/dataset/*/*/Npix=512.parquet", pairs+"/gaia_catwise/catwise/*/dataset/*/*/Npix=512.parquet")
}

// The inputs have several splits, and the output is uploaded in several parts.
func (c cluster) testStorage(t *testing.T, roots []string) {
	a, b := makeSky(t, "--rows1", "5e5", "--rows2", "2e6")
	want := localLines(t, "match", a, b)
	for i, root := range roots {
		out := root + []string{"/out.parquet", "/out/"}[i%2]
		testkit.Succeed(t, c.with("match", upload(t, root, a), upload(t, root, b), "-o", out, "--worker-path", testkit.Command(t).Path)...)
		if got := linesAt(t, out); !slices.Equal(got, want) {
			t.Errorf("%s has %d rows that are not the local %d", out, len(got), len(want))
		}
	}
}

// writers returns the processes that have staged files with this prefix.
func writers(dir, prefix string) map[string]bool {
	ids := map[string]bool{}
	for _, file := range staged(dir, prefix) {
		ids[strings.Split(filepath.Base(file), "-")[1]] = true
	}
	return ids
}

// Each engine loses a worker in one stage and an executor in the other, so that the two have all four cases.
func (c cluster) testLosses(t *testing.T) {
	a, b := makeSky(t, "--rows1", "2e6", "--rows2", "9.4e6")
	args := []string{"match", a, b, "--radius", "20", "--find", "best1", "--memory", "64MiB", "--columns1", "id", "--columns2", "id", "--keep-order=false"}
	want := localLines(t, args...)
	stages := []string{"rows", "piece"} // spills show that Partition is at work, and pieces that Match is
	if c.engine == clustertest.Spark {
		slices.Reverse(stages)
	}
	killWorker := func() error { return c.KillWorker(c.Workers()[0]) }
	killExecutor := func() error { return c.KillExecutor(c.Executors()[0]) }
	for i, kill := range []func() error{killWorker, killExecutor} {
		dir := t.TempDir()
		out := filepath.Join(dir, "out.parquet")
		wait := testkit.Start(t, testkit.Command(t, c.with(append(args, "-o", out)...)...))
		waitFor(t, stages[i]+" from both workers", func() bool { return len(writers(dir, stages[i])) == 2 })
		testkit.Must(t, kill())
		if end := wait(); end.Status != 0 {
			t.Fatal(end.Stderr)
		}
		if got := linesAt(t, out); !slices.Equal(got, want) || namesIn(dir) != "out.parquet" {
			t.Errorf("after a kill during %s: %d rows against %d, beside %s", stages[i], len(got), len(want), namesIn(dir))
		}
	}
}

func (c cluster) testBadInput(t *testing.T) {
	bad := writeFile(t, filepath.Join(t.TempDir(), "bad.csv"), "ra,dec\n"+strings.Repeat("1,2\n", 1e5)+"1,187\n")
	dir := t.TempDir()
	wantFailure(t, testkit.Run(t, c.with("match", bad, bad, "-o", dir+"/out.parquet")...), failed, "bad.csv, line 100002: dec is 187")
	c.awaitNoWorkers(t)
	if namesIn(dir) != "" {
		t.Errorf("a failed job leaves %s", namesIn(dir))
	}
}

func (c cluster) testInterrupt(t *testing.T) {
	dir := t.TempDir()
	cmd, wait := endless(t, dir, c.with("-o", dir+"/out.parquet")...)
	testkit.Must(t, cmd.Process.Signal(os.Interrupt))
	wantFailure(t, wait(), failed, "interrupted")
	c.awaitNoWorkers(t)
	if namesIn(dir) != "" {
		t.Errorf("a cancelled job leaves %s", namesIn(dir))
	}
}

// Nothing is written, so that the disk does not fill while the lease runs out.
func (c cluster) testKilledLauncher(t *testing.T) {
	a, b := makeSky(t, "--rows1", "1e6", "--rows2", "1e6")
	dir := t.TempDir()
	cmd := testkit.Command(t, c.with("match", a, b, "--radius", "180deg", "--join", "1not2", "-o", dir+"/out.parquet")...)
	wait := testkit.Start(t, cmd)
	waitFor(t, "packs", func() bool { return len(staged(dir, "rows")) > 0 })
	testkit.Must(t, cmd.Process.Kill())
	wait()
	c.awaitNoWorkers(t)
	if strings.Contains(namesIn(dir), "out") {
		t.Errorf("a killed launcher leaves %s", namesIn(dir))
	}
}

func TestUnreachableMasterIsOneLine(t *testing.T) {
	a := writeFile(t, filepath.Join(t.TempDir(), "a.csv"), "ra,dec\n1,2\n")
	wantFailure(t, testkit.Run(t, "match", a, a, "-o", t.TempDir()+"/out/", "--runner", "flink", "--master", "127.0.0.1:1"), failed, "127.0.0.1:1")
}
