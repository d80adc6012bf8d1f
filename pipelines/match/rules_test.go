package match_test

import (
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/testkit"
	"github.com/skybeam-project/skybeam/internal/testkit/brute"
	"github.com/skybeam-project/skybeam/pipelines/match"
)

const radians = math.Pi / 180

var smallRadii = []healpix.Angle{0.1 * healpix.Arcsec, healpix.Arcsec, healpix.Arcmin}

// addExtras gives each star its own values, and moves off the centre those whose ties rounding would decide.
func (s *scenario) addExtras(values func(*rand.Rand) []float64) {
	for _, stars := range [][]brute.Star{s.a, s.b} {
		for i := range stars {
			stars[i].Extra = values(s.random)
			stars[i].Dec -= math.Copysign(s.random.Float64()*s.job.Radius.Degrees()/10, stars[i].Dec)
		}
	}
}

// awkwardError is mostly near usual, but may be huge, zero, negative or missing.
func awkwardError(r *rand.Rand, usual float64) float64 {
	if r.IntN(12) == 0 {
		return pick(r, 0, -1, math.NaN(), usual*(20+r.Float64()), usual*(300+r.Float64()))
	}
	return usual * math.Exp(r.NormFloat64()/2)
}

func withAstrometry(a, b match.Astrometry) []match.Catalog {
	return []match.Catalog{{Astrometry: a}, {Astrometry: b}}
}

func TestSumOfErrorsEqualsBruteForce(t *testing.T) {
	eachScenario(t, testkit.Rounds(25, 120), smallRadii, func(t *testing.T, s *scenario) {
		s.chooseMode()
		usual := s.job.Radius.Arcsec() / 2
		s.addExtras(func(r *rand.Rand) []float64 { return []float64{awkwardError(r, usual) * 1000} })
		floor, limit := pick(s.random, 0, usual/2), pick(s.random, 0, 0, 3*s.job.Radius)
		s.job.Radius = limit
		s.job.Catalogs = withAstrometry(match.Astrometry{Error: "err:mas", ErrorFloor: healpix.Angle(floor / 3600)}, match.Astrometry{Error: "err:mas"})
		s.check(t, func(a, b brute.Star) (float64, float64, bool) {
			errA, errB := a.Extra[0]/1000, b.Extra[0]/1000
			if floor > 0 && !(errA > floor) {
				errA = floor
			}
			sep := a.Vector().Angle(b.Vector())
			return sep, sep * 3600 / (errA + errB), errA >= 0 && errB >= 0 && sep*3600 <= errA+errB && (limit == 0 || sep <= limit.Degrees())
		}, "err")
	})
}

// The reference adds the two ellipses as tensors in space, and projects them on the plane between the stars.
func TestGaussianErrorsEqualBruteForce(t *testing.T) {
	eachScenario(t, testkit.Rounds(20, 90), smallRadii, func(t *testing.T, s *scenario) {
		s.chooseMode()
		usual := s.job.Radius.Arcsec() / 4
		s.addExtras(func(r *rand.Rand) []float64 {
			size := usual * pick(r, 1., 1, 1, 1, 1, 1, 1, 2, 15) * (1 + r.Float64())
			return []float64{size, size * (0.3 + r.Float64()/2), 360*r.Float64() - 180, 1.8*r.Float64() - 0.9}
		})
		s.job.Radius, s.job.Sigma = 0, 3
		s.job.Catalogs = withAstrometry(match.Astrometry{Error: "e1,e2,angle:arcsec", ErrorLevel: "95"}, match.Astrometry{Error: "e1,e2,corr:arcsec"})
		s.check(t, func(a, b brute.Star) (float64, float64, bool) {
			p, eastA, northA := a.Axes()
			q, eastB, northB := b.Axes()
			sep, middle, x := p.Angle(q), p.Plus(1, q).Unit(), q.Plus(-1, p).Unit()
			y := brute.Vector{middle[1]*x[2] - middle[2]*x[1], middle[2]*x[0] - middle[0]*x[2], middle[0]*x[1] - middle[1]*x[0]}
			sin, cos := math.Sincos(a.Extra[2] * radians)
			major, minor, rho := a.Extra[0]/2.447746830680816, a.Extra[1]/2.447746830680816, b.Extra[3]
			var xx, xy, yy float64
			for _, axis := range []brute.Vector{
				brute.Vector{}.Plus(major*cos, northA).Plus(major*sin, eastA), brute.Vector{}.Plus(-minor*sin, northA).Plus(minor*cos, eastA),
				brute.Vector{}.Plus(b.Extra[0], eastB).Plus(rho*b.Extra[1], northB), brute.Vector{}.Plus(math.Sqrt(1-rho*rho)*b.Extra[1], northB),
			} {
				xx, xy, yy = xx+axis.Dot(x)*axis.Dot(x), xy+axis.Dot(x)*axis.Dot(y), yy+axis.Dot(y)*axis.Dot(y)
			}
			distance := sep * 3600 * math.Sqrt(yy/(xx*yy-xy*xy))
			return sep, distance, distance <= 3
		}, "e1", "e2", "angle", "corr")
	})
}

