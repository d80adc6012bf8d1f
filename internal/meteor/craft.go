package meteor

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/skybeam-project/skybeam/internal/orbit"
	"github.com/skybeam-project/skybeam/schema"
)

// craft is a satellite, and how its MSU-MR is mounted.
type craft struct {
	name       string
	number     int // in NORAD's catalogue
	instrument uint8
	pointing   *pointing
}

var crafts = []craft{
	{"N2", 40069, 0, &pointingN2},
	{"N2-2", 44387, 2, &pointingN22},
	{"N2-3", 57166, 3, &pointingN23},
	{"N2-4", 59051, 4, &pointingN24},
}

func (c *craft) fullName() string { return "Meteor-M " + c.name }

// Satellites returns the names that Hints.Satellite may have.
func Satellites() (names []string) {
	for _, c := range crafts {
		names = append(names, c.name)
	}
	return names
}

// IsMeteor reports whether a NORAD number is that of a known satellite.
func IsMeteor(number int) bool {
	return slices.ContainsFunc(crafts, func(c craft) bool { return c.number == number })
}

// identify takes the satellite that most lines name, or else the user's word.
func identify(pass []slot, hints *Hints) (*craft, error) {
	var votes [256]int
	for _, s := range pass {
		votes[s.Instrument]++
	}
	var best, named *craft
	most := 0
	for i, c := range crafts {
		if n := votes[c.instrument+1]; n > most && 2*n > len(pass)-votes[0] {
			best, most = &crafts[i], n
		}
		if c.name == hints.Satellite {
			named = &crafts[i]
		}
	}
	switch {
	case best != nil:
		return best, nil
	case named != nil:
		return named, nil
	}
	return nil, fmt.Errorf("it does not say which satellite sent it; pass --satellite with one of %s", strings.Join(Satellites(), ", "))
}

// oldestTLE is in days. The error along the track is about 1 km after a week, and 12 km after 26 days.
const oldestTLE = 14

// orbitAt returns the orbit for a pass, with its element set if it has one.
func (c *craft) orbitAt(time float64, hints *Hints, fixes []orbit.Fix) (orbit.Orbit, *string, error) {
	if len(hints.TLEs) == 0 {
		return orbit.NewTrack(fixes), nil, nil
	}
	tle, found := orbit.Nearest(hints.TLEs, c.number, time)
	if !found {
		return nil, nil, fmt.Errorf("--tle has no element set for Meteor-M %s (NORAD %d)", c.name, c.number)
	}
	if days := math.Abs(tle.Epoch-time) / orbit.Day; days > oldestTLE {
		advice := fmt.Sprintf("pass one within %d days", oldestTLE)
		if len(orbit.NewTrack(fixes)) > 0 {
			advice += ", or drop --tle to use the on-board positions"
		}
		return nil, nil, fmt.Errorf("the nearest TLE of Meteor-M %s is %.1f days away (%s); %s", c.name, days, UTC(tle.Epoch).Format("2006-01-02"), advice)
	}
	model, err := orbit.NewSGP4(tle)
	return model, &tle.Text, err
}

// navigate samples the orbit over a scene.
func navigate(scene *schema.Scene, path orbit.Orbit) error {
	n := &scene.Navigation
	n.Start = int64(scene.Start) - schema.NavigationMargin
	for t := float64(n.Start); t < scene.LineTime(float64(scene.Lines))+schema.NavigationMargin+1; t++ {
		s, err := path.At(t)
		if errors.Is(err, orbit.ErrNoFix) {
			return errors.New("it has no on-board positions to take the orbit from; pass --tle FILE, with elements from near that day")
		} else if err != nil {
			return err
		}
		p, v := s.Position, s.Velocity
		n.States = append(n.States, schema.State{Position: [3]float64{p.X, p.Y, p.Z}, Velocity: [3]float64{v.X, v.Y, v.Z}})
	}
	return nil
}
