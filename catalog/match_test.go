package catalog_test

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/skybeam-project/skybeam/catalog"
	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/testkit"
	"github.com/skybeam-project/skybeam/internal/testkit/brute"
	"github.com/skybeam-project/skybeam/pipelines/group"
	"github.com/skybeam-project/skybeam/pipelines/match"
)

var (
	finds = []catalog.Find{catalog.All, catalog.Best1, catalog.Best2, catalog.Mutual, catalog.Best}
	joins = []string{"1and2", "all1", "all2", "1or2", "1not2", "2not1", "1xor2"}
	forms = []string{inMemory, asText, asIndex, asForeign}
)

// rules are the kinds of match besides a plain radius. Each completes the options, and returns the astrometry of each catalogue.
var rules = []func(*catalog.Options) []catalog.Astrometry{
	func(*catalog.Options) []catalog.Astrometry { return make([]catalog.Astrometry, 2) },
	func(o *catalog.Options) []catalog.Astrometry {
		o.Counts = true
		return []catalog.Astrometry{{Error: "err"}, {Error: "err"}}
	},
	func(*catalog.Options) []catalog.Astrometry { return make([]catalog.Astrometry, 1) },
	func(*catalog.Options) []catalog.Astrometry {
		return []catalog.Astrometry{{Epoch: "date"}, {Epoch: "2016", Motion: "mu_a,mu_d:mas"}}
	},
	func(o *catalog.Options) []catalog.Astrometry {
		o.Radius, o.Sigma, o.Probability = 0, 3, true
		return []catalog.Astrometry{{Error: "err"}, {Error: "err"}}
	},
	func(o *catalog.Options) []catalog.Astrometry {
		o.Find, o.Neighbours, o.Join = catalog.Best1, 0, joins[len(o.Join)%2]
		return make([]catalog.Astrometry, 3)
	},
	func(o *catalog.Options) []catalog.Astrometry {
		o.Epoch = "2005"
		return []catalog.Astrometry{{Epoch: "2016", Motion: "mu_a,mu_d:mas"}, {}}
	},
	func(*catalog.Options) []catalog.Astrometry { return make([]catalog.Astrometry, 2) },
}

// The seeds take the finds, the joins and the rules in turn: 8 have each of them, and 280 have all their combinations.
func TestMatchGivesThePipelinesRows(t *testing.T) {
	pairs := int64(0)
	for seed := range testkit.Rounds(40, 280) {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			r := rand.New(rand.NewPCG(uint64(seed), 14))
			radius := pick(r, healpix.Arcsec, healpix.Arcmin, 20*healpix.Arcmin)
			o := catalog.Options{Radius: radius, Find: finds[seed%len(finds)], Join: joins[seed%len(joins)], Diagnose: r.IntN(3) == 0}
			if o.Find == catalog.Best1 {
				o.Neighbours = pick(r, 0, 3)
			}
			// Some are sparse enough to be looked up, and some large enough for several blocks and lanes.
			rows := pick(r, []int{300, 300, 300}, []int{40, 2500, 2500}, []int{40, 2500, 2500}, []int{2500, 40, 0}, []int{0, 50, 50}, []int{9000, 9000, 500})
			centre, spread := pick(r, brute.Centres...), radius.Degrees()*math.Sqrt(float64(slices.Max(rows)))*pick(r, 0.3, 0.6)
			resources := catalog.NewResources(pick(r, 1, 3), pick[int64](r, 0, 512<<20))

			var catalogs []*catalog.Catalog
			var inputs []match.Catalog
			for i, astrometry := range rules[seed%len(rules)](&o) {
				stars := brute.Field(r, centre, spread, rows[i], pick[float64](r, 360, 180))
				c, path := open(t, tableOf(r, stars, radius), pick(r, forms...), resources)
				s := pick(r, catalog.Selection{}, catalog.Selection{}, catalog.Selection{Where: "mag > 0.3", Columns: []string{"name", "id"}},
					catalog.Selection{Region: healpix.Region{Cone: &healpix.Cone{Centre: healpix.Point{RA: centre.RA, Dec: centre.Dec}, Radius: healpix.Angle(spread)}}})
				c, err := c.Select(t.Context(), s)
				testkit.Must(t, err)
				catalogs = append(catalogs, c.With(astrometry))
				inputs = append(inputs, match.Catalog{Input: catalog.Input{Path: path, Columns: s.Columns, Where: s.Where, Region: s.Region}, Astrometry: astrometry})
			}

			var text strings.Builder
			want, err := match.Run(t.Context(), match.Job{
				Catalogs: inputs, Radius: o.Radius, Sigma: o.Sigma, Epoch: o.Epoch, Find: o.Find, Neighbours: o.Neighbours, Join: o.Join,
				Counts: o.Counts, Probability: o.Probability, BlockRows: pick[int64](r, 0, 200), Stdout: &text,
			})
			testkit.Must(t, err)
			for range 2 { // the second finds an index's rows in its cache
				table, got, err := catalog.Match(t.Context(), o, catalogs...)
				testkit.Must(t, err)
				sameLines(t, csvOf(t, table), text.String())
				if counts(got, o.Diagnose) != counts(want, o.Diagnose) {
					t.Fatalf("the summary is %s, want %s", counts(got, o.Diagnose), counts(want, o.Diagnose))
				}
			}
			pairs += want.Pairs
		})
	}
	if pairs < 10_000 && !t.Failed() {
		t.Errorf("the fields had only %d pairs", pairs)
	}
}

func counts(s catalog.Summary, diagnosed bool) string {
	numbers := []any{s.Rule, s.Find, s.Pairs, s.MatchedRows, s.RowsWithSeveral, s.ReusedPartners, s.MatchedRowsByCatalog, s.RowsWritten, float32(s.Completeness), len(s.Inputs)}
	if diagnosed {
		numbers = append(numbers, s.MedianSeparation, s.OffsetRA)
	}
	text, _ := json.Marshal(numbers)
	return string(text)
}

func TestGroupGivesThePipelinesRows(t *testing.T) {
	for seed := range testkit.Rounds(5, 40) {
		r := rand.New(rand.NewPCG(uint64(seed), 15))
		o := catalog.GroupOptions{Radius: healpix.Arcmin, Keep: []string{"all", "singles", "first", "min:mag", "max:id"}[seed%5]}
		rows := pick(r, 300, 20_000)
		stars := brute.Field(r, pick(r, brute.Centres...), o.Radius.Degrees()*math.Sqrt(float64(rows))/2, rows, 360)
		c, path := open(t, tableOf(r, stars, o.Radius), forms[seed%len(forms)], catalog.NewResources(3, 0))

		var text strings.Builder
		want, err := group.Run(t.Context(), group.Job{Input: catalog.Input{Path: path}, Radius: o.Radius, Keep: o.Keep, BlockRows: 500, Stdout: &text})
		testkit.Must(t, err)
		table, got, err := catalog.Group(t.Context(), o, c)
		testkit.Must(t, err)
		sameLines(t, csvOf(t, table), text.String())
		if got.Groups != want.Groups || got.Singles != want.Singles || got.Largest != want.Largest || got.Groups == 0 {
			t.Errorf("seed %d: got %+v, want %+v", seed, got, want)
		}
	}
}
