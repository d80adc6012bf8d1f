package tap_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/source/tap"
	"github.com/skybeam-project/skybeam/internal/source/tap/taptest"
	"github.com/skybeam-project/skybeam/internal/storage/storagetest"
	"github.com/skybeam-project/skybeam/internal/testkit"
)

// stars are all over the sky, with crowds at the poles, across RA 0, and on the edges of boxes. Some have RA a turn
// off, some rows are there twice, and some have no position.
func stars(n int) (table testkit.Table, points []healpix.Point) {
	r := rand.New(rand.NewPCG(1, 2))
	table.Names = []string{"id", "ra", "dec", "B-V"}
	for i := range n {
		p := healpix.Point{RA: 360 * r.Float64(), Dec: math.Asin(2*r.Float64()-1) * 180 / math.Pi}
		switch i % 8 {
		case 0:
			p.Dec = math.Copysign(90-0.05*r.Float64(), p.Dec)
		case 1:
			p = healpix.Point{RA: 0.02 * r.NormFloat64(), Dec: 0.02 * r.NormFloat64()}
		case 2:
			p = healpix.Point{RA: 22.5 * float64(r.IntN(17)), Dec: 22.5 * float64(r.IntN(7)-3)}
		case 3:
			p.Dec = 0
		case 4:
			p.RA += 360 * float64(r.IntN(3)-1)
		}
		row := []string{fmt.Sprint(1<<60 + i), testkit.Float(p.RA), testkit.Float(p.Dec), "0.5"}
		if i%500 == 7 {
			row[1+i/500%2], p.RA = "", math.NaN()
		}
		for range 1 + i%100/99 {
			table.Rows, points = append(table.Rows, row), append(points, p)
		}
	}
	return table, points
}

// fetch returns the ids that a selection gives.
func fetch(ctx context.Context, t *testing.T, address string, sky tap.Sky) ([]string, error) {
	table, err := tap.Open(ctx, address)
	if err != nil {
		return nil, err
	}
	path := filepath.Join(t.TempDir(), "rows.parquet")
	if _, err := table.Fetch(ctx, tap.Selection{RA: "ra", Dec: "dec", Sky: sky}, path); err != nil {
		if _, left := os.Stat(path); left == nil {
			t.Errorf("%v, and yet there is a file", err)
		}
		return nil, err
	}
	return testkit.ReadTable(t, path).Column(t, "id"), nil
}

// checkHolds fails unless ids has each row that is wanted as often as the table does, and no row more often.
func checkHolds(t *testing.T, what any, ids []string, table testkit.Table, wanted func(row int) bool) {
	t.Helper()
	left, isWanted := map[string]int{}, map[string]bool{}
	for i, row := range table.Rows {
		left[row[0]]++
		isWanted[row[0]] = wanted(i)
	}
	for _, id := range ids {
		left[id]--
	}
	for id, n := range left {
		if n < 0 || n > 0 && isWanted[id] {
			t.Fatalf("%v: row %s comes %d times too seldom", what, id, n)
		}
	}
}

func TestEveryRowComesOnceAndInOneOrderWhateverTheLimit(t *testing.T) {
	table, _ := stars(3000)
	var first []string
	for _, s := range []*taptest.Service{{}, {Limit: 500}, {Limit: 40}, {Limit: 500, IsSilent: true}, {Limit: 40, IsSilent: true}} {
		s.Table = table
		ids, err := fetch(t.Context(), t, s.Start(t), tap.Everything())
		testkit.Must(t, err)
		checkHolds(t, s.Limit, ids, table, func(int) bool { return true })
		if first == nil {
			first = ids
		}
		if seen := s.Seen(); !slices.Equal(ids, first) || seen.MostAtOnce > 4 {
			t.Errorf("with a limit of %d the order differs, or there were %d queries at once", s.Limit, seen.MostAtOnce)
		}
	}
}

func TestConesAndRegionsHoldTheirRows(t *testing.T) {
	table, points := stars(3000)
	s := &taptest.Service{Table: table, Limit: 200}
	address, r := s.Start(t), rand.New(rand.NewPCG(3, 4))
	for round := range testkit.Rounds(6, 60) {
		var cones []healpix.Cone
		widest := []healpix.Angle{healpix.Arcsec, 0.02, 25}[round%3]
		for range []int{1000, 300, 3 + 100*(round%2)}[round%3] {
			if p := points[r.IntN(len(points))]; !p.IsNaN() {
				p.Dec = math.Copysign(math.Abs(p.Dec)-r.Float64()*widest.Degrees()/2, p.Dec)
				cones = append(cones, healpix.Cone{Centre: p, Radius: widest * healpix.Angle(r.Float64())})
			}
		}
		ids, err := fetch(t.Context(), t, address, tap.Around(cones))
		testkit.Must(t, err)
		checkHolds(t, round, ids, table, func(row int) bool {
			return slices.ContainsFunc(cones, func(c healpix.Cone) bool { return healpix.Region{Cone: &c}.Contains(points[row]) })
		})
		if seen := s.Seen(); round == 0 && (len(seen.Queries) > 50 || len(ids) > len(points)/2) {
			t.Errorf("%d queries and %d rows for %d targets", len(seen.Queries), len(ids), len(cones))
		}
	}
	for _, region := range []healpix.Region{
		{Cone: &healpix.Cone{Centre: healpix.Point{RA: -1, Dec: 89}, Radius: 2}},
		{Cone: &healpix.Cone{Centre: healpix.Point{RA: 10, Dec: 5}, Radius: 50}},
		{Box: &healpix.Box{West: 350, East: 22.5, South: 0, North: 45}},
		{MOC: &healpix.MOC{Coverage: healpix.Coverage{healpix.CellAt(points[1], 11).Span()}}},
	} {
		ids, err := fetch(t.Context(), t, address, tap.Near(region, 0))
		testkit.Must(t, err)
		checkHolds(t, region, ids, table, func(row int) bool { return region.Contains(points[row]) })
		if len(ids) == 0 || len(ids) > len(points)*2/3 {
			t.Errorf("%d rows for %+v", len(ids), region)
		}
	}
}

