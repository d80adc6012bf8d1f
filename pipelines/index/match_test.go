package index_test

import (
	"fmt"
	"io/fs"
	"math"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/skybeam-project/skybeam/internal/testkit"
	"github.com/skybeam-project/skybeam/runners/clustertest"
)

// pair is two catalogues, raw and indexed. Their footprints differ, and their margin is 30 arcsec.
type pair struct{ a, b, indexedA, indexedB string }

func newPair(t *testing.T, seed uint64) pair {
	r, dir := rand.New(rand.NewPCG(seed, 0)), t.TempDir()
	p := pair{indexedA: filepath.Join(dir, "a"), indexedB: filepath.Join(dir, "b")}
	rows := [][2]int{{1500, 2500}, {60, 3000}, {3000, 60}}[seed%3]
	p.a = sky(r, 0, rows[0], 0.07, crowds[:4]).WriteCSV(t, p.indexedA+".csv")
	p.b = sky(r, 1e6, rows[1], 0.05, slices.Delete(slices.Clone(crowds), 3, 4)).WriteCSV(t, p.indexedB+".csv")
	for _, index := range []string{p.indexedA, p.indexedB} {
		leafRows := fmt.Sprint([]int{30, 200, 5000}[r.IntN(3)])
		run(t, "index", index+".csv", "-o", index, "--margin", "30", "--leaf-rows", leafRows)
	}
	return p
}

var modes = []string{
	"--find all", "--find best1", "--find best2", "--find mutual --join 1or2", "--find best --join 1xor2", "--neighbours 3 --counts",
	"--join all1 --where2 mag<5", "--find best1 --join all2 --where1 mag>2", "--cone 0,0,3arcmin --join 1or2", "--box 359.98,91,-1,41.82 --find best1",
	"--find best1 --join outer", "--error1 mag:arcsec --error2 9arcsec", "--error1 12arcsec", "--block-rows 100 --find best",
}

func TestIndexedAndRawRunsGiveTheSameRows(t *testing.T) {
	for seed := range testkit.Rounds(1, 3) {
		p := newPair(t, uint64(seed))
		for i, mode := range modes {
			if seed > 0 && i%2 == seed%2 && i > 1 {
				continue
			}
			// The radius is within the margin, at it, and above it.
			flags := append(strings.Fields(mode), "--radius", []string{"20", "30", "200"}[(i+seed)%3])
			want := run(t, append([]string{"match", p.a, p.b}, flags...)...)
			if len(want.Rows) == 0 {
				t.Errorf("seed %d, %v: there are no rows to compare", seed, flags)
			}
			for n, inputs := range [][]string{{p.indexedA, p.indexedB}, {p.a, p.indexedB}, {p.indexedA, p.b}} {
				got := run(t, slices.Concat([]string{"match"}, inputs, flags)...)
				checkSame(t, []any{seed, n, flags}, got, want)
				if !slices.EqualFunc(got.Rows, want.Rows, slices.Equal) {
					t.Errorf("seed %d, inputs %d: the order differs", seed, n)
				}
				if n == 0 && i < 2 && got.count("packs") != 0 {
					t.Errorf("%v: two indexed catalogues were shuffled", flags)
				}
			}
		}
	}
}

func TestOtherJobsGiveTheSameRowsIndexed(t *testing.T) {
	p := newPair(t, 3)
	for _, job := range []string{"match A --radius 25", "match A B A --radius 40 --find best1", "group A --radius 25", "group B --radius 60 --keep min:mag", "cone A 0 -0.01 4arcmin"} {
		with := func(a, b string) []string {
			words := strings.Fields(job)
			for i, word := range words {
				if path, ok := map[string]string{"A": a, "B": b}[word]; ok {
					words[i] = path
				}
			}
			return words
		}
		checkSame(t, job, run(t, with(p.indexedA, p.indexedB)...), run(t, with(p.a, p.b)...))
	}
}

func TestALostMarginLosesNoPair(t *testing.T) {
	p := newPair(t, 6)
	want := run(t, "match", p.a, p.b, "--radius", "25")
	checkSame(t, "foreign", run(t, "match", asForeign(t, p.indexedA), asForeign(t, p.indexedB), "--radius", "25"), want)
	testkit.Must(t, os.RemoveAll(filepath.Join(p.indexedB, "margin")))
	checkSame(t, "removed", run(t, "match", p.indexedA, p.indexedB, "--radius", "25"), want)
}

