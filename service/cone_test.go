package service_test

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/skybeam-project/skybeam/internal/testkit"
	"github.com/skybeam-project/skybeam/internal/testkit/brute"
	"github.com/skybeam-project/skybeam/pipelines/index"
	"github.com/skybeam-project/skybeam/service"
)

func TestConesGiveTheRowsOfBruteForceNearestFirst(t *testing.T) {
	stars := append(patch(1, 40_000), brute.Star{RA: 10, Dec: 90}, brute.Star{RA: 200, Dec: 89.99})
	c := start(t, service.Config{}, save(t, "stars.csv", tableOf(stars, 0)))
	for i, centre := range append(patch(2, 15), brute.Star{RA: 77, Dec: 90}) {
		radius := []float64{0.02, 0.1, 0.001, 0.3, 3}[i%5]
		got, want := firstColumn(c.get(t, conePath("stars", centre, radius))), idsInCone(stars, centre, radius)
		if !slices.Equal(got, want) {
			t.Errorf("%v within %v: %d rows, want %d", centre, radius, len(got), len(want))
		}
	}

	path, want := "/scs/stars?ra=0&Dec=0&sr=0.2&unknown=1&RESPONSEFORMAT=", idsInCone(stars, brute.Star{}, 0.2)
	if got := testkit.ParseParquet(t, []byte(c.get(t, path+"parquet"))).Column(t, "id"); !slices.Equal(got, want) {
		t.Errorf("Parquet has %d rows, want %d", len(got), len(want))
	}
	var decoded struct{ Data [][]json.RawMessage }
	testkit.Must(t, json.Unmarshal([]byte(c.get(t, path+"application/json")), &decoded))
	if len(decoded.Data) != len(want) || string(decoded.Data[0][0]) != want[0] {
		t.Errorf("JSON has %d rows, from %s; want %d, from %s", len(decoded.Data), decoded.Data[0][0], len(want), want[0])
	}
	cut := c.ask(t, path+"csv&MAXREC=3&VERB=1")
	if !slices.Equal(firstColumn(cut.body), want[:3]) || cut.Header.Get("Skybeam-Overflow") == "" || !strings.HasPrefix(cut.body, "id,ra,dec,sep_arcsec\n") {
		t.Errorf("MAXREC=3 gives %v\n%s", cut.Header, cut.body)
	}
	if text := c.get(t, path+"votable&MAXREC=3"); strings.Count(text, "<TR>") != 3 || !strings.Contains(text, `value="OVERFLOW"`) {
		t.Errorf("MAXREC=3 gives\n%s", text)
	}
}

func TestAConeHasAnIDAndAPositionInDegrees(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"hours.csv": "name,ra,dec\nfar,12:00:00,+10:00:00\nnear,01:00:00,-20:30:00\n",
		"ucds.vot": `<VOTABLE><RESOURCE><TABLE><FIELD name="id" datatype="int"/><FIELD name="key" datatype="long" ucd="meta.id;meta.main"/>` +
			`<FIELD name="ra" datatype="float" ucd="POS_EQ_RA_MAIN"/><FIELD name="dec" datatype="float" ucd="POS_EQ_DEC_MAIN"/>` +
			`<DATA><TABLEDATA><TR><TD>1</TD><TD>77</TD><TD>15</TD><TD>-20.5</TD></TR></TABLEDATA></DATA></TABLE></RESOURCE></VOTABLE>`,
	} {
		testkit.Must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	c := start(t, service.Config{}, filepath.Join(dir, "hours.csv"), filepath.Join(dir, "ucds.vot"))
	for name, id := range map[string]string{"hours": "2", "ucds": "77"} {
		for _, more := range []string{"&SR=0.1", "&SR=0.1&VERB=1", "&SR=0"} {
			var table struct {
				Fields []struct {
					UCD      string `xml:"ucd,attr"`
					Datatype string `xml:"datatype,attr"`
				} `xml:"RESOURCE>TABLE>FIELD"`
				Values []string `xml:"RESOURCE>TABLE>DATA>TABLEDATA>TR>TD"`
			}
			testkit.Must(t, xml.Unmarshal([]byte(c.get(t, "/scs/"+name+"?RA=15&DEC=-20.5"+more)), &table))
			var got []string
			for i, f := range table.Fields {
				if strings.HasSuffix(f.UCD, "_MAIN") {
					got = append(got, strings.Join(append([]string{f.UCD, f.Datatype}, table.Values[min(i, len(table.Values)):min(i+1, len(table.Values))]...), " "))
				}
			}
			want := []string{"ID_MAIN char " + id, "POS_EQ_RA_MAIN double 15.0", "POS_EQ_DEC_MAIN double -20.5"}
			if more == "&SR=0" {
				want = []string{"ID_MAIN char", "POS_EQ_RA_MAIN double", "POS_EQ_DEC_MAIN double"}
			}
			if !slices.Equal(got, want) {
				t.Errorf("%s%s has %q, want %q", name, more, got, want)
			}
		}
	}
}

func TestAnIndexChangesWithNoFailedRequest(t *testing.T) {
	stars, dir := patch(3, 30_000), t.TempDir()
	job := index.Job{Output: filepath.Join(dir, "stars.hats"), LeafRows: 500}
	// So little memory keeps the rows out of the cache, and makes requests read the files that change.
	config := service.Config{}
	config.Jobs.Memory = 8 << 20
	c := start(t, config, makeIndex(t, job, save(t, "first.csv", tableOf(stars[:10_000], 0))))

	var ended atomic.Bool
	var clients sync.WaitGroup
	for seed := range uint64(2) {
		clients.Go(func() {
			for centres, i := patch(seed, 100), 0; !ended.Load(); i++ {
				centre := centres[i%len(centres)]
				r, err := c.try(t.Context(), conePath("stars", centre, 0.05))
				if err != nil || r.StatusCode != http.StatusOK {
					t.Errorf("%v: %s", err, r.body)
					return
				}
				isOf := func(n int) bool { return slices.Equal(firstColumn(r.body), idsInCone(stars[:n], centre, 0.05)) }
				if !slices.ContainsFunc([]int{10_000, 20_000, 30_000, 5000}, isOf) {
					t.Errorf("the rows around %v are those of no one index", centre)
				}
			}
		})
	}
	defer clients.Wait()
	defer ended.Store(true)
	awaitRows := func(n float64) {
		await(t, fmt.Sprint(n, " rows"), func() bool { return c.metric(t, `skybeam_catalogue_rows{catalogue="stars"}`) == n })
	}
	job.Append = true
	makeIndex(t, job, save(t, "second.csv", tableOf(stars[10_000:20_000], 10_000)))
	awaitRows(20_000)
	job.Append, job.Overwrite = false, true
	makeIndex(t, job, save(t, "all.csv", tableOf(stars, 0)))
	awaitRows(30_000)
	other := makeIndex(t, index.Job{Output: filepath.Join(dir, "other.hats")}, save(t, "few.csv", tableOf(stars[:5000], 0)))
	testkit.Must(t, os.RemoveAll(job.Output))
	testkit.Must(t, os.Rename(other, job.Output))
	awaitRows(5000)
}
