package bayes

import (
	"math"
	"math/bits"

	"github.com/skybeam-project/skybeam/healpix"
)

// Limits of a match with probabilities.
const (
	MaxCatalogs = 4
	MaxPriors   = 4 // of one catalogue
	others      = MaxCatalogs - 1
)

// Source is a row of the first catalogue with its candidates. Offsets are in arcseconds, on the plane that touches the sky at the row.
// The other catalogues are counted from 0.
type Source struct {
	// Key decides whether it is in a sample, and Number is its row's.
	Key, Number uint64
	Error       Covariance
	// Covered is the other catalogues whose footprints it lies in.
	Covered Pattern
	// Densities has the rows of each other catalogue in a square arcsecond.
	Densities [others]float64
	// Candidates are in the order of their catalogues, and then of their numbers.
	Candidates []Candidate
}

// Candidate is a row of another catalogue that meets the rule with a source.
type Candidate struct {
	Other  int
	Number uint64
	Place
	// Values has those of its catalogue's priors, with NaN for a missing one.
	Values [MaxPriors]float32
	// These are only passed on: the row as its block counts it, and its pair's separation and score.
	Row   int64
	Sep   healpix.Angle
	Score float64
}

// Covariance is that of a position: east-east, north-north and east-north.
type Covariance struct{ EE, NN, EN float64 }

func (c Covariance) size() float64 { return c.EE + c.NN }

// Place is a Gaussian estimate of a position.
type Place struct {
	East, North float64
	Error       Covariance
}

// compare returns the square of the Mahalanobis distance between two places, and the sum of their covariances with its determinant.
func (p *Place) compare(q *Place) (squared float64, sum Covariance, determinant float64) {
	sum = Covariance{p.Error.EE + q.Error.EE, p.Error.NN + q.Error.NN, p.Error.EN + q.Error.EN}
	hair := 1e-12*sum.size() + 1e-12 // for errors of zero, and ellipses that are lines
	sum.EE, sum.NN = sum.EE+hair, sum.NN+hair
	x, y := q.East-p.East, q.North-p.North
	determinant = sum.EE*sum.NN - sum.EN*sum.EN
	return (sum.NN*x*x - 2*sum.EN*x*y + sum.EE*y*y) / determinant, sum, determinant
}

func gaussian(squared, determinant float64) float64 {
	return math.Exp(-squared/2) / (2 * math.Pi * math.Sqrt(determinant))
}

// with returns the place of one object that two places measure, given what compare said of them.
func (p *Place) with(q *Place, sum Covariance, determinant float64) Place {
	a, b := p.Error, q.Error
	// The gain is p's covariance times the inverse of the sum.
	ee, en := (a.EE*sum.NN-a.EN*sum.EN)/determinant, (a.EN*sum.EE-a.EE*sum.EN)/determinant
	ne, nn := (a.EN*sum.NN-a.NN*sum.EN)/determinant, (a.NN*sum.EE-a.EN*sum.EN)/determinant
	x, y := q.East-p.East, q.North-p.North
	return Place{p.East + ee*x + en*y, p.North + ne*x + nn*y, Covariance{ee*b.EE + en*b.EN, ne*b.EN + nn*b.NN, ee*b.EN + en*b.NN}}
}

// Pattern is the other catalogues that see an object, a bit for each.
type Pattern uint8

const patterns = 1 << others

func (p Pattern) has(all Pattern) bool { return p&all == all }

func (p Pattern) first() int { return bits.TrailingZeros8(uint8(p)) }