// The reference finds how far both ellipses must be scaled to touch from the line that parts them best.
func TestEllipsesEqualBruteForce(t *testing.T) {
	eachScenario(t, testkit.Rounds(15, 40), smallRadii[:2], func(t *testing.T, s *scenario) {
		s.chooseMode()
		s.a, s.b = s.a[:min(len(s.a), 150)], s.b[:min(len(s.b), 150)]
		usual := s.job.Radius.Arcsec() / 2
		s.addExtras(func(r *rand.Rand) []float64 {
			size := usual * pick(r, 1., 1, 1, 3) * (1 + r.Float64())
			return []float64{size, size * pick(r, 1, 0.5, 0.1, 0.02), 360*r.Float64() - 180}
		})
		errorOfB := pick(s.random, "e1,e2,angle:arcsec", "e1,e2,angle:arcsec", "e1:arcsec", "")
		s.job.Radius, s.job.Catalogs = 0, withAstrometry(match.Astrometry{Error: "e1,e2,angle:arcsec"}, match.Astrometry{Error: errorOfB})
		s.check(t, func(a, b brute.Star) (float64, float64, bool) {
			b.Extra = map[string][]float64{"e1,e2,angle:arcsec": b.Extra, "e1:arcsec": {b.Extra[0], b.Extra[0], 0}, "": {0, 0, 0}}[errorOfB]
			p, q := a.Vector(), b.Vector()
			sep := p.Angle(q)
			if sep*3600 > a.Extra[0]+b.Extra[0] {
				return sep, 0, false
			}
			middle, x := p.Plus(1, q).Unit(), q.Plus(-1, p).Unit()
			y := brute.Vector{middle[1]*x[2] - middle[2]*x[1], middle[2]*x[0] - middle[0]*x[2], middle[0]*x[1] - middle[1]*x[0]}
			extent := func(s brute.Star, normal brute.Vector) float64 {
				_, east, north := s.Axes()
				sin, cos := math.Sincos(s.Extra[2] * radians)
				return math.Hypot(s.Extra[0]*(cos*north.Dot(normal)+sin*east.Dot(normal)), s.Extra[1]*(cos*east.Dot(normal)-sin*north.Dot(normal)))
			}
			scale := func(angle float64) float64 {
				normal := brute.Vector{}.Plus(math.Cos(angle), x).Plus(math.Sin(angle), y)
				return sep * 3600 * math.Cos(angle) / (extent(a, normal) + extent(b, normal))
			}
			lo, hi := -math.Pi/2, math.Pi/2
			for range 45 {
				if third := (hi - lo) / 3; scale(lo+third) < scale(hi-third) {
					lo += third
				} else {
					hi -= third
				}
			}
			return sep, scale(lo), scale(lo) <= 1
		}, "e1", "e2", "angle")
	})
}

func TestOnlyPlaceholdersAreMissingMotions(t *testing.T) {
	r := rand.New(rand.NewPCG(6, 6))
	for _, unit := range []string{"mas/yr", "arcsec/yr"} {
		var stars []brute.Star
		var missing int64
		for i := range 300 {
			both := float64(r.IntN(1800) - 900)
			parts := pick(r, []float64{both, both}, []float64{-9999, both}, []float64{-999, 999}, []float64{-100, -100}, []float64{99, 99})
			if r.IntN(3) == 0 || both == -99 {
				both = pick(r, -99, -999, 999.9, -9999, 9999.99, float64(float32(9999.99)))
				parts = []float64{both, both}
				missing++
			}
			stars = append(stars, brute.Star{RA: float64(i), Extra: append(parts, 1990+float64(i)/10)})
		}
		a := match.File(brute.Write(t, stars, "pmra", "pmdec", "year"))
		a.Motion, a.Epoch = "pmra,pmdec:"+unit, "year"
		_, result := run(t, match.Job{Catalogs: []match.Catalog{a, match.File(brute.Write(t, nil))}, Epoch: "2000"})
		if in := result.Inputs[0]; in.RowsWithoutMotion != missing || in.FirstDate != 1990 || in.LastDate != 2019.9 {
			t.Errorf("in %s, A is summed up as %+v; want %d rows without a motion, from 1990 to 2019.9", unit, in, missing)
		}
	}
}