type answer = func(w http.ResponseWriter, q taptest.Query, result string)

// firstRows returns a result up to the end of half its rows.
func firstRows(result string) string {
	if end := strings.LastIndex(result[:len(result)/2], "</TR>"); end > 0 {
		return result[:end] + "</TR>"
	}
	return result[:strings.Index(result, "<TABLEDATA>")] + "<TABLEDATA>"
}

const tableEnd = "</TABLEDATA></DATA></TABLE>"

// midway is the ways in which a service fails once it has begun.
var midway = map[string]answer{
	"the connection was cut": func(w http.ResponseWriter, _ taptest.Query, result string) {
		w.Header().Set("Content-Length", strconv.Itoa(len(result)))
		fmt.Fprint(w, firstRows(result))
	},
	"stops short": func(w http.ResponseWriter, _ taptest.Query, result string) { fmt.Fprint(w, firstRows(result)+tableEnd) },
	"disk is full": func(w http.ResponseWriter, _ taptest.Query, result string) {
		fmt.Fprint(w, firstRows(result)+tableEnd+taptest.Status("ERROR", "disk is full")+"</RESOURCE></VOTABLE>")
	},
	"database is down": func(w http.ResponseWriter, _ taptest.Query, _ string) {
		w.WriteHeader(http.StatusInternalServerError)
		fmt.Fprint(w, taptest.Document(taptest.Status("ERROR", "database is down")))
	},
}

func TestAFailureMidwayIsMendedOrReported(t *testing.T) {
	table, _ := stars(1000)
	for words, fail := range midway {
		for _, lasts := range []bool{false, true} {
			s := &taptest.Service{Table: table, Limit: 300, Answer: func(w http.ResponseWriter, q taptest.Query, result string) {
				if q.IsForRows() && (lasts && q.Number > 4 || !q.IsJob && q.Number%3 != 0) {
					fail(w, q, result)
				} else {
					fmt.Fprint(w, result)
				}
			}}
			address := s.Start(t)
			ids, err := fetch(t.Context(), t, address, tap.Everything())
			if lasts {
				storagetest.Fails(t, err, address, words)
				continue
			}
			testkit.Must(t, err)
			checkHolds(t, words, ids, table, func(int) bool { return true })
		}
	}
}

func TestLongQueriesBecomeJobs(t *testing.T) {
	table, _ := stars(300)
	ended := make(chan struct{})
	for name, slow := range map[string]answer{
		"a gateway": func(w http.ResponseWriter, _ taptest.Query, _ string) { w.WriteHeader(http.StatusGatewayTimeout) },
		"the service": func(w http.ResponseWriter, _ taptest.Query, _ string) {
			fmt.Fprint(w, taptest.Document(taptest.Status("ERROR", "Query timed out (took too long).")))
		},
		"our patience": func(http.ResponseWriter, taptest.Query, string) { <-ended },
	} {
		t.Run(name, func(t *testing.T) {
			s := &taptest.Service{Table: table, Limit: 200, Answer: func(w http.ResponseWriter, q taptest.Query, result string) {
				if q.Text == "SELECT * FROM sky.stars" && !q.IsJob {
					slow(w, q, result)
				} else {
					fmt.Fprint(w, result)
				}
			}}
			if name == "our patience" {
				tap.SetSyncPatience(t, 100*time.Millisecond)
				defer close(ended)
			}
			ids, err := fetch(t.Context(), t, s.Start(t), tap.Everything())
			testkit.Must(t, err)
			checkHolds(t, name, ids, table, func(int) bool { return true })
			if seen := s.Seen(); !seen.Queries[len(seen.Queries)-1].IsJob || seen.JobsLeft > 0 {
				t.Errorf("the last query was no job, or %d jobs are left", seen.JobsLeft)
			}
		})
	}
}

func TestACancelRemovesTheJob(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	s := &taptest.Service{Answer: func(w http.ResponseWriter, q taptest.Query, _ string) {
		if q.IsJob {
			cancel()
		}
		w.WriteHeader(http.StatusGatewayTimeout)
	}}
	if _, err := tap.Open(ctx, s.Start(t)); !errors.Is(err, context.Canceled) || s.Seen().JobsLeft > 0 {
		t.Errorf("got %v, or the job is left", err)
	}
}

func TestWhatCannotBeFetchedIsExplained(t *testing.T) {
	table, _ := stars(300)
	address := (&taptest.Service{Table: table}).Start(t)
	page := storagetest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>Welcome</html>") }))
	heap := testkit.Table{Names: table.Names, Rows: slices.Repeat(table.Rows[:1], 30)}
	for address, want := range map[string]string{
		address + "2": "the service says: cannot run SELECT TOP 100 * FROM sky.stars2",
		strings.Replace(address, "/tap#", "/top#", 1):       "no TAP service is there",
		"tap+" + page.URL + "#t":                            "not a VOTable",
		(&taptest.Service{Table: heap, Limit: 20}).Start(t): "cuts a result at 20 rows, and more than that have one position",
	} {
		_, err := fetch(t.Context(), t, address, tap.Everything())
		storagetest.Fails(t, err, address, want)
	}
}
