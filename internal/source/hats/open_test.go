package hats_test

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/source/hats"
	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/internal/testkit"
	"github.com/skybeam-project/skybeam/schema"
)

// files is the text of each file in a folder.
type files map[string]string

const removed = "(removed)"

// write saves the files, with some changed or removed, and returns their folder.
func (f files) write(t *testing.T, changes files) string {
	dir, all := t.TempDir(), maps.Clone(f)
	maps.Copy(all, changes)
	for name, text := range all {
		if path := filepath.Join(dir, name); text != removed {
			testkit.Must(t, os.MkdirAll(filepath.Dir(path), 0o777))
			testkit.Must(t, os.WriteFile(path, []byte(text), 0o666))
		}
	}
	return dir
}

func open(t *testing.T, path string) *hats.Catalog {
	t.Helper()
	c, err := hats.Open(t.Context(), path)
	if err != nil || c == nil {
		t.Fatalf("%s opens as %v, %v", path, c, err)
	}
	return c
}

// describe gives each leaf's cell, and its path within a folder.
func describe(dir string, leaves []hats.Leaf) (lines []string) {
	for _, leaf := range leaves {
		lines = append(lines, fmt.Sprintf("%d/%d %s", leaf.Cell.Order, leaf.Cell.Index, filepath.ToSlash(strings.TrimPrefix(leaf.Path, dir))))
	}
	return lines
}

const object = "dataproduct_type=object\n"

// foreign is as another program writes it. Its cells are in neither the order of their names nor that of the list.
var foreign = files{
	"hats.properties": "#HATS catalog\n" + object + "hats_col_ra = RA_${deg}\nhats_col_dec:Déc\nhats_nrows=900\nhats_cols_default=id, ra;dec  mag\n" +
		"hats_col_healpix=hpx\nhats_col_healpix_order=19\n",
	"partition_info.csv":                            "Npix,Dir,Norder\r\n11,0,0\r\n40000,40000,6\r\n3,0,1\r\n",
	"dataset/Norder=0/Dir=0/Npix=11.parquet":        "leaf",
	"dataset/Norder=1/Dir=0/Npix=3.parquet":         "leaf",
	"dataset/Norder=6/Dir=40000/Npix=40000.parquet": "leaf",
}

var foreignLeaves = []string{
	"1/3 /dataset/Norder=1/Dir=0/Npix=3.parquet", "6/40000 /dataset/Norder=6/Dir=40000/Npix=40000.parquet", "0/11 /dataset/Norder=0/Dir=0/Npix=11.parquet",
}

func TestAForeignCatalogueOpens(t *testing.T) {
	for what, changes := range map[string]files{
		"as it is":             nil,
		"without a list":       {"partition_info.csv": removed},
		"with the older name":  {"hats.properties": removed, "properties": foreign["hats.properties"]},
		"with a file unlisted": {"dataset/Norder=0/Dir=0/Npix=5.parquet": "leaf"},
	} {
		dir := foreign.write(t, changes)
		c := open(t, dir)
		if got := describe(dir, c.Leaves); !slices.Equal(got, foreignLeaves) {
			t.Fatalf("%s: the leaves are %q", what, got)
		}
		got := fmt.Sprintln(c.RA, c.Dec, c.Healpix, c.HealpixOrder, c.DefaultColumns, c.AllRows())
		if got != "RA_${deg} Déc hpx 19 [id ra dec mag] 900\n" || c.Manifest != nil || c.Model() != c.Leaves[0].Path {
			t.Errorf("%s: %+v", what, c)
		}
	}
}

func TestLeavesMayHaveOtherEndingsOrBeFolders(t *testing.T) {
	const stem = "dataset/Norder=1/Dir=0/Npix=3"
	for suffix, names := range map[string][]string{".pq": {".pq"}, "/": {"/a.parquet", "/b.parquet"}} {
		all, want := files{"hats.properties": object + "hats_npix_suffix=" + suffix, "partition_info.csv": "Norder,Npix\n1,3\n"}, []string{}
		for _, name := range names {
			all[stem+name], want = "leaf", append(want, "1/3 /"+stem+name)
		}
		dir := all.write(t, nil)
		c := open(t, dir)
		found, err := c.FilesOf(t.Context(), c.Leaves[0])
		testkit.Must(t, err)
		if !slices.Equal(describe(dir, found), want) || c.Model() != found[0].Path || c.Healpix != "_healpix_29" || c.HealpixOrder != 29 || c.Rows <= 0 {
			t.Errorf("%s: %+v", suffix, c)
		}
	}
}

