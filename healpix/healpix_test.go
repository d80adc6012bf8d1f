package healpix_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/testkit"
	"github.com/skybeam-project/skybeam/internal/testkit/brute"
)

func TestAgreesWithHealpy(t *testing.T) {
	for _, row := range testkit.ReadTable(t, "../testdata/healpy.csv").Rows {
		number := func(i int) float64 {
			f, err := strconv.ParseFloat(row[i], 64)
			testkit.Must(t, err)
			return f
		}
		p := healpix.Point{RA: number(0), Dec: number(1)}
		if fineCell := healpix.FineCellAt(p); fmt.Sprint(fineCell) != row[2] {
			t.Errorf("%v is in fine cell %d, want %s", p, fineCell, row[2])
		}
		cell := healpix.CellAt(p, int(number(3)))
		var around []string
		for _, n := range cell.Neighbours(nil) {
			around = append(around, fmt.Sprint(n.Index))
		}
		if got := strings.Join(around, " "); got != row[4] {
			t.Errorf("%v has neighbours %s, want %s", cell, got, row[4])
		}
		if off := healpix.Separation(cell.At(0.5, 0.5), healpix.Point{RA: number(5), Dec: number(6)}); off > 1e-12 {
			t.Errorf("the centre of %v is off by %v", cell, off)
		}
	}
}

// Other libraries have given -1 for the missing eighth neighbour.
func TestTwentyFourCellsHaveSevenNeighbours(t *testing.T) {
	for order := 1; order <= 4; order++ {
		sevens := 0
		for index := range uint64(12) << (2 * order) {
			cell := healpix.Cell{Order: order, Index: index}
			around := cell.Neighbours(nil)
			sevens += 8 - len(around)
			for _, n := range around {
				if !slices.Contains(n.Neighbours(nil), cell) {
					t.Fatalf("%v has neighbour %v, but not the other way round", cell, n)
				}
			}
		}
		if sevens != 24 {
			t.Errorf("order %d has %d cells with seven neighbours", order, sevens)
		}
	}
}

func covers(cells []healpix.Cell, fineCell healpix.FineCell) bool {
	return slices.ContainsFunc(cells, func(c healpix.Cell) bool { return fineCell.Cell(c.Order) == c })
}

// step returns the point at a distance from p, at an angle from north.
func step(p healpix.Point, distance healpix.Angle, angle float64) healpix.Point {
	out, east, north := brute.Star{RA: p.RA, Dec: p.Dec}.Axes()
	sin, cos := math.Sincos(distance.Radians())
	return healpix.PointOf(brute.Vector{}.Plus(cos, out).Plus(sin*math.Sin(angle), east).Plus(sin*math.Cos(angle), north))
}

// Cones that astropy-healpix and cds-healpix-java once got wrong: one grazes a cell, and one lies on a seam of a cap.
func TestReportedCones(t *testing.T) {
	for _, c := range []struct {
		centre healpix.Point
		radius healpix.Angle
		order  int
		has    uint64
	}{
		{healpix.Point{RA: 82.815758, Dec: -69.825513}, healpix.Arcsec, 12, 135565728},
		{healpix.Point{RA: 90, Dec: -1.1617 * healpix.Radian.Degrees()}, 5 * healpix.Arcsec, 11, 0},
	} {
		cover, touched := healpix.NewMargin(c.radius).Cover(nil, healpix.FineCellAt(c.centre)), map[uint64]bool{}
		for angle := 0.0; angle < 2*math.Pi; angle += 1e-4 {
			fineCell := healpix.FineCellAt(step(c.centre, c.radius, angle))
			touched[fineCell.Cell(c.order).Index] = true
			if fineCell >= healpix.FineCells || !covers(cover, fineCell) {
				t.Fatalf("%v misses fine cell %d", c, fineCell)
			}
		}
		if c.has != 0 && !touched[c.has] {
			t.Errorf("%v touches only %v", c, touched)
		}
	}
}

func TestMarginHoldsEverythingWithinReach(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 100_000 {
		// Reaches just under a cell's width are the tightest.
		reach := healpix.Angle(math.Exp2(-float64(r.IntN(27))) / 1.452 * healpix.Radian.Degrees() * (1 - 0.02*r.Float64()))
		if r.IntN(4) == 0 {
			reach = healpix.Angle(180 * math.Pow(10, -9*r.Float64()))
		}
		centre := brute.Centres[r.IntN(len(brute.Centres))]
		p := step(healpix.Point{RA: centre.RA, Dec: centre.Dec}, reach*healpix.Angle(8*r.Float64()), 7*r.Float64())
		margin := healpix.NewMargin(reach)
		fineCell := healpix.FineCellAt(p)
		first, end := margin.Bounds(fineCell)
		other := healpix.FineCellAt(step(p, reach, 7*r.Float64()))
		if other < first || other >= end || !covers(margin.Cover(nil, fineCell), other) {
			t.Fatalf("the margin of %v at %v misses fine cell %d", p, reach, other)
		}
	}
}

func TestSeparationIsGoodToAMicroarcsecondAtAnyDistance(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for i := range 100_000 {
		p := healpix.Point{RA: 900*r.Float64() - 200, Dec: (90 - math.Pow(90, 5*r.Float64()-4)) * float64(1-2*r.IntN(2))}
		want := healpix.Angle(180 * math.Pow(10, -10*r.Float64()))
		if i%3 == 0 {
			want = 180 - want
		}
		q := step(p, want, 7*r.Float64())
		if got := healpix.Separation(p, q); math.Abs((got-want).Arcsec()) > 1e-8 || got != healpix.Separation(q, p) {
			t.Fatalf("%v to %v is %.15g degrees, want %.15g", p, q, got, want)
		}
	}
}

func TestParseAngle(t *testing.T) {
	for text, arcsec := range map[string]float64{"2": 2, "1.5arcsec": 1.5, "250 mas": 0.25, "2ARCMIN": 120, "1e-1deg": 360, "3'": 180, "0.5\"": 0.5} {
		if got, err := healpix.ParseAngle(text); err != nil || math.Abs(got.Arcsec()-arcsec) > 1e-12 {
			t.Errorf("%q is %v, %v; want %v arcsec", text, got, err, arcsec)
		}
	}
	for _, text := range []string{"", "arcsec", "1 parsec", "nan", "inf", "1,5"} {
		if got, err := healpix.ParseAngle(text); err == nil {
			t.Errorf("%q is read as %v", text, got)
		}
	}
}
