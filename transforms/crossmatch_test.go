package transforms_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/testing/passert"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/testkit"
	"github.com/skybeam-project/skybeam/internal/testkit/brute"
	"github.com/skybeam-project/skybeam/runners"
	"github.com/skybeam-project/skybeam/transforms"
)

func nameAlerts(a, b Alert) string { return fmt.Sprint(a.ID, b.ID) }

func init() { register.Function2x1(nameAlerts) }

func TestCrossMatchEqualsBruteForce(t *testing.T) {
	for i, find := range []string{"all", "best1", "best2", "mutual", "best", "all"} {
		r := rand.New(rand.NewPCG(uint64(i), 0))
		match, err := transforms.NewCrossMatch(t.Context(), transforms.MatchOptions{Staging: t.TempDir(), Radius: healpix.Arcmin, Find: find})
		testkit.Must(t, err)
		pipeline, s := beam.NewPipelineWithRoot()
		var stars [2][]brute.Star
		var rows [2]beam.PCollection
		for side := range stars {
			var alerts []Alert
			for id := range 300 * min(5-i+side, 1) { // the last has an empty side
				star := brute.Star{RA: 0.3 * r.NormFloat64(), Dec: 0.3 * r.NormFloat64()}
				stars[side], alerts = append(stars[side], star), append(alerts, Alert{int64(id), star.RA, star.Dec})
			}
			rows[side] = beam.ParDo(s, placeAlert, beam.CreateList(s, alerts))
		}
		var want []string
		for _, p := range brute.Choose(brute.Pairs(stars[0], stars[1], brute.Within(1./60), false), find, 1) {
			want = append(want, fmt.Sprint(p.A, p.B))
		}
		passert.EqualsList(s, beam.ParDo(s, nameAlerts, match.Apply(s, rows[0], rows[1])), want)
		runner, err := runners.Connect(t.Context(), runners.Options{Name: []string{"prism", "direct"}[i%2]})
		testkit.Must(t, err)
		testkit.Must(t, runner.Run(t.Context(), pipeline, runners.Job{Name: find}))
		for range 1 + i%3 {
			testkit.Must(t, match.Close())
		}
	}
}
