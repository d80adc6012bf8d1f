package index_test

import (
	"context"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/source/hats"
	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/internal/storage/storagetest"
	"github.com/skybeam-project/skybeam/internal/testkit"
	"github.com/skybeam-project/skybeam/pipelines"
	"github.com/skybeam-project/skybeam/pipelines/index"
)

func pointOf(row []string) (p healpix.Point, ok bool) {
	var err1, err2 error
	p.RA, err1 = strconv.ParseFloat(row[1], 64)
	p.Dec, err2 = strconv.ParseFloat(row[2], 64)
	return p, err1 == nil && err2 == nil
}

// checkStored compares an index's files with its input, whose ids count from 0. Margins are checked by brute force.
func checkStored(t *testing.T, dir string, input testkit.Table) {
	t.Helper()
	ctx := context.Background()
	c, err := hats.Open(ctx, dir)
	testkit.Must(t, err)
	read := func(leaf hats.Leaf) (ids []string) {
		data, err := storage.ReadFile(ctx, leaf.Path)
		testkit.Must(t, err)
		stored := testkit.ParseParquet(t, data)
		var keys []int64
		for _, row := range stored.Rows {
			key, _ := strconv.ParseInt(row[0], 10, 64)
			id, _ := strconv.Atoi(row[1])
			if p, ok := pointOf(row[1:]); !slices.Equal(row[1:6], input.Rows[id]) || row[6] != row[1] || ok && key != int64(healpix.FineCellAt(p)) {
				t.Fatalf("%s has %v for %v", leaf.Path, row, input.Rows[id])
			}
			keys, ids = append(keys, key), append(ids, row[1])
		}
		if !slices.IsSorted(keys) || int64(len(keys)) != leaf.Rows {
			t.Fatalf("%s is not %d sorted rows", leaf.Path, leaf.Rows)
		}
		return ids
	}
	own, near, total := map[string]healpix.Cell{}, map[string][]healpix.Cell{}, len(read(*c.NoPosition))
	for _, leaf := range c.Leaves {
		for _, id := range read(leaf) {
			own[id], total = leaf.Cell, total+1
		}
	}
	for _, leaf := range c.Margins {
		for _, id := range read(leaf) {
			near[id] = append(near[id], leaf.Cell)
		}
	}
	if total != len(input.Rows) || len(own) != int(c.Rows) {
		t.Fatalf("the index has %d rows of %d", total, len(input.Rows))
	}
	for _, row := range input.Rows {
		p, ok := pointOf(row)
		if ok && (!own[row[0]].Span().Holds(healpix.FineCellAt(p)) || slices.Contains(near[row[0]], own[row[0]])) {
			t.Fatalf("row %v is in leaf %v and margins %v", row, own[row[0]], near[row[0]])
		}
		for axis := 0; axis < 6 && ok; axis++ {
			v := p.Vector()
			v[axis/2] += float64(axis%2*2-1) * c.Margin.Radians()
			reached := healpix.FineCellAt(healpix.PointOf(v))
			if !slices.ContainsFunc(append(near[row[0]], own[row[0]]), func(c healpix.Cell) bool { return c.Span().Holds(reached) }) {
				t.Fatalf("row %v is not in the margin of the cell at %v", row, healpix.PointOf(v))
			}
		}
	}
}

func TestNightsAreAppendedOnEveryStorage(t *testing.T) {
	storagetest.Each(t, func(t *testing.T, root string) {
		r, dir := rand.New(rand.NewPCG(1, 1)), t.TempDir()
		var all testkit.Table
		job := index.Job{Output: storage.Join(root, "survey"), Append: true, LeafRows: 150, Margin: healpix.Arcmin}
		for night, where := range [][]healpix.Point{crowds[:2], crowds[1:3], crowds[4:]} {
			rows := sky(r, len(all.Rows), 300*(night%2+1), 0.5, where)
			job.Input = pipelines.Input{Path: rows.WriteCSV(t, filepath.Join(dir, fmt.Sprint(night, ".csv")))}
			all.Rows = append(all.Rows, rows.Rows...)
			result, err := index.Run(context.Background(), job)
			testkit.Must(t, err)
			checkStored(t, job.Output, all)
			if result.Rows != int64(len(all.Rows)) || result.RowsWithoutPosition == 0 {
				t.Errorf("night %d: %+v", night, result)
			}
		}
		if left, err := storage.List(context.Background(), job.Output); err != nil || len(left) != 3 {
			t.Errorf("the folder holds %v, %v", left, err)
		}
	})
}

func filesIn(t *testing.T, dir string) map[string]os.FileInfo {
	files := map[string]os.FileInfo{}
	testkit.Must(t, filepath.WalkDir(dir, func(path string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() {
			files[path], err = d.Info()
		}
		return err
	}))
	return files
}

// changed lists the files that are not the very ones of before.
func changed(t *testing.T, dir string, before map[string]os.FileInfo) (paths []string) {
	for path, info := range filesIn(t, dir) {
		if old, ok := before[path]; !ok || !os.SameFile(old, info) || !old.ModTime().Equal(info.ModTime()) {
			paths = append(paths, path)
		}
	}
	return paths
}

