package catalog_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/skybeam-project/skybeam/catalog"
	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/testkit"
	"github.com/skybeam-project/skybeam/pipelines/index"
)

// movingStars returns stars of 2016 that move up to so many arcsec a year, and alerts at where the first few are at other dates.
func movingStars(r *rand.Rand, n int, fastest float64) (stars, alerts *catalog.Table) {
	var ra, dec, east, north, epochs, alertRA, alertDec, dates []float64
	for i, star := range sky(r, n) {
		speed, angle := fastest*r.Float64(), 2*math.Pi*r.Float64()
		ra, dec, epochs = append(ra, star.RA), append(dec, 0.9*star.Dec), append(epochs, 2016)
		east, north = append(east, 1e3*speed*math.Sin(angle)), append(north, 1e3*speed*math.Cos(angle))
		if years := 40*r.Float64() - 25; i < 20 {
			alertRA = append(alertRA, ra[i]+east[i]*years/3.6e6/math.Cos(dec[i]*math.Pi/180))
			alertDec, dates = append(alertDec, dec[i]+north[i]*years/3.6e6), append(dates, 2016+years)
		}
	}
	column := catalog.NewColumn[float64]
	return catalog.NewTable(column("ra", ra), column("dec", dec), column("pmra", east), column("pmdec", north), column("ref_epoch", epochs)),
		catalog.NewTable(column("ra", alertRA), column("dec", alertDec), column("date", dates))
}

func TestDatedAlertsReadOnlyWhatTheFastestStarCanReach(t *testing.T) {
	r := rand.New(rand.NewPCG(15, 1))
	slow, _ := movingStars(r, 40_000, 0.01)
	fast, alerts := movingStars(r, 100, 10)
	// The fast stars come in an append, which must widen what the index has recorded.
	job := index.Job{Output: indexed(t, save(t, slow, "slow.parquet"), 2000), Append: true}
	job.Input.Path = save(t, fast, "fast.parquet")
	_, err := index.Run(t.Context(), job)
	testkit.Must(t, err)
	stored, err := catalog.Open(t.Context(), catalog.Input{Path: job.Output}, nil)
	testkit.Must(t, err)
	defer stored.Close()
	whole, _ := open(t, &catalog.Table{Fields: slow.Fields, Batches: slices.Concat(slow.Batches, fast.Batches)}, inMemory, nil)
	dated, _ := open(t, alerts, inMemory, nil)

	for place := range 2 {
		for _, epoch := range []string{"", "1991"} {
			match := func(stars *catalog.Catalog) (string, catalog.Summary) {
				both := []*catalog.Catalog{dated}
				if epoch == "" {
					both[0] = dated.With(catalog.Astrometry{Epoch: "date"})
				}
				both = slices.Insert(both, place, stars.With(catalog.Astrometry{Motion: "pmra,pmdec:mas"}))
				o := catalog.Options{Epoch: epoch, Radius: map[string]healpix.Angle{"": 2, "1991": 60}[epoch] * healpix.Arcsec}
				rows, summary, err := catalog.Match(t.Context(), o, both...)
				testkit.Must(t, err)
				return csvOf(t, rows), summary
			}
			got, summary := match(stored)
			want, _ := match(whole)
			sameLines(t, got, want)
			if read := summary.Inputs[place].RowsRead; read > 400 || summary.Pairs == 0 || epoch == "" && summary.Pairs < 20 {
				t.Errorf("as catalogue %d at epoch %q, %d rows of the index were read for %d pairs", place+1, epoch, read, summary.Pairs)
			}
		}
	}
}
