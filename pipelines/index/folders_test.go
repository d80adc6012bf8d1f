package index_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skybeam-project/skybeam/catalog"
	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/source/hats"
	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/internal/storage/storagetest"
	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/table/format/parquet"
	"github.com/skybeam-project/skybeam/internal/testkit"
	"github.com/skybeam-project/skybeam/schema"
)

// writeStars writes a Parquet file with a row for each id, all at one position.
func writeStars(t *testing.T, path string, at healpix.Point, ids ...int64) {
	fields := []schema.Field{{Name: "id", Type: schema.Int64}, {Name: "ra", Type: schema.Float64}, {Name: "dec", Type: schema.Float64}}
	rows := schema.NewBatch(fields)
	for _, id := range ids {
		schema.Append(&rows[0], id)
		schema.Append(&rows[1], at.RA)
		schema.Append(&rows[2], at.Dec)
	}
	testkit.Must(t, storage.MkdirAll(t.Context(), storage.Dir(path)))
	w, err := storage.Create(t.Context(), path)
	testkit.Must(t, err)
	encoder := parquet.Writer{}.NewEncoder(fields, table.BatchBytes)
	encoder.Begin(w)
	testkit.Must(t, encoder.Write(rows))
	testkit.Must(t, encoder.End())
	testkit.Must(t, w.Close())
}

func leafFolder(root string, pixel int) string {
	return storage.Join(root, fmt.Sprint("dataset/Norder=0/Dir=0/Npix=", pixel))
}

func centreOf(pixel int) healpix.Point { return healpix.Cell{Index: uint64(pixel)}.At(0.5, 0.5) }

// writeLeafFolders writes a catalogue whose leaf P has the ids 10P to 10P+4 at its centre, in three files.
func writeLeafFolders(t *testing.T, root string) {
	list := "Norder,Npix\n"
	for pixel := range 12 {
		id := 10 * int64(pixel)
		writeStars(t, leafFolder(root, pixel)+"/a.parquet", centreOf(pixel), id, id+1)
		writeStars(t, leafFolder(root, pixel)+"/b.parquet", centreOf(pixel), id+2)
		writeStars(t, leafFolder(root, pixel)+"/c.parquet", centreOf(pixel), id+3, id+4)
		list += fmt.Sprintf("0,%d\n", pixel)
	}
	storagetest.Write(t, storage.Join(root, "partition_info.csv"), list)
	storagetest.Write(t, storage.Join(root, "hats.properties"), "dataproduct_type=object\nhats_col_ra=ra\nhats_col_dec=dec\nhats_nrows=60\nhats_npix_suffix=/\n")
}

func TestOnlyTheLeafFoldersInReachAreListed(t *testing.T) {
	server := storagetest.S3Server(t)
	root := server.URL + "/stars"
	writeLeafFolders(t, root)
	listed := map[string]bool{}
	server.Inject(func(r *http.Request) storagetest.Fault {
		if prefix := r.URL.Query().Get("prefix"); strings.HasPrefix(prefix, "stars/dataset") {
			listed[storage.Base(prefix)] = true
		}
		return storagetest.None
	})
	at := centreOf(7)
	got := run(t, "cone", root, testkit.Float(at.RA), testkit.Float(at.Dec), "1arcsec")
	server.Inject(nil)
	if len(got.Rows) != 5 || !listed["Npix=7"] || len(listed) > 2 { // the first leaf gives the columns
		t.Errorf("%d rows, from listings of %v", len(got.Rows), listed)
	}
}

func TestRowsOfLeafFoldersKeepTheirOrder(t *testing.T) {
	root, out := t.TempDir(), filepath.Join(t.TempDir(), "out.csv")
	writeLeafFolders(t, root)
	at := centreOf(7)
	target := filepath.Join(t.TempDir(), "target.parquet")
	writeStars(t, target, at, 1)

	// Every row is tied, so the nearest are those with the lowest numbers.
	want := []int64{70, 71, 72}
	job := run(t, "match", target, root, "--neighbours", "3")
	for i, row := range job.Rows {
		if len(job.Rows) != len(want) || row[slices.Index(job.Names, "id_2")] != fmt.Sprint(want[i]) {
			t.Errorf("a job gives %v", job.Rows)
		}
	}
	if self := run(t, "match", root, "--cone", fmt.Sprint(at.RA, ",", at.Dec, ",1arcsec")); self.count("pairs") != 5*4 {
		t.Errorf("matched with itself, it gives %v", self.Rows)
	}
	a, err := catalog.Open(t.Context(), catalog.Input{Path: target}, nil)
	testkit.Must(t, err)
	b, err := catalog.Open(t.Context(), catalog.Input{Path: root}, nil)
	testkit.Must(t, err)
	defer b.Close()
	for range 2 { // the second is from the cache
		result, _, err := catalog.Match(t.Context(), catalog.Options{Neighbours: 3}, a, b)
		testkit.Must(t, err)
		got := schema.Values[int64](&result.Batches[0][schema.Places(result.Fields)["id_2"]])
		if !slices.Equal(got, want) {
			t.Errorf("a request gives %v", got)
		}
	}

	again := []string{"match", target, root, "-o", out, "--if-changed", "--overwrite"}
	run(t, again...)
	if o := run(t, again...); o.summary["skipped"] != true {
		t.Error("nothing has changed, but the job ran")
	}
	writeStars(t, leafFolder(root, 7)+"/d.parquet", at, 75)
	if o := run(t, again...); o.summary["skipped"] == true || o.count("pairs") != 6 {
		t.Errorf("with a new file in a leaf: %v", o.summary)
	}
	checkRefused(t, 2, "which is an input", "match", target, root, "-o", leafFolder(root, 7)+"/a.parquet", "--overwrite")
}

func TestTheSkyMapCountsEveryRow(t *testing.T) {
	dir, r := t.TempDir(), rand.New(rand.NewPCG(8, 8))
	index, want := filepath.Join(dir, "stars"), hats.NewSkyMap()
	for round := range 3 {
		rows, path := sky(r, 1000*round, 1000, 2, crowds[round:]), filepath.Join(dir, fmt.Sprint(round, ".csv"))
		rows.WriteCSV(t, path)
		for _, row := range rows.Rows {
			var p healpix.Point
			if _, err := fmt.Sscan(row[1]+" "+row[2], &p.RA, &p.Dec); err == nil {
				want.Count(healpix.FineCellAt(p))
			}
		}
		if round == 2 { // as in an index from an older Skybeam
			testkit.Must(t, os.Remove(filepath.Join(index, "catalog", "skymap.fits")))
		}
		run(t, "index", path, "-o", index, "--append", "--leaf-rows", "300")
		c, err := hats.Open(t.Context(), index)
		testkit.Must(t, err)
		if got, err := c.ReadSkyMap(t.Context()); err != nil || !slices.Equal(got, want) {
			t.Fatalf("round %d: a map of %d rows differs from that of the %d: %v", round, got.Rows(), want.Rows(), err)
		}
	}
}