func TestAppendTouchesLittleAndIsWholeOrAbsent(t *testing.T) {
	r, dir := rand.New(rand.NewPCG(2, 2)), t.TempDir()
	in := func(name string) string { return filepath.Join(dir, name) }
	sky(r, 0, 3000, 20, crowds).WriteCSV(t, in("night1.csv"))
	run(t, "index", in("night1.csv"), "-o", in("survey"), "--leaf-rows", "100")
	before := filesIn(t, in("survey"))

	night := sky(r, 3000, 5, 0.001, crowds[4:])
	night.Rows[0][3] = "" // the first night has no gap in this column
	night.WriteCSV(t, in("night2.csv"))
	night.WriteCSV(t, in("renamed.csv"))
	for phrase, text := range map[string]string{
		"outside -90..90": "id,ra,dec,mag,name\n1,2,100,4,x\n", "column id": "id,ra,dec,mag,name\nx,2,3,4,x\n",
		"no column mag": "id,ra,dec,name\n1,2,3,x\n", "column z, which the index lacks": "id,ra,dec,mag,name,z\n1,2,3,4,x,1\n",
	} {
		testkit.Must(t, os.WriteFile(in("bad.csv"), []byte(text), 0o666))
		checkRefused(t, 1, phrase, "index", in("bad.csv"), "-o", in("survey"), "--append")
	}
	checkRefused(t, 2, "margin of 5arcsec", "index", in("night2.csv"), "-o", in("survey"), "--append", "--margin", "9")
	checkRefused(t, 1, "already exists", "index", in("night2.csv"), "-o", in("survey"))
	checkRefused(t, 2, "which is an input", "index", in("survey"), "-o", in("survey"), "--overwrite")
	checkRefused(t, 1, "will not be changed", "index", in("night2.csv"), "-o", dir+"/survey/catalog", "--overwrite")
	if again := run(t, "index", in("night1.csv"), "-o", in("survey"), "--leaf-rows", "100", "--if-changed"); again.summary["skipped"] != true {
		t.Error("--if-changed did the job again")
	}
	if paths := changed(t, in("survey"), before); len(paths) > 0 {
		t.Fatalf("failed runs changed %v", paths)
	}

	if got := run(t, "index", in("night*.csv"), "-o", in("survey"), "--append"); got.count("rows_added") != 5 || got.count("rows") != 3005 {
		t.Errorf("the second night came to %v", got.summary)
	}
	if paths := slices.DeleteFunc(changed(t, in("survey"), before), func(p string) bool { return !strings.Contains(p, "Npix=") }); len(paths) != 1 {
		t.Errorf("five rows in one leaf changed %v", paths)
	}
	before = filesIn(t, in("survey"))
	out := testkit.Succeed(t, "index", in("renamed.csv"), "-o", in("survey"), "--append")
	if paths := changed(t, in("survey"), before); len(paths) > 0 || !strings.Contains(out.Stderr, "already holds") {
		t.Errorf("the same file under another name changed %v: %s", paths, out.Stderr)
	}
	checkSame(t, "groups", run(t, "group", in("survey"), "--radius", "30arcmin"), run(t, "group", in("night*.csv"), "--radius", "30arcmin"))
}

func TestAppendsAtOnceLoseNoRows(t *testing.T) {
	r, dir := rand.New(rand.NewPCG(3, 3)), t.TempDir()
	out, want := filepath.Join(dir, "survey"), 0
	for round := range 2 { // the first round also races to start the index
		var waits []func() testkit.Outcome
		for i := range 4 {
			night := sky(r, 0, 100, 1, crowds).WriteCSV(t, filepath.Join(dir, fmt.Sprint(round, "-", i, ".csv")))
			waits = append(waits, testkit.Start(t, testkit.Command(t, "index", night, "-o", out, "--append")))
		}
		for _, wait := range waits {
			if wait().Status == 0 {
				want += 100
			}
		}
		if got := run(t, "group", out); len(got.Rows) != want || want < 100*(round+1) {
			t.Fatalf("the appends that succeeded had %d rows, and the index has %d", want, len(got.Rows))
		}
	}
}

func TestAnEmptyCatalogueIndexesAndMatches(t *testing.T) {
	dir := t.TempDir()
	empty := testkit.Table{Names: []string{"id", "ra", "dec"}}.WriteCSV(t, filepath.Join(dir, "empty.csv"))
	out := filepath.Join(dir, "out")
	run(t, "index", empty, "-o", out)
	checkSame(t, "match", run(t, "match", out, out, "--join", "outer"), run(t, "match", empty, empty, "--join", "outer"))
	checkSame(t, "cone", run(t, "cone", out, "1", "-2", "3"), run(t, "cone", empty, "1", "-2", "3"))
}

func TestDamagedIndexesAreRefused(t *testing.T) {
	p := newPair(t, 0)
	leaves, _ := filepath.Glob(filepath.Join(p.indexedB, "catalog", "dataset", "*", "*", "*.parquet"))
	testkit.Must(t, os.Rename(leaves[0], leaves[len(leaves)-1]))
	checkRefused(t, 1, "Npix=", "cone", p.indexedB, "0", "0", "180deg")
	testkit.Must(t, os.Link(leaves[len(leaves)-1], leaves[0]))
	checkRefused(t, 1, "outside its leaf", "match", p.a, asForeign(t, p.indexedB), "--join", "all2")
	checkRefused(t, 1, "margin catalogue", "match", p.a, filepath.Join(p.indexedB, "margin"))
	testkit.Must(t, os.WriteFile(filepath.Join(p.indexedA, "catalog", "skybeam.json"), []byte(`{"skybeam_index": 99}`), 0o666))
	checkRefused(t, 1, "newer Skybeam", "match", p.indexedA, p.b)
}
