package stage

import (
	"math"

	"github.com/skybeam-project/skybeam/internal/match/rule"
	"github.com/skybeam-project/skybeam/schema"
)

// Ranges is how far the values that were read of a catalogue reach.
type Ranges struct {
	Dates rule.Span
	// MostRA and MostDec are the greatest sizes of the coordinates. They are followed only until RA passes 24.
	MostRA, MostDec float64
}

// The maxima in a job's tally that hold them.
const (
	lastDate  schema.Counter = "last_date"
	firstDate schema.Counter = "first_date_negated"
	mostRA    schema.Counter = "most_ra"
	mostDec   schema.Counter = "most_dec"
)

func (r *Ranges) add(in *scanner) {
	r.Dates.Merge(in.measured.DatesRead)
	for row := 0; row < in.Points.Len() && r.FitsHours(); row++ {
		if p := in.Points.At(row); !p.IsNaN() {
			r.MostRA, r.MostDec = max(r.MostRA, math.Abs(p.RA)), max(r.MostDec, math.Abs(p.Dec))
		}
	}
}

// FitsHours reports whether RA could be in hours.
func (r *Ranges) FitsHours() bool { return r.MostRA <= 24 }

// FitsRadians reports whether the positions could be in radians.
func (r *Ranges) FitsRadians() bool { return r.MostRA <= 2*math.Pi+1e-4 && r.MostDec <= math.Pi/2 }

func (r *Ranges) addTo(tally *schema.Tally, catalogue int) {
	tally.Raise(mostRA.Of(catalogue), r.MostRA)
	tally.Raise(mostDec.Of(catalogue), r.MostDec)
	if r.Dates.From != 0 {
		tally.Raise(firstDate.Of(catalogue), -r.Dates.From)
		tally.Raise(lastDate.Of(catalogue), r.Dates.To)
	}
}

// RangesOf returns those of a catalogue from a finished job's tally.
func RangesOf(tally *schema.Tally, catalogue int) *Ranges {
	most := func(t schema.Counter) float64 { return tally.Maxima[t.Of(catalogue)] }
	return &Ranges{rule.Span{From: math.Abs(most(firstDate)), To: most(lastDate)}, most(mostRA), most(mostDec)}
}
