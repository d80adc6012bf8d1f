package coast

import (
	"math"
	"slices"

	"github.com/golang/geo/r2"
	"github.com/golang/geo/r3"

	"github.com/skybeam-project/skybeam/internal/swath/warp"
)

// Outcome is what came of measuring a pass.
type Outcome string

// The outcomes. Only the first changes the pass.
const (
	Corrected Outcome = "corrected"
	// Good is a pass that lies as near to the coast as the coastline can show.
	Good Outcome = "good"
	// Uncertain is one that is off, but whose clear coast is too little, or too close together, to say how to correct all of it.
	Uncertain Outcome = "uncertain"
	// Unseen is one whose coast was not recognised: it is clouded, or further off than Reach.
	Unseen Outcome = "unseen"
	// NoCoast is one in which the coastline has too few pieces, however clear the sky.
	NoCoast Outcome = "no_coast"
	Dark    Outcome = "dark"
)

// Fit is how a pass lies against the coast.
type Fit struct {
	Outcome    Outcome
	Correction warp.Correction
	// Pieces are those that agree. Before and After are their median distances from the coastline, in km.
	Pieces        int
	Before, After float64
}

const (
	// coastKm and pixelError are the standard errors of a piece's shift, from the coastline and from the image.
	coastKm, pixelError = 0.9, 0.3
	// widestMiss is the standard errors within which a piece agrees with a correction.
	widestMiss = 2.5
	// At least fewestPieces must agree, and clearLead times as many as agree on any other correction.
	fewestPieces, clearLead = 12, 3
	// A correction must move the swath by leastMove km, and by leastGain times its own standard error.
	// Natural Earth's coastline at 1:50m is itself 1.5 km off over whole countries, which no number of pieces would show.
	leastMove, leastGain = 2.5, 3
)

func vectorOf(c warp.Correction) r3.Vector { return r3.Vector{X: c.Seconds, Y: c.Roll, Z: c.Yaw} }

// errors returns the standard errors of a shift, in pixels.
func (s *Spot) errors() r2.Point {
	return r2.Point{X: math.Hypot(coastKm/s.Km.X, pixelError), Y: math.Hypot(coastKm/s.Km.Y, pixelError)}
}

// miss returns by how many standard errors a shift differs from that of a correction.
func (s *Spot) miss(shift r2.Point, correction r3.Vector) float64 {
	d, e := shift.Sub(s.shift(correction)), s.errors()
	return math.Hypot(d.X/e.X, d.Y/e.Y)
}

// FitOf weighs the sightings of one pass.
func FitOf(sightings []Sighting) Fit {
	var all Sighting
	for _, s := range sightings {
		all.Tried, all.Pieces, all.Across = all.Tried+s.Tried, append(all.Pieces, s.Pieces...), append(all.Across, s.Across...)
	}
	if len(all.Across) == 0 {
		return Fit{Outcome: Dark}
	} else if all.Tried < fewestPieces {
		return Fit{Outcome: NoCoast}
	}
	best := agreementOf(all.Pieces)
	// What the other shifts can agree on is what chance can do.
	rest := slices.Clone(all.Pieces)
	for i, p := range rest {
		rest[i].Shifts = slices.DeleteFunc(slices.Clone(p.Shifts), func(shift r2.Point) bool { return p.miss(shift, best.correction) < 2*widestMiss })
	}
	if len(best.pieces) < max(fewestPieces, clearLead*len(agreementOf(rest).pieces)) {
		return Fit{Outcome: Unseen}
	}
	fit := Fit{Outcome: Good, Pieces: len(best.pieces), Before: best.distance(r3.Vector{})}
	fit.After = fit.Before
	switch move, doubt := best.over(all.Across); {
	case move > leastMove && move > leastGain*doubt:
		c := best.correction
		fit.Outcome, fit.After, fit.Correction = Corrected, best.distance(c), warp.Correction{Seconds: c.X, Roll: c.Y, Yaw: c.Z}
	case move > leastMove && fit.Before > leastMove:
		fit.Outcome = Uncertain
	}
	return fit
}

// agreement is a correction, and the pieces that bear it out, each with its one shift.
type agreement struct {
	correction r3.Vector
	covariance matrix
	pieces     []Piece
}

