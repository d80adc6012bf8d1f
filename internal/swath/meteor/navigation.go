package meteor

import (
	"errors"
	"fmt"
	"math"

	"github.com/skybeam-project/skybeam/internal/swath/orbit"
	"github.com/skybeam-project/skybeam/schema"
	"github.com/skybeam-project/skybeam/schema/option"
)

const (
	// oldestTLE is in days. The error along the track is about 1 km after a week, and 12 km after 26 days.
	oldestTLE = 14
	// farthestTLE is the km from the on-board positions that no such age explains, so that one of the two is wrong.
	farthestTLE = 100
	// farthestUsedTLE is the same for a TLE that is to place the pass.
	farthestUsedTLE = 10
	// oldestFix is the seconds by which a position may trail its strip. A sound one trails it by 1 to 2.
	oldestFix = 3
)

// course is the orbit of a pass.
type course struct {
	orbit.Orbit
	tle *string // nil where the orbit is from on-board positions
	// tleKm is how far a TLE lies from those positions, if there were both.
	tleKm *float64
}

// courseOf returns the orbit between two times. On-board positions come before a TLE, which is a kilometre or two worse.
func (c *craft) courseOf(pass []slot, start, end float64, tles []orbit.TLE) (course, error) {
	fixes, stale := fixesOf(pass)
	track := orbit.NewTrack(fixes)
	onBoard := track.Covers(start-2*schema.NavigationMargin, end+2*schema.NavigationMargin)
	tle, err := c.nearestTLE(tles, (start+end)/2)
	switch {
	case err != nil && onBoard:
		return course{Orbit: track}, nil
	case errors.Is(err, errNoTLE) && stale > len(fixes):
		return course{}, fmt.Errorf("its on-board positions are stamped with other times than its lines; %w", err)
	case errors.Is(err, errNoTLE):
		return course{}, fmt.Errorf("it has too few sound on-board positions to take the orbit from; %w", err)
	case err != nil:
		return course{}, err
	}
	model, err := orbit.NewSGP4(tle)
	if err != nil {
		return course{}, err
	}
	chosen, limit, advice := course{Orbit: model, tle: &tle.Text}, float64(farthestUsedTLE), option.Sprintf("pass elements from nearer that day")
	if onBoard {
		chosen, limit, advice = course{Orbit: track}, farthestTLE, option.Sprintf("drop %s to use those positions, or %s", option.TLE, advice)
	}
	// Positions that were enough to check each other, and failed, say nothing of the TLE.
	if len(track) > 0 || len(fixes) >= convincing {
		fixes = track.Fixes()
	}
	if len(fixes) == 0 {
		return chosen, nil
	}
	metres, err := orbit.Miss(model, fixes)
	if err != nil {
		return course{}, err
	}
	if metres > limit*1e3 {
		return course{}, option.Errorf("the TLE of %s puts %s %.0f km from the positions that it sent, so the TLE or the satellite's clock is wrong; %s",
			UTC(tle.Epoch).Format("2006-01-02"), c.fullName(), metres/1e3, advice)
	}
	chosen.tleKm = new(math.Round(metres/100) / 10)
	return chosen, nil
}

// fixesOf returns the positions that were sent at the times of their strips, and counts the others.
func fixesOf(pass []slot) (fixes []orbit.Fix, stale int) {
	for _, s := range pass {
		if s.Service == nil || !s.Service.Fix.InOrbit() {
			continue
		}
		if age := s.Time - s.Service.Fix.Time; age >= 0 && age <= oldestFix {
			fixes = append(fixes, s.Service.Fix)
		} else {
			stale++
		}
	}
	return fixes, stale
}

var errNoTLE = option.Errorf("pass %s, with elements from near that day", option.TLE.As("FILE"))

func (c *craft) nearestTLE(tles []orbit.TLE, time float64) (orbit.TLE, error) {
	tle, found := orbit.Nearest(tles, c.number, time)
	switch days := math.Abs(tle.Epoch-time) / orbit.Day; {
	case len(tles) == 0:
		return tle, errNoTLE
	case !found:
		return tle, option.Errorf("%s has no element set for %s (NORAD %d)", option.TLE, c.fullName(), c.number)
	case days > oldestTLE:
		return tle, fmt.Errorf("the nearest TLE of %s is %.1f days away (%s); pass one within %d days", c.fullName(), days, UTC(tle.Epoch).Format("2006-01-02"), oldestTLE)
	}
	return tle, nil
}

// navigate samples the orbit, if there is one, over a scene.
func navigate(scene *schema.Scene, path orbit.Orbit) error {
	if path == nil {
		return nil
	}
	n := &scene.Navigation
	n.Start = int64(scene.Start) - schema.NavigationMargin
	for t := float64(n.Start); t < scene.LineTime(float64(scene.Lines))+schema.NavigationMargin+1; t++ {
		s, err := path.At(t)
		if err != nil {
			return err
		}
		n.States = append(n.States, s.Stored())
	}
	return nil
}