func TestRowsThatStrayOverTheirLeafsEdgeAreMatched(t *testing.T) {
	r, dir := rand.New(rand.NewPCG(7, 7)), t.TempDir()
	var raw, foreign [2]string
	for i := range raw {
		// Rows crowd within 0.4 arcsec of the corners, and are placed by a position that is up to 0.05 arcsec off.
		table := sky(r, 1000*i, 300, 1e-4, crowds[1:4])
		table.Names = append(table.Names, "x", "y")
		table.Rows = slices.DeleteFunc(table.Rows, func(row []string) bool { return row[1] == "" || row[2] == "" })
		for n, row := range table.Rows {
			p, _ := pointOf(row)
			table.Rows[n] = append(row, testkit.Float(p.RA+2e-5*(r.Float64()-0.5)), testkit.Float(p.Dec+2e-5*(r.Float64()-0.5)))
		}
		raw[i] = table.WriteCSV(t, filepath.Join(dir, fmt.Sprint(i, ".csv")))
		run(t, "index", raw[i], "-o", raw[i]+".hats", "--ra1", "x", "--dec1", "y", "--leaf-rows", "20", "--margin", "1mas")
		foreign[i] = asForeign(t, raw[i]+".hats")
		properties := fmt.Sprintf("dataproduct_type=object\nhats_nrows=%d\nhats_col_ra=ra\nhats_col_dec=dec\nhats_cols_default=id\n", len(table.Rows))
		testkit.Must(t, os.WriteFile(filepath.Join(foreign[i], "hats.properties"), []byte(properties), 0o666))
	}
	for _, flags := range [][]string{{"--join", "outer"}, {"--cone", "0,0,0.3"}, {"--join", "2not1", "--block-rows", "10"}} {
		flags = append(flags, "--radius", "60mas", "--columns1", "id", "--columns2", "id")
		want := run(t, append([]string{"match", raw[0], raw[1]}, flags...)...)
		checkSame(t, flags, run(t, append([]string{"match", foreign[0], foreign[1]}, flags...)...), want)
		checkSame(t, flags, run(t, append([]string{"match", raw[0], foreign[1]}, flags...)...), want)
	}
}

func TestLeavesAndBlocksLargerThanMemory(t *testing.T) {
	dir := t.TempDir()
	in := func(name string) string { return filepath.Join(dir, name) }
	run(t, "synth", dir, "--rows1", "3e4", "--rows2", "6e4", "--sky", "field")
	for _, name := range []string{"a", "b"} {
		run(t, "index", in(name+".parquet"), "-o", in(name), "--memory", "8MiB")
	}
	want := run(t, "match", in("a.parquet"), in("b.parquet"), "--find", "best1")
	checkSame(t, "8MiB", run(t, "match", in("a"), in("b"), "--find", "best1", "--memory", "8MiB"), want)
}

func TestAFixedOrderChangesOnlyTheWork(t *testing.T) {
	p := newPair(t, 0)
	for _, find := range []string{"all", "best1"} {
		want, copies := run(t, "match", p.a, p.b, "--radius", "17", "--find", find), 0
		for _, order := range []string{"1", "9", "13"} {
			got := run(t, "match", p.indexedA, p.indexedB, "--radius", "17", "--find", find, "--order", order)
			checkSame(t, order, got, want)
			if got.count("cell_copies") <= copies {
				t.Errorf("order %s makes %d copies, and a lower one %d", order, got.count("cell_copies"), copies)
			}
			copies = got.count("cell_copies")
		}
	}
	checkRefused(t, 2, "at most 13", "match", p.a, p.b, "--radius", "17", "--order", "14")
}

func TestAMatchWrittenAsHATSHasItsRows(t *testing.T) {
	p := newPair(t, 0)
	for _, flags := range [][]string{{"--join", "1or2"}, {"--columns1", "id"}, {"--join", "all1"}} {
		out, match := filepath.Join(t.TempDir(), "out.hats"), append([]string{"match", p.a, p.indexedB, "--radius", "20"}, flags...)
		run(t, append(match, "-o", out)...)
		checkSame(t, flags, run(t, "match", out, p.a, "--join", "1not2", "--where2", "id<0"), run(t, match...))
	}
}

