package stage_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/match/find"
	"github.com/skybeam-project/skybeam/internal/match/plan"
	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/internal/source/partition"
	"github.com/skybeam-project/skybeam/internal/testkit"
	"github.com/skybeam-project/skybeam/internal/testkit/brute"
	"github.com/skybeam-project/skybeam/internal/testkit/inmemory"
)

// clumps returns stars in a few places, of widths from arcminutes to the whole sky.
func clumps(random *rand.Rand, rows int) (stars []brute.Star) {
	for len(stars) < rows {
		centre := healpix.Cell{Index: random.Uint64N(12)}.At(float64(random.IntN(3))/2, float64(random.IntN(3))/2).Vector()
		width := []float64{0.001, 0.05, 0.5, 10}[random.IntN(4)]
		for range 1 + random.IntN(rows) {
			v := centre
			for i := range v {
				v[i] += width * random.NormFloat64()
			}
			p := healpix.PointOf(v)
			stars = append(stars, brute.Star{RA: p.RA, Dec: p.Dec})
		}
	}
	return append(stars[:rows], stars[0]) // one has a twin
}

func TestTheNearestRowsAtAnyDistanceAreThoseOfBruteForce(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 1))
	for trial := range testkit.Rounds(40, 600) {
		a, b := clumps(random, 1+random.IntN(250)), clumps(random, 1+random.IntN(250))
		o := plan.Options{Radius: []healpix.Angle{180, 3, 40}[trial%3], Find: []find.Name{find.Best1, find.Best1, find.Best2, find.Mutual}[trial%4]}
		o.Join = []string{"1and2", "all1", "all2", "1or2"}[random.IntN(4)]
		if o.Find == find.Best1 {
			o.Neighbours = []int{1, 3, 40}[random.IntN(3)]
		}
		specs, isSelf := []source.Spec{inmemory.Spec(a, 3), inmemory.Spec(b, 2)}, trial%5 == 0 && o.Find == find.Best1
		if isSelf {
			specs, b, o.Join = specs[:1], a, "1and2"
		}
		work := inmemory.Workspace(t, "")
		p := inmemory.Plan(t, work, o, specs...)
		p.BlockRows = 20
		job := inmemory.Match(t, work, p)
		pairs := brute.Pairs(a, b, brute.Within(o.Radius.Degrees()), isSelf)
		want := inOrder(brute.Join(brute.Choose(pairs, string(o.Find), max(o.Neighbours, 1)), o.Join, len(a), len(b)))
		if got := ids(t, job.Rows); !slices.Equal(got, want) || job.Blocks.Routes == nil {
			t.Fatalf("trial %d, %+v:\n got %v\nwant %v", trial, o, got, want)
		}
	}
}

func TestASearchAtAnyDistanceHasManyBlocksAndFewCopies(t *testing.T) {
	for _, shift := range []float64{0, 180} { // the same half of the sky, and opposite ones
		random, work := rand.New(rand.NewPCG(2, 2)), inmemory.Workspace(t, "")
		var stars [2][]brute.Star
		for i := range 2 * 40_000 {
			p := healpix.PointOf([3]float64{random.NormFloat64(), random.ExpFloat64(), random.NormFloat64()})
			stars[i%2] = append(stars[i%2], brute.Star{RA: p.RA + float64(i%2)*shift, Dec: p.Dec})
		}
		p := inmemory.Plan(t, work, plan.Options{Radius: 180, Find: find.Best1}, inmemory.Spec(stars[0], 2), inmemory.Spec(stars[1], 2))
		p.BlockRows = 10_000
		job := inmemory.Match(t, work, p)
		if copies := job.Tally.Counts[partition.CopiedRows]; job.Blocks.Blocks() < 8 || copies > 2*40_000 || len(job.Rows.Rows) != 40_000 {
			t.Errorf("%d rows came from %d blocks with %d copies", len(job.Rows.Rows), job.Blocks.Blocks(), copies)
		}
	}
}
