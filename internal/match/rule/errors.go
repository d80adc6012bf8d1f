package rule

import (
	"cmp"
	"math"
	"regexp"
	"strings"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/schema/option"
)

// Errors is how a catalogue gives its positional errors, in arcseconds.
type Errors struct {
	// Parts is a radius; or an ellipse's two axes and its angle, in radians from north
	// through east; or, if Correlated, the errors in RA and Dec and their correlation.
	Parts      []Quantity
	Correlated bool
	Floor      float64
	Words      string // for the summary
}

func (e *Errors) isEllipse() bool { return e != nil && len(e.Parts) > 1 }

// levels is how many standard deviations a 2-D Gaussian's contour lies out: sqrt(-2 ln(1 - p)).
var levels = map[string]float64{"": 1, "1sigma": 1, "90": math.Sqrt(-2 * math.Log(0.10)), "95": math.Sqrt(-2 * math.Log(0.05))}

var (
	correlationWords = regexp.MustCompile(`corr|cor\b|rho`)
	angleWords       = regexp.MustCompile(`ang|theta|phi|orient|deg|rad|(\b|_|err|pos)pa(\b|_)`)
)

func (r *resolver) errors(o Options) (*Errors, error) {
	by := option.PositionError.Of(r.number)
	e := &Errors{Floor: o.ErrorFloor.Arcsec()}
	if angle, err := healpix.ParseAngle(o.Error); err == nil && r.has(o.Error) == "" {
		e.Parts, e.Words = []Quantity{{Constant: angle.Arcsec() / levels[o.ErrorLevel]}}, angle.String()
		if angle < 0 {
			return nil, option.Errorf("%s is negative", by)
		}
		return e, nil
	}
	names, given := r.splitColumns(o.Error)
	if len(names) > 3 {
		return nil, option.Errorf("%s names %d columns; give a radius, or major,minor,angle, or ra_error,dec_error,correlation", by, len(names))
	}
	r.example = by.As(strings.Join(names, ",") + ":arcsec")
	for _, name := range names[:min(len(names), 2)] {
		q, unit, err := r.angleColumn(name, by, given, "", healpix.Arcsec*healpix.Angle(levels[o.ErrorLevel]))
		if err != nil {
			return nil, err
		}
		e.Parts, e.Words = append(e.Parts, q), strings.Join(names, ", ")+" in "+unit
	}
	switch len(names) {
	case 1:
		return e, nil
	case 2:
		e.Parts, e.Correlated = append(e.Parts, Quantity{}), true
		return e, nil
	}
	role, name, named := strings.Cut(names[2], "=")
	if !named || !plainName.MatchString(role) {
		role, name = "", names[2]
	}
	third, f, err := r.column(name, by)
	if err != nil {
		return nil, err
	}
	switch about := strings.ToLower(cmp.Or(role, f.Name+" "+f.UCD+" "+f.Unit)); {
	case correlationWords.MatchString(about):
		e.Correlated, e.Words = true, e.Words+" (with a correlation)"
	case angleWords.MatchString(about):
		third, _, err = r.angleColumn(name, by, "", "deg", healpix.Radian)
		e.Words += " (an ellipse)"
	default:
		return nil, option.Errorf("cannot tell whether %s is an ellipse's angle or a correlation; in %s write angle=%[1]s or corr=%[1]s", f.Name, by)
	}
	e.Parts = append(e.Parts, third)
	return e, err
}

// ellipse returns a row's standard deviations along its two axes, and the sine and cosine of the first's angle.
// A negative or missing error is the floor, and without one it is not usable.
func (e *Errors) ellipse(first, second, third float64) (major, minor, sin, cos float64, usable bool) {
	if !(first >= 0 && second >= 0) {
		return e.Floor, e.Floor, 0, 1, e.Floor > 0
	}
	switch {
	case e.Correlated:
		if !(math.Abs(third) <= 1) {
			third = 0
		}
		ee, nn, en := first*first, second*second, third*first*second
		mean, spread := (ee+nn)/2, math.Hypot((nn-ee)/2, en)
		first, second, third = math.Sqrt(mean+spread), math.Sqrt(max(mean-spread, 0)), math.Atan2(2*en, nn-ee)/2
	case !(math.Abs(third) <= 2*math.Pi+1e-6): // with no angle, any is possible
		first, second, third = max(first, second), max(first, second), 0
	}
	cos = 1
	if third != 0 {
		sin, cos = math.Sincos(third)
	}
	return max(first, e.Floor), max(second, e.Floor), sin, cos, true
}