// agreementOf starts from a vote, and then fits the pieces that agree by least squares until they stay the same.
func agreementOf(pieces []Piece) agreement {
	a := agreement{correction: vote(pieces)}
	for _, slack := range []float64{1.5, 1.25, 1, 1, 1} {
		a.pieces = a.pieces[:0]
		for _, p := range pieces {
			if at := slices.IndexFunc(p.Shifts, func(shift r2.Point) bool { return p.miss(shift, a.correction) < slack*widestMiss }); at >= 0 {
				a.pieces = append(a.pieces, Piece{p.Spot, p.Shifts[at : at+1]})
			}
		}
		a.solve()
	}
	return a
}

// vote tries each yaw. Every shift then implies a time and a roll, and votes for those around them.
func vote(pieces []Piece) (best r3.Vector) {
	const yawStep, secondsStep, rollStep, radius = 0.05, 0.15, 0.07, 1
	times, rolls := int(Reach.Seconds/secondsStep)+2, int(Reach.Roll/rollStep)+2
	votes, most := make([]int, (2*times+1)*(2*rolls+1)), 0
	for yaw := -Reach.Yaw; yaw <= Reach.Yaw; yaw += yawStep {
		clear(votes)
		for _, p := range pieces {
			for _, shift := range p.Shifts {
				// The time moves only the line, and the roll only the column.
				shift = shift.Sub(p.shift(r3.Vector{Z: yaw}))
				time, roll := int(math.Round(shift.Y/p.Line.X/secondsStep)), int(math.Round(shift.X/p.Column.Y/rollStep))
				for t := max(time-radius, -times); t <= min(time+radius, times); t++ {
					for r := max(roll-radius, -rolls); r <= min(roll+radius, rolls); r++ {
						cell := &votes[(t+times)*(2*rolls+1)+r+rolls]
						*cell++
						if *cell > most {
							best, most = r3.Vector{X: float64(t) * secondsStep, Y: float64(r) * rollStep, Z: yaw}, *cell
						}
					}
				}
			}
		}
	}
	return best
}

// solve takes each part of the correction to be within Reach, which settles what the pieces leave open.
func (a *agreement) solve() {
	most := vectorOf(Reach)
	normal := matrix{{X: 1 / (most.X * most.X)}, {Y: 1 / (most.Y * most.Y)}, {Z: 1 / (most.Z * most.Z)}}
	var pull r3.Vector
	observe := func(rates r3.Vector, shift, sigma float64) {
		weighted := rates.Mul(1 / (2 * sigma * sigma)) // each place is in two pieces
		normal = matrix{normal[0].Add(weighted.Mul(rates.X)), normal[1].Add(weighted.Mul(rates.Y)), normal[2].Add(weighted.Mul(rates.Z))}
		pull = pull.Add(weighted.Mul(shift))
	}
	for _, p := range a.pieces {
		e := p.errors()
		observe(p.Column, p.Shifts[0].X, e.X)
		observe(p.Line, p.Shifts[0].Y, e.Y)
	}
	a.covariance = normal.inverse()
	a.correction = a.covariance.times(pull)
}

// distance returns the median km from the pieces to the coastline, after a correction.
func (a *agreement) distance(correction r3.Vector) float64 {
	var km []float64
	for _, p := range a.pieces {
		km = append(km, p.km(p.Shifts[0].Sub(p.shift(correction))))
	}
	slices.Sort(km)
	return km[len(km)/2]
}

// over returns the root mean square, in km, of how far the correction moves some spots, and of its standard error there.
func (a *agreement) over(spots []Spot) (move, doubt float64) {
	for _, s := range spots {
		column, line, km := s.Column.Mul(s.Km.X), s.Line.Mul(s.Km.Y), s.km(s.shift(a.correction))
		move, doubt = move+km*km, doubt+column.Dot(a.covariance.times(column))+line.Dot(a.covariance.times(line))
	}
	return math.Sqrt(move / float64(len(spots))), math.Sqrt(doubt / float64(len(spots)))
}

// matrix is symmetric.
type matrix [3]r3.Vector

func (m matrix) times(v r3.Vector) r3.Vector {
	return r3.Vector{X: m[0].Dot(v), Y: m[1].Dot(v), Z: m[2].Dot(v)}
}

func (m matrix) inverse() matrix {
	scale := 1 / m[0].Dot(m[1].Cross(m[2]))
	return matrix{m[1].Cross(m[2]).Mul(scale), m[2].Cross(m[0]).Mul(scale), m[0].Cross(m[1]).Mul(scale)}
}