func TestPublishedCatalogues(t *testing.T) {
	pairs := testkit.Shared(t, "catalogs/pairs")
	for _, c := range []struct {
		a, b    string
		matched int
	}{{"gaia_catwise/gaia", "gaia_catwise/catwise", 10570}, {"ps1_delve/ps1_small", "ps1_delve/delve_small", 64}} {
		got := run(t, "match", filepath.Join(pairs, c.a), filepath.Join(pairs, c.b))
		if got.count("matched_rows") != c.matched || got.count("packs") != 0 {
			t.Errorf("%s: %v; SciPy matches %d rows", c.a, got.summary, c.matched)
		}
		// A row's own error, here the same for all, makes the job read the leaves as splits.
		outer := []string{"match", filepath.Join(pairs, c.b), filepath.Join(pairs, c.a), "--join", "1xor2"}
		if stored, shuffled := run(t, outer...), run(t, append(outer, "--error1", "1arcsec")...); !slices.EqualFunc(stored.Rows, shuffled.Rows, slices.Equal) {
			t.Errorf("%s comes in another order when it is shuffled", c.b)
		}
	}

	dir := filepath.Join(pairs, "ps1_delve")
	got := run(t, "match", filepath.Join(dir, "ps1_small"), filepath.Join(dir, "delve_small"), "--find", "best1", "--radius", "3600",
		"--columns1", "objID", "--columns2", "QUICK_OBJECT_ID")
	want := testkit.ReadTable(t, filepath.Join(dir, "expected_nearest.csv"))
	if len(got.Rows) != len(want.Rows) {
		t.Fatalf("%d rows; LSDB finds %d", len(got.Rows), len(want.Rows))
	}
	for i, row := range got.Rows {
		ours, _ := strconv.ParseFloat(row[2], 64)
		theirs, _ := strconv.ParseFloat(want.Rows[i][3], 64)
		if !slices.Equal(row[:2], want.Rows[i][1:3]) || math.Abs(ours-theirs) > 1e-6 {
			t.Fatalf("row %v; LSDB has %v", row, want.Rows[i])
		}
	}
}

// countingWriter adds up the bytes that a server sends.
type countingWriter struct {
	http.ResponseWriter
	bytes *atomic.Int64
}

func (w countingWriter) Write(p []byte) (int, error) {
	w.bytes.Add(int64(len(p)))
	return w.ResponseWriter.Write(p)
}

func TestLookUpsOnTheWebReadLittle(t *testing.T) {
	dir := t.TempDir()
	in := func(name string) string { return filepath.Join(dir, name) }
	run(t, "synth", dir, "--rows1", "4", "--rows2", "2e6", "--sky", "uniform")
	size := run(t, "index", in("b.parquet"), "-o", in("b")).count("bytes")
	run(t, "index", in("a.parquet"), "-o", in("a"))
	var sent atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if info, err := fs.Stat(os.DirFS(dir), r.URL.Path[1:]); err != nil || info.IsDir() {
			http.Error(w, "", http.StatusForbidden) // as a bucket that cannot be listed
			return
		}
		http.ServeFileFS(countingWriter{w, &sent}, r, os.DirFS(dir), r.URL.Path)
	}))
	defer server.Close()
	for _, job := range []func(b string) []string{
		func(b string) []string { return []string{"cone", b, "120", "-30", "1deg"} },
		func(b string) []string { return []string{"match", in("a.parquet"), b} },
		func(b string) []string { return []string{"match", in("a"), b} },
		func(b string) []string { return []string{"match", b, b, "--cone", "120,-30,1deg"} },
	} {
		sent.Store(0)
		got := run(t, job(server.URL+"/b")...)
		checkSame(t, job("b"), got, run(t, job(in("b.parquet"))...))
		if len(got.Rows) == 0 || sent.Load() > int64(size)/15 {
			t.Errorf("%v: %d rows, from %d bytes of %d", job("b"), len(got.Rows), sent.Load(), size)
		}
	}
}

func TestIndexedRunsOnClusters(t *testing.T) {
	clustertest.SkipUnlessEnabled(t)
	p := newPair(t, 0)
	for engine, jobs := range map[clustertest.Engine][][]string{
		clustertest.Flink: {{p.indexedA, "--radius", "20"}, {p.a, "--radius", "200", "--find", "best1", "--cone", "0,0,5arcmin"}},
		clustertest.Spark: {{p.indexedA, "--radius", "200", "--find", "best", "--join", "outer"}},
	} {
		t.Run(string(engine), func(t *testing.T) {
			cluster := clustertest.New(t, clustertest.Config{Engine: engine})
			onCluster := []string{"--runner", string(engine), "--master", cluster.Master, "--staging", t.TempDir()}
			indexedB := filepath.Join(t.TempDir(), "b")
			run(t, append([]string{"index", p.b, "-o", indexedB, "--margin", "30", "--leaf-rows", "200"}, onCluster...)...)
			for _, job := range jobs {
				a, flags := job[0], job[1:]
				checkSame(t, job, run(t, slices.Concat([]string{"match", a, indexedB}, flags, onCluster)...), run(t, append([]string{"match", p.a, p.b}, flags...)...))
			}
		})
	}
}
