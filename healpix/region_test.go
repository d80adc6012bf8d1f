package healpix_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/skybeam-project/skybeam/healpix"
)

// awkwardPoint favours the poles, RA 0, and the edges and corners of the faces.
func awkwardPoint(r *rand.Rand) healpix.Point {
	p := healpix.Point{RA: 360 * r.Float64(), Dec: math.Asin(2*r.Float64()-1) * healpix.Radian.Degrees()}
	if r.IntN(2) == 0 {
		p.RA = float64(45 * r.IntN(8))
	}
	if r.IntN(2) == 0 {
		p.Dec = []float64{-90, -41.810314895778596, 0, 41.810314895778596, 89.99, 90}[r.IntN(6)]
	}
	return p
}

// stepFrom returns a point at a distance from p, in a random direction.
func stepFrom(r *rand.Rand, p healpix.Point, distance healpix.Angle) healpix.Point {
	v, u := p.Vector(), [3]float64{r.NormFloat64(), r.NormFloat64(), r.NormFloat64()}
	along := u[0]*v[0] + u[1]*v[1] + u[2]*v[2]
	across := math.Sqrt(u[0]*u[0] + u[1]*u[1] + u[2]*u[2] - along*along)
	sin, cos := math.Sincos(distance.Radians())
	for i := range u {
		u[i] = v[i]*cos + (u[i]-along*v[i])/across*sin
	}
	return healpix.PointOf(u)
}

func anyReach(r *rand.Rand) healpix.Angle { return healpix.Angle(180 * math.Pow(10, -7*r.Float64())) }

func spanAt(p healpix.Point) healpix.Span { return healpix.CellAt(p, healpix.MaxOrder).Span() }

func TestACellLiesWithinItsBound(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 20_000 {
		cell := healpix.CellAt(awkwardPoint(r), r.IntN(21))
		bound, along := cell.Bound(), float64(r.IntN(5))/4
		for _, p := range []healpix.Point{cell.At(along, 0), cell.At(along, 1), cell.At(0, along), cell.At(1, along)} {
			if healpix.Separation(p, bound.Centre) > bound.Radius {
				t.Fatalf("%v of cell %v is outside %v", p, cell, bound)
			}
		}
	}
}

func TestACoverHoldsItsRegionAndLittleMore(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for i := range 200 {
		centre, size := awkwardPoint(r), anyReach(r)
		region := healpix.Region{Cone: &healpix.Cone{Centre: centre, Radius: size}}
		if d := size.Degrees(); i%2 == 1 {
			region = healpix.Region{Box: &healpix.Box{
				West: healpix.WrapRA(centre.RA - d), East: healpix.WrapRA(centre.RA + d), South: max(centre.Dec-d, -90), North: min(centre.Dec+d, 90),
			}}
		}
		cover := region.Cover()
		for range 300 {
			if p := stepFrom(r, centre, size*healpix.Angle(1.2-r.Float64()*r.Float64())); region.Contains(p) && !cover.Overlaps(spanAt(p)) {
				t.Fatalf("the cover of %v %v misses %v", region.Cone, region.Box, p)
			}
		}
		if exact := math.Pow(math.Sin(size.Radians()/2), 2); region.Cone != nil && size > 10*healpix.Arcsec && cover.Share() > 1.2*exact {
			t.Fatalf("the cover of %v is %.2f times its area", region.Cone, cover.Share()/exact)
		}
	}
}

func TestABoxRunsEastwards(t *testing.T) {
	for _, c := range []struct {
		west, east float64
		in, out    []float64
	}{
		{10, 20, []float64{10, 20, 375, -345}, []float64{9.9, 20.1}},
		{350, 10, []float64{350, 0, 360, 10, -5}, []float64{180, 349.9}},
		{-10, 10, []float64{350, 0, 10}, []float64{180}},
		{300, 360, []float64{300, 359.9, 0}, []float64{0.1, 299}},
		{0, 360, []float64{0, 180, 359.9}, []float64{math.NaN()}},
		{5, 5, []float64{5}, []float64{6}},
	} {
		region := healpix.Region{Box: &healpix.Box{West: c.west, East: c.east, South: -1, North: 1}}
		for i, ra := range append(c.in, c.out...) {
			if p, want := (healpix.Point{RA: ra, Dec: 1}), i < len(c.in); region.Contains(p) != want || want && !region.Cover().Overlaps(spanAt(p)) {
				t.Errorf("RA %v in %v..%v: want %v", ra, c.west, c.east, want)
			}
		}
	}
}

func TestWideningAndFootprintsHoldAllWithinReach(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	for range 400 {
		cell, reach := healpix.CellAt(awkwardPoint(r), r.IntN(16)), anyReach(r)
		wide, footprint := healpix.Coverage{cell.Span()}.Widen(reach, r.IntN(5)), healpix.NewFootprint(max(anyReach(r), reach/10))
		for range 30 {
			inside := func() float64 { return []float64{1e-4, 1 - 1e-4, 0.01 + 0.98*r.Float64()}[r.IntN(3)] }
			p := cell.At(inside(), inside())
			footprint.Add(healpix.FineCellAt(p), healpix.NewMargin(reach))
			if q := stepFrom(r, p, reach); !wide.Overlaps(spanAt(q)) || !footprint.Overlaps(spanAt(q)) {
				t.Fatalf("%v is within %v of %v in cell %v, and is missed", q, reach, p, cell)
			} else if far := stepFrom(r, p, 90); reach < 0.1 && cell.Order > 3 && footprint.Order > 3 && (wide.Overlaps(spanAt(far)) || footprint.Overlaps(spanAt(far))) {
				t.Fatalf("%v is far from cell %v, and is covered", far, cell)
			}
		}
	}
}

func TestWhatIsNearAConeHoldsAllOfItAndLittleMore(t *testing.T) {
	random := rand.New(rand.NewPCG(8, 8))
	for range 500 {
		cone := healpix.Cone{Centre: healpix.Point{RA: 720*random.Float64() - 360, Dec: 180*random.Float64() - 90}, Radius: healpix.Angle(180 * math.Pow(10, -4*random.Float64()))}
		if random.IntN(4) == 0 { // it all but touches a pole
			cone.Radius = healpix.Angle(90-math.Abs(cone.Centre.Dec)) * (1 - 1e-13)
		}
		var points healpix.Points
		var rows []int32
		for row := range int32(2000) {
			points.RA = append(points.RA, cone.Centre.RA+(4*random.Float64()-2)*cone.HalfWidth().Degrees()+360*float64(random.IntN(3)-1))
			points.Dec = append(points.Dec, min(max(cone.Centre.Dec+(4*random.Float64()-2)*cone.Radius.Degrees(), -90), 90))
			rows = append(rows, row)
		}
		near := cone.AppendNear(nil, points, rows)
		for _, row := range rows {
			if _, isNear := slices.BinarySearch(near, row); !isNear && (healpix.Region{Cone: &cone}).Contains(points.At(int(row))) {
				t.Fatalf("%v is in %v, but not near it", points.At(int(row)), cone)
			}
		}
		if cone.HalfWidth() < 45 && len(near) > len(rows)/3 {
			t.Fatalf("%d of %d rows are near %v", len(near), len(rows), cone)
		}
	}
}
