package rule

import (
	"math"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/match/bayes"
	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/schema"
	"github.com/skybeam-project/skybeam/schema/option"
)

// Likelihood returns the probability density, for each square arcsecond, of a pair's offset if its rows are one object.
func Likelihood(a *Rows, i int32, b *Rows, j int32, score float64) float64 {
	p, q := a.Meeting(i, b, j), b.Meeting(j, a, i)
	return math.Exp(-score*score/2) / (2 * math.Pi * math.Sqrt(a.covariance(i, p, q).plus(b.covariance(j, q, p)).determinant()))
}

// priors makes the values of a catalogue's priors travel.
func (r *resolver) priors(given string, terms *Terms) error {
	by, names := option.Prior.Of(r.number), SplitList(given)
	if len(names) > bayes.MaxPriors {
		return option.Errorf("%s names %d columns, and may name at most %d", by, len(names), bayes.MaxPriors)
	}
	for _, name := range names {
		q, _, err := r.column(name, by)
		if err != nil {
			return err
		}
		terms.Priors = append(terms.Priors, terms.addExtra(Extra{Quantity: &q}, schema.Field{Type: schema.Float64}))
	}
	return nil
}

// OwnError returns a row's covariance, east and north of itself.
func (r *Rows) OwnError(row int32) bayes.Covariance {
	if r.Error[1] != nil {
		return bayes.Covariance{EE: r.Error[0][row], NN: r.Error[1][row], EN: r.Error[2][row]}
	}
	sigma := r.circle(row)
	return bayes.Covariance{EE: sigma * sigma, NN: sigma * sigma}
}

// Candidate returns a row of b as it is seen from a row of a. The caller sets what only a search knows.
func (r *Rule) Candidate(a *Rows, i int32, b *Rows, j int32, sep healpix.Angle) bayes.Candidate {
	p, q := a.Meeting(i, b, j), b.Meeting(j, a, i)
	east, north := healpix.Bearing(p, q)
	c := bayes.Candidate{Other: b.Catalogue - 1, Number: b.Numbers[j], Sep: sep}
	c.East, c.North, c.Error = east*sep.Arcsec(), north*sep.Arcsec(), b.OwnError(j)
	if b.Error[1] != nil { // north is not the same way at the two rows, but the line between them is
		v := b.covariance(j, q, p)
		c.Error = bayes.Covariance{EE: v.variance(east, north), NN: v.variance(north, -east), EN: (v.along-v.across)*east*north + v.mixed*(north*north-east*east)}
	}
	for at, prior := range r.Catalogues[b.Catalogue].Priors {
		c.Values[at] = float32(prior.Numbers(b, 0)[j])
	}
	return c
}

// shift moves the batch's rows north by the rule's Shift, or south where that would pass the pole.
func (m *Measurer) shift(s *source.Scanner) {
	for row, dec := range s.Points.Dec {
		s.Points.Dec[row] = dec + m.rule.Shift.Degrees()
		if s.Points.Dec[row] > 90 {
			s.Points.Dec[row] = dec - m.rule.Shift.Degrees()
		}
	}
}
