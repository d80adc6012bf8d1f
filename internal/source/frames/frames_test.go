package frames

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/table"
)

func TestPositionsAreThoseOfAstropy(t *testing.T) {
	for _, c := range []struct {
		frame    Frame
		observed float64
		want     [2]healpix.Point
	}{
		{"b1950", math.NaN(), [2]healpix.Point{{RA: 48.064920304, Dec: -20.062889436}, {RA: 243.509313205, Dec: 87.889958944}}},
		{"b1900", math.NaN(), [2]healpix.Point{{RA: 48.629449440, Dec: -19.877820349}, {RA: 237.766239334, Dec: 87.753207120}}},
		{"b1855", math.NaN(), [2]healpix.Point{{RA: 49.137434656, Dec: -19.712983088}, {RA: 233.236805586, Dec: 87.611089774}}},
		{"b1950", 1985, [2]healpix.Point{{RA: 48.064954805, Dec: -20.062918164}, {RA: 243.510357682, Dec: 87.889978352}}},
		{"fk4-no-e", math.NaN(), [2]healpix.Point{{RA: 48.064980117, Dec: -20.062923538}, {RA: 243.507289447, Dec: 87.889899942}}},
		{"j1975", math.NaN(), [2]healpix.Point{{RA: 47.782411986, Dec: -20.156218524}, {RA: 246.662650200, Dec: 87.948577894}}},
		{"j2050.5", math.NaN(), [2]healpix.Point{{RA: 46.929415507, Dec: -20.440941301}, {RA: 257.239188212, Dec: 88.079457570}}},
		{"ecliptic", math.NaN(), [2]healpix.Point{{RA: 50.624224889, Dec: -2.430697223}, {RA: 268.401093428, Dec: 64.672617620}}},
		{"supergalactic", math.NaN(), [2]healpix.Point{{RA: 134.333925652, Dec: 48.518568119}, {RA: 285.175685429, Dec: 14.254886600}}},
	} {
		for i, p := range []healpix.Point{{RA: 47.5, Dec: -20.25}, {RA: 250, Dec: 88}} {
			if off := healpix.Separation(From(c.frame, c.observed).Point(p), c.want[i]).Arcsec(); !(off < 1e-4) {
				t.Errorf("%s: %v is %g arcsec off", c.frame, p, off)
			}
		}
	}
}

func moved(p healpix.Point, east, north, years float64) healpix.Point {
	e, n := compass(p)
	v := vectorOf(p).Add(e.Mul(east * years)).Add(n.Mul(north * years))
	return healpix.PointOf([3]float64{v.X, v.Y, v.Z})
}

func TestMovingAndConvertingMayBeDoneInEitherOrder(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, frame := range []Frame{B1950, "b1900", "j1975", Galactic, Ecliptic, Supergalactic} {
		for range 200 {
			p := healpix.Point{RA: 360 * r.Float64(), Dec: 179.8*r.Float64() - 89.9}
			east, north := r.NormFloat64()*healpix.Arcsec.Radians(), r.NormFloat64()*healpix.Arcsec.Radians()
			want, start := From(frame, 2016).Point(moved(p, east, north, 66)), From(frame, 1950).Point(p)
			east, north = From(frame, 1950).Motion(start, east, north)
			if off := healpix.Separation(moved(start, east, north, 66), want).Arcsec(); !(off < 2e-3) {
				t.Fatalf("%s: %v is %g arcsec off", frame, p, off)
			}
		}
	}
}

func TestNames(t *testing.T) {
	for word, want := range map[string]Frame{
		"J2000": ICRS, "FK4": B1950, "1950.0": B1950, "1990": "j1990", "J1950": "j1950", "Galactic": Galactic, "B1875.0": "b1875",
		table.SystemOf("fk5", "1950"): "j1950", table.SystemOf("fk4", "J1949.9997904"): B1950, table.SystemOf("FK4", "1900."): "b1900",
	} {
		if got := Named(word); got != want || Named(got.Declaration()) != want {
			t.Errorf("%s is %s, declared as %s; want %s", word, got, got.Declaration(), want)
		}
	}
	for _, word := range []string{"b", "jnan", "b50", "GAPPT", table.SystemOf("ecl_FK5", "J1975"), "ecl_FK4"} {
		if Named(word).IsKnown() {
			t.Errorf("%s is known", word)
		}
	}
}
