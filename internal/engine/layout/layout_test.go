package layout_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/engine/layout"
	"github.com/skybeam-project/skybeam/internal/testkit/brute"
)

func pointsOf(stars []brute.Star) (points healpix.Points) {
	for _, s := range stars {
		if math.IsNaN(s.RA) {
			s.Dec = math.NaN()
		}
		points.RA, points.Dec = append(points.RA, s.RA), append(points.Dec, s.Dec)
	}
	return points
}

func sampleOf(points healpix.Points) (sample []healpix.FineCell) {
	for i := range points.Len() {
		if p := points.At(i); !p.IsNaN() {
			sample = append(sample, healpix.FineCellAt(p))
		}
	}
	return sample
}

// blockOf tries every block. A missing point is in the one after the last.
func blockOf(l *layout.Layout, p healpix.Point) int32 {
	block := 0
	for block < l.Blocks() && (p.IsNaN() || !l.Span(block).Holds(healpix.FineCellAt(p))) {
		block++
	}
	return int32(block)
}

func TestPlaceFindsEachRowsBlock(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for _, centre := range brute.Centres {
		for _, spread := range []float64{1e-4, 1, 100} {
			points, most := pointsOf(brute.Field(r, centre, spread, 500, 360)), 1+r.IntN(200)
			l := layout.New(sampleOf(points), most, healpix.Mas, 0, nil)
			if l.Blocks() > most || l.Bounds[0] != 0 || l.Bounds[l.Blocks()] != healpix.FineCells {
				t.Fatalf("at most %d blocks of the whole sky have the bounds %v", most, l.Bounds)
			}
			want := []layout.Placement{{Row: -1}}
			for i := range points.Len() {
				want = append(want, layout.Placement{Row: int32(100 + i), Block: blockOf(&l, points.At(i))})
			}
			for _, l := range []layout.Layout{l, {Bounds: l.Bounds}} { // with a guide and without
				if got := l.Place([]layout.Placement{{Row: -1}}, points, 100); !slices.Equal(got, want) {
					t.Fatalf("about %v: got %v, want %v", centre, got, want)
				}
				for block := range l.Blocks() {
					if span := l.Span(block); int(l.BlockOf(span.First)) != block || int(l.BlockOf(span.End-1)) != block {
						t.Fatalf("about %v: the ends of block %d are in %d and %d", centre, block, l.BlockOf(span.First), l.BlockOf(span.End-1))
					}
				}
			}
		}
	}
}

// uniform returns points that are spread evenly over the sky.
func uniform(r *rand.Rand, n int) (points healpix.Points) {
	for range n {
		points.RA, points.Dec = append(points.RA, 360*r.Float64()), append(points.Dec, math.Asin(2*r.Float64()-1)*180/math.Pi)
	}
	return points
}

func TestBlocksAreEvenAndCopiesFew(t *testing.T) {
	points := uniform(rand.New(rand.NewPCG(2, 2)), 20_000)
	for i := range points.Len() / 2 {
		points.Dec[i] /= 30 // half the rows crowd at the equator
	}
	l := layout.New(sampleOf(points), 20, 10*healpix.Arcsec, 0, nil)
	rows := make([]int, l.Blocks())
	for _, p := range l.Place(nil, points, 0) {
		rows[p.Block]++
	}
	if len(rows) != 20 || slices.Min(rows) < 990 || slices.Max(rows) > 1010 {
		t.Errorf("the blocks have %v rows", rows)
	}
	if copies := len(l.Replicate(nil, points, nil, 0)) - points.Len(); copies == 0 || copies > points.Len()/100 {
		t.Errorf("%d rows have %d copies", points.Len(), copies)
	}
}

func TestWhatCannotBeCutIsOneBlock(t *testing.T) {
	sky := sampleOf(uniform(rand.New(rand.NewPCG(3, 3)), 1000))
	for what, l := range map[string]layout.Layout{
		"no rows":            layout.New(nil, 10, healpix.Arcsec, 0, nil),
		"rows at one place":  layout.New(slices.Repeat(sky[:1], 1000), 10, healpix.Arcsec, 0, nil),
		"a wide reach":       layout.New(sky, 10, 60, 0, nil),
		"a wide usual reach": layout.New(sky, 10, healpix.Arcsec, 60, nil),
	} {
		if l.Blocks() != 1 {
			t.Errorf("%s: %d blocks", what, l.Blocks())
		}
	}
}

// blocksByRow checks that each row goes first to its own block, and to no block twice.
func blocksByRow(t *testing.T, l *layout.Layout, points healpix.Points, reaches []float64) [][]int32 {
	t.Helper()
	const first = 7
	blocks := make([][]int32, points.Len())
	for _, p := range l.Replicate(nil, points, reaches, first) {
		if slices.Contains(blocks[p.Row-first], p.Block) {
			t.Fatalf("%v comes twice", p)
		}
		blocks[p.Row-first] = append(blocks[p.Row-first], p.Block)
	}
	for row, got := range blocks {
		if p := points.At(row); len(got) == 0 || got[0] != blockOf(l, p) || p.IsNaN() && len(got) > 1 {
			t.Fatalf("%v is in block %d, and goes to %v", p, blockOf(l, p), got)
		}
	}
	return blocks
}

// Every row of B must be in the block of each row of A that it can pair with.
func TestReplicateLosesNoPair(t *testing.T) {
	for name, c := range map[string]struct{ ownReaches, discs bool }{
		"one reach": {}, "own reaches": {ownReaches: true}, "discs": {discs: true}, "discs and own reaches": {true, true},
	} {
		t.Run(name, func(t *testing.T) {
			r, crossing := rand.New(rand.NewPCG(4, 4)), 0
			for _, centre := range brute.Centres {
				for _, reach := range []healpix.Angle{healpix.Mas, healpix.Arcsec, 0.1, 2} {
					a, b := brute.Field(r, centre, 12*reach.Degrees(), 200, 360), brute.Field(r, centre, 12*reach.Degrees(), 200, 360)
					pointsA, reachesA := pointsOf(a), slices.Repeat([]float64{reach.Degrees()}, len(a))
					var discs []layout.Disc
					for i := 0; i < len(a) && c.discs; i += 20 {
						reachesA[i] *= 2 + 20*r.Float64()
						if !pointsA.At(i).IsNaN() {
							discs = append(discs, layout.Disc{Centre: pointsA.At(i), Reach: healpix.Angle(reachesA[i])})
						}
					}
					var usual healpix.Angle
					var given []float64
					reachesB := make([]float64, len(b))
					for i := 0; i < len(b) && c.ownReaches; i++ {
						usual, given = reach, reachesB
						reachesB[i] = reach.Degrees() * r.Float64() * []float64{1, 1, 1, 15}[r.IntN(4)]
					}
					l := layout.New(sampleOf(pointsA), 40, reach, usual, discs)
					blocks := blocksByRow(t, &l, pointsOf(b), given)
					var vectors []brute.Vector
					for _, star := range b {
						vectors = append(vectors, star.Vector())
					}
					for i := range a {
						from, block := a[i].Vector(), blockOf(&l, pointsA.At(i))
						for j, to := range vectors {
							if !(from.Angle(to) <= reachesA[i]+reachesB[j]) {
								continue
							}
							if !slices.Contains(blocks[j], block) {
								t.Fatalf("at a reach of %v, %v goes to %v, but its partner %v is in %d", reach, b[j], blocks[j], a[i], block)
							}
							if blocks[j][0] != block {
								crossing++
							}
						}
					}
				}
			}
			if crossing < 100 {
				t.Errorf("only %d pairs cross blocks", crossing)
			}
		})
	}
}