func TestTheMainCatalogueMayBeElsewhere(t *testing.T) {
	serve := func(dir string) string {
		server := httptest.NewServer(http.FileServer(http.Dir(dir)))
		t.Cleanup(server.Close)
		return server.URL + "/"
	}
	collectionOf := func(main string) string {
		return files{"collection.properties": "hats_primary_table_url=" + main}.write(t, nil)
	}
	dir := foreign.write(t, nil)
	url := strings.TrimSuffix(serve(dir), "/")
	for given, want := range map[string]string{dir: dir, "file://" + dir: dir, url: url} {
		if got := describe(want, open(t, collectionOf(given)).Leaves); !slices.Equal(got, foreignLeaves) {
			t.Errorf("%s: the leaves are %q", given, got)
		}
	}
	if _, err := hats.Open(t.Context(), serve(collectionOf(dir))); err == nil || !strings.Contains(err.Error(), "the machine that made it") {
		t.Errorf("a remote collection that names a local folder gives %v", err)
	}
}

func TestOtherPathsAreNotCatalogues(t *testing.T) {
	dir := files{"a.csv": "ra,dec\n", "properties": "colour=red\n"}.write(t, nil)
	for _, path := range []string{dir, filepath.Join(dir, "a.csv"), filepath.Join(dir, "absent")} {
		if c, err := hats.Open(t.Context(), path); c != nil || err != nil {
			t.Errorf("%s opens as %v, %v", path, c, err)
		}
	}
}

func checkRefusals(t *testing.T, base files, cases map[string]files) {
	t.Helper()
	for want, changes := range cases {
		dir := base.write(t, changes)
		if _, err := hats.Open(t.Context(), dir); err == nil || !strings.Contains(err.Error(), want) || !strings.HasPrefix(err.Error(), dir) {
			t.Errorf("got %v, want the path and %q", err, want)
		}
	}
}

func TestBadMetadataIsRefused(t *testing.T) {
	const list = "partition_info.csv"
	checkRefusals(t, foreign, map[string]files{
		"does not give dataproduct_type":           {"hats.properties": "hats_nrows=3\n"},
		"does not give hats_primary_table_url":     {"collection.properties": "obs_collection=x\n"},
		"names it as the main catalogue":           {"collection.properties": "hats_primary_table_url=absent\n"},
		"a HATS margin catalogue":                  {"hats.properties": "dataproduct_type=margin\n"},
		"lacks Norder or Npix":                     {list: "order,pixel\n0,1\n"},
		"wrong number of fields":                   {list: "Norder,Npix\n0\n"},
		`line 3: there is no HEALPix cell "12" of`: {list: "Norder,Npix\n0,11\n0,12\n"},
		`of order "30"`:                            {list: "Norder,Npix\n30,0\n"},
		`of order "-1"`:                            {list: "Norder,Npix\n-1,0\n"},
		"Npix=3 overlap":                           {list: "Norder,Npix\n0,0\n1,3\n"},
		"Npix=7: it has no files":                  {list: "Norder,Npix\n0,7\n", "hats.properties": object + "hats_npix_suffix=/\n"},
	})
}

func TestTheWebNeedsAListOfLeaves(t *testing.T) {
	serve := func(changes files) string {
		server := httptest.NewServer(http.StripPrefix("/stars", http.FileServer(http.Dir(foreign.write(t, changes)))))
		t.Cleanup(server.Close)
		return server.URL + "/stars"
	}
	url := serve(nil)
	if got := describe(url, open(t, url).Leaves); !slices.Equal(got, foreignLeaves) {
		t.Errorf("the leaves are %q", got)
	}
	if _, err := hats.Open(t.Context(), serve(files{"partition_info.csv": removed})); err == nil || !strings.Contains(err.Error(), "cannot list its leaves") {
		t.Errorf("without a list: %v", err)
	}
}

func TestACatalogueAmongOtherFilesIsRefused(t *testing.T) {
	entries := []storage.Entry{{Path: "s3://b/data/a.parquet"}, {Path: "s3://b/data/gaia/main/hats.properties"}, {Path: "s3://b/data/gaia/collection.properties"}}
	if err := hats.RefuseWithin("s3://b/data", entries); err == nil || !strings.HasSuffix(err.Error(), "as s3://b/data/gaia") {
		t.Errorf("got %v, want the collection named", err)
	}
	testkit.Must(t, hats.RefuseWithin("s3://b/data", entries[:1]))
}

