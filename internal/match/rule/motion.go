package rule

import (
	"cmp"
	"math"
	"strings"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/internal/table/textvalue"
	"github.com/skybeam-project/skybeam/internal/table/where"
	"github.com/skybeam-project/skybeam/schema"
	"github.com/skybeam-project/skybeam/schema/option"
)

// Motion is how a catalogue's objects move.
type Motion struct {
	Epoch Quantity
	// Parts is the proper motions in RA (times cos Dec) and in Dec, in radians a year;
	// the parallax in radians; and the radial velocity in km/s.
	Parts [4]Quantity
	Words string // for the summary
}

// kmPerSecond is one astronomical unit a Julian year.
const kmPerSecond = 149597870.7 / (textvalue.DaysPerYear * 86400)

// epoch returns nil if the catalogue has none.
func (r *resolver) epoch(given string) (*Quantity, error) {
	// The header comes first: a file may have positions at J2000 beside the ref_epoch of its others.
	given = cmp.Or(given, r.ra.Epoch, r.has(source.EpochColumn, r.beside("obstime"), "ref_epoch"))
	if given == "" {
		return nil, nil
	}
	by := option.Epoch.Of(r.number)
	if names, _ := where.Names(given); r.has(given) == "" && (r.has(names...) == "" || plainName.MatchString(given)) {
		year, err := ParseEpoch(given)
		if err != nil {
			return nil, option.Errorf("%s names no column, and %w", by, err)
		}
		return &Quantity{Constant: year}, nil
	}
	q, _, err := r.column(given, by)
	q.IsEpoch = true
	if err == nil && given == source.EpochColumn && r.has("ref_epoch") != "" {
		var other Quantity
		other, _, err = r.column("ref_epoch", by)
		q.Otherwise = other.Name
	}
	return &q, err
}

// motion returns nil if no columns are given and none are found.
func (r *resolver) motion(given, usual string) (*Motion, error) {
	by := option.Motion.Of(r.number)
	names, unit := r.splitColumns(given)
	if given == "" {
		names = []string{r.has("pmra", "pm_ra", "pmra_cosdec", "pm_ra_cosdec"), r.has("pmdec", "pm_dec", "pmde")}
		if saved := r.savedMotion(); saved != nil {
			names = saved
		}
		if names[0] == "" || names[1] == "" {
			return nil, nil
		}
		if parallax, rv := r.has(r.beside("parallax"), "parallax", "plx"), r.has(r.beside("radial_velocity"), "radial_velocity", "rv"); parallax != "" && rv != "" {
			names = append(names, parallax, rv)
		}
	}
	if len(names) != 2 && len(names) != 4 {
		return nil, option.Errorf("%s takes the columns pmra,pmdec or pmra,pmdec,parallax,radial_velocity", by)
	}
	m := &Motion{}
	r.example = by.As(strings.Join(names, ",") + ":mas/yr")
	var err [4]error
	m.Parts[0], _, err[0] = r.angleColumn(names[0], by, unit, usual, healpix.Radian)
	m.Parts[1], unit, err[1] = r.angleColumn(names[1], by, unit, usual, healpix.Radian)
	m.Words = strings.Join(names[:2], ", ") + " in " + unit
	if len(names) == 4 {
		var rv *schema.Field
		m.Parts[2], unit, err[2] = r.angleColumn(names[2], by, "", "mas", healpix.Radian)
		m.Parts[3], rv, err[3] = r.column(names[3], by)
		if err[3] == nil && strings.HasPrefix(rv.Unit, "m") {
			m.Parts[3].Scale = 1e-3 // m/s
		}
		m.Words += ", with " + names[2] + " in " + unit + " and " + names[3]
	}
	return m, cmp.Or(err[:]...)
}

// velocity returns a star's motion through space, in units of its distance a year.
// The star moves in a straight line, as in the Hipparcos catalogue (volume 1, section 1.5.5).
func velocity(p healpix.Point, east, north, parallax, rv float64) (from, v [3]float64) {
	sinRA, cosRA := math.Sincos(healpix.Angle(p.RA).Radians())
	sinDec, cosDec := math.Sincos(healpix.Angle(p.Dec).Radians())
	away := 0.0
	if parallax > 0 && !math.IsNaN(rv) {
		away = rv * parallax / kmPerSecond
	}
	level := away*cosDec - north*sinDec
	return [3]float64{cosDec * cosRA, cosDec * sinRA, sinDec}, [3]float64{level*cosRA - east*sinRA, level*sinRA + east*cosRA, north*cosDec + away*sinDec}
}

func advance(from, v [3]float64, years float64) healpix.Point {
	return healpix.PointOf([3]float64{from[0] + v[0]*years, from[1] + v[1]*years, from[2] + v[2]*years})
}

// Meeting returns where a row is when it is compared with a row of other.
func (r *Rows) Meeting(row int32, other *Rows, otherRow int32) healpix.Point {
	if r.Velocity[0] == nil {
		return r.At(int(row))
	}
	v := [3]float64{r.Velocity[0][row], r.Velocity[1][row], r.Velocity[2][row]}
	years := other.Date[otherRow] - r.Date[row]
	if v == [3]float64{} || math.IsNaN(years) {
		return r.Observed.At(int(row))
	}
	return advance(r.Observed.At(int(row)).Vector(), v, years)
}