func TestProperMotionEqualsBruteForce(t *testing.T) {
	eachScenario(t, testkit.Rounds(20, 90), smallRadii, func(t *testing.T, s *scenario) {
		s.chooseMode()
		speed := s.job.Radius.Arcsec() * 1000 / 10
		s.addExtras(func(r *rand.Rand) []float64 {
			fast := pick(r, 1, 1, 1, 1, 1, 1, 30, math.NaN())
			return []float64{fast * speed * r.NormFloat64(), fast * speed * r.NormFloat64(), pick(r, 45000+15000*r.Float64(), 50000, 55000, -999)}
		})
		mover, eachPair := s.random.IntN(2), s.random.IntN(3) > 0
		s.job.Catalogs = make([]match.Catalog, 2)
		s.job.Catalogs[mover].Astrometry = match.Astrometry{Motion: "mu_a,mu_d:mas/yr", Epoch: "J2016.0"}
		s.job.Epoch = "2000-01-01T12:00:00"
		if eachPair {
			s.job.Catalogs[1-mover].Epoch, s.job.Epoch = "mjd", ""
		}
		radius := s.job.Radius.Degrees()
		s.check(t, func(a, b brute.Star) (float64, float64, bool) {
			if mover == 1 {
				a, b = b, a
			}
			years := 2000.0 - 2016
			if eachPair {
				years += (b.Extra[2] - 51544.5) / 365.25
			}
			p, east, north := a.Axes()
			if !math.IsNaN(a.Extra[0]) && (!eachPair || b.Extra[2] > 0) {
				p = p.Plus(years*a.Extra[0]/3600e3*radians, east).Plus(years*a.Extra[1]/3600e3*radians, north).Unit()
			}
			sep := p.Angle(b.Vector())
			return sep, sep, sep <= radius
		}, "mu_a", "mu_d", "mjd")
	})
}

// A's field is half inside B's, which is denser in one corner. Of A's rows inside, 60% have a counterpart.
func TestProbabilitiesAreCalibrated(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 5))
	somewhere := func() brute.Star {
		size := pick(r, 1, 1, 0.3)
		return brute.Star{RA: 50 + size*r.Float64(), Dec: size * r.Float64()}
	}
	var a, b []brute.Star
	truth := map[int]int{}
	for range 200_000 {
		b = append(b, somewhere())
	}
	for i := range 60_000 {
		star := somewhere()
		if i%4 == 0 {
			star.RA += 1.5
		} else if r.Float64() < 0.6 {
			star, truth[i] = brute.Star{RA: b[i].RA + r.NormFloat64()/3600, Dec: b[i].Dec + r.NormFloat64()/3600}, i
		}
		a = append(a, star)
	}
	job := match.Job{Catalogs: withAstrometry(match.Astrometry{Error: "0.8arcsec"}, match.Astrometry{Error: "600mas"}), Probability: true}
	job.Catalogs[0].Path, job.Catalogs[1].Path = brute.Write(t, a), brute.Write(t, b)
	table, result := run(t, job)
	if math.Abs(result.Completeness-0.6) > 0.02 {
		t.Errorf("the completeness is estimated at %.3f, and is 0.6", result.Completeness)
	}
	var bins [10]struct{ n, claimed, right float64 }
	pAny, pEach := numbers(t, table, "p_any", 0), numbers(t, table, "p_i", 0)
	for i, pair := range pairsOf(t, table, "") {
		p := pAny[i] * pEach[i]
		bin := &bins[min(int(p*10), 9)]
		bin.n, bin.claimed = bin.n+1, bin.claimed+p
		if counterpart, has := truth[pair.A]; has && counterpart == pair.B {
			bin.right++
		}
	}
	for _, bin := range bins {
		t.Logf("%6.0f pairs given %.3f: %.3f are true", bin.n, bin.claimed/bin.n, bin.right/bin.n)
		if !(math.Abs(bin.claimed-bin.right) < 0.04*bin.n) {
			t.Fail()
		}
	}
	job.BlockRows, job.Runner.Workers = 500, 3
	if again, _ := run(t, job); !slices.Equal(again.Lines(), table.Lines()) {
		t.Error("the probabilities depend on the blocks")
	}
}

func TestAstrometryIsNeverGuessed(t *testing.T) {
	path := brute.Write(t, []brute.Star{{RA: 1, Extra: []float64{1, 1, 0.5, 2000}}}, "pmra", "pmdec", "c", "year")
	for cause, astrometry := range map[string][]match.Astrometry{
		"--error1 c:arcsec":       {{Error: "c"}, {}},
		"angle=c or corr=c":       {{Error: "pmra,pmdec,c:mas"}, {}},
		"--pm1 pmra,pmdec:mas/yr": {{Epoch: "2016"}, {}},
		"give --epoch1":           {{Motion: "pmra,pmdec:mas/yr"}, {Motion: "pmra,pmdec:mas/yr"}},
	} {
		job := match.Job{Catalogs: withAstrometry(astrometry[0], astrometry[1]), Stdout: io.Discard}
		job.Catalogs[0].Path, job.Catalogs[1].Path = path, path
		if _, err := match.Run(t.Context(), job); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%+v gives %v, want %q", astrometry, err, cause)
		}
	}
}