// own returns the metadata of an index whose cells have rows and a margin, only rows, and only a margin.
func own(t *testing.T, change func(*hats.Collection)) (files, *schema.IndexManifest) {
	c := hats.Collection{
		Name: "stars", MainFolder: "main", RA: "α", Dec: "dec=J2000", Columns: []string{hats.HealpixColumn, "id", "mag", hats.NumberColumn},
		Manifest: &schema.IndexManifest{
			Version: schema.IndexVersion, Rows: 30, NoPosition: schema.IndexFile{Rows: 2, Bytes: 9}, MarginFolder: "near", MarginArcsec: 36,
			Leaves: []schema.IndexLeaf{
				{Order: 1, Pixel: 3, Own: schema.IndexFile{Rows: 10, Bytes: 100}, Margin: schema.IndexFile{Rows: 1, Bytes: 50}},
				{Order: 0, Pixel: 4, Own: schema.IndexFile{Rows: 20, Bytes: 200}},
				{Order: 0, Pixel: 5, Margin: schema.IndexFile{Rows: 3, Bytes: 60}},
			},
		},
	}
	if change != nil {
		change(&c)
	}
	written, err := c.Files()
	testkit.Must(t, err)
	all := files{}
	for name, text := range written {
		all[name] = string(text)
	}
	return all, c.Manifest
}

func TestAWrittenCollectionOpensAsItWas(t *testing.T) {
	all, manifest := own(t, nil)
	dir := all.write(t, nil)
	for _, path := range []string{dir, filepath.Join(dir, "main")} {
		c := open(t, path)
		want := []string{
			"1/3 /main/dataset/Norder=1/Dir=0/Npix=3.parquet", "0/4 /main/dataset/Norder=0/Dir=0/Npix=4.parquet",
			"1/3 /near/dataset/Norder=1/Dir=0/Npix=3.parquet", "0/5 /near/dataset/Norder=0/Dir=0/Npix=5.parquet",
		}
		if got := describe(dir, slices.Concat(c.Leaves, c.Margins)); !slices.Equal(got, want) || !reflect.DeepEqual(c.Manifest, manifest) {
			t.Fatalf("the files are %q, and the manifest %+v", got, c.Manifest)
		}
		got := fmt.Sprintln(c.RA, c.Dec, c.DefaultColumns, c.Rows, c.AllRows(), c.Leaves[1].Rows, c.Margins[1].Bytes)
		if got != "α dec=J2000 [id mag] 30 32 20 60\n" || c.Margin != healpix.Angle(0.01) {
			t.Errorf("%+v", c)
		}
	}
}

func TestOtherReadersAreToldOfTheSameLeaves(t *testing.T) {
	all, _ := own(t, func(c *hats.Collection) { c.Columns = append(c.Columns, "two words") })
	for name, phrases := range map[string][]string{
		"collection.properties":   {hats.Signature + "\n", "hats_primary_table_url=main\n", "default_margin=near\n"},
		"main/partition_info.csv": {"Norder,Npix\n1,3\n0,4\n"},
		"near/partition_info.csv": {"Norder,Npix\n1,3\n0,5\n"},
		"main/properties":         {"hats_nrows=30\n", "hats_order=1\n", "hats_max_rows=20\n", "moc_sky_fraction=0.10417\n"}, // 1/48 + 1/12
		"near/hats.properties":    {"dataproduct_type=margin\n", "hats_nrows=4\n", "hats_margin_threshold=36\n"},
	} {
		for _, phrase := range phrases {
			if !strings.Contains(all[name], phrase) {
				t.Errorf("%s lacks %q:\n%s", name, phrase, all[name])
			}
		}
	}
	if strings.Contains(all["main/properties"], "hats_cols_default") {
		t.Error("a name with a space is in the list of default columns")
	}
}

func TestWhatOthersChangedIsNotTrusted(t *testing.T) {
	all, _ := own(t, nil)
	other, _ := own(t, func(c *hats.Collection) { c.Manifest.Fingerprint = "another run" })
	for what, text := range map[string]string{"no margin": removed, "another index's margin": other["near/hats.properties"]} {
		if c := open(t, all.write(t, files{"near/hats.properties": text})); c.Manifest == nil || c.Margin != 0 || len(c.Margins) > 0 {
			t.Errorf("%s: %+v", what, c)
		}
	}
	grown := files{
		"main/hats.properties":    strings.Replace(all["main/hats.properties"], "hats_nrows=30", "hats_nrows=31", 1),
		"main/partition_info.csv": all["main/partition_info.csv"] + "0,9\n",
	}
	if c := open(t, all.write(t, grown)); c.Manifest != nil || len(c.Leaves) != 3 || c.Margin != 0 {
		t.Errorf("with a row added: %+v", c)
	}
}

func TestBadManifestsAreRefused(t *testing.T) {
	const name = "main/skybeam.json"
	all, _ := own(t, nil)
	checkRefusals(t, all, map[string]files{"format 99 is from a newer Skybeam": {name: `{"skybeam_index": 99, "rows": "of another type"}`}})
	for _, text := range []string{
		all[name][:len(all[name])/2], "{}",
		`{"skybeam_index": 1, "tiles": [{"order": 0, "pixel": 12}]}`,
		`{"skybeam_index": 1, "tiles": [{"order": 0, "pixel": 0}, {"order": 1, "pixel": 3}]}`,
	} {
		checkRefusals(t, all, map[string]files{"it is damaged": {name: text}})
	}
}
