package warp

import (
	"math"

	"github.com/skybeam-project/skybeam/internal/swath/orbit"
	"github.com/skybeam-project/skybeam/schema"
)

// Correction is what to add to a scene's pointing.
type Correction struct {
	Seconds   float64 // moves the image forward along the track
	Roll, Yaw float64 // degrees; the first moves it to the left, and the second moves its left edge forward
}

// Apply changes the scene, but nothing that it shares with others.
func (c Correction) Apply(s *schema.Scene) {
	s.Optics.Delay += c.Seconds
	s.Optics.Roll += c.Roll
	s.Optics.Yaw += c.Yaw
	if c.Seconds != 0 {
		Navigate(s, schema.NavigationMargin)
	}
}

// Navigate makes a scene's states reach some seconds past both its ends, by carrying on those that it has.
func Navigate(s *schema.Scene, margin float64) {
	old, n := s.Navigation, &s.Navigation
	n.Start, n.States = int64(math.Floor(s.Start+s.Optics.Delay-margin)), nil
	for t := n.Start; float64(t) < s.LineTime(float64(s.Lines))+s.Optics.Delay+margin+1; t++ {
		nearest := min(max(t-old.Start, 0), int64(len(old.States)-1))
		from := old.States[nearest]
		state := orbit.State{Position: vector(from.Position), Velocity: vector(from.Velocity)}.After(float64(t - old.Start - nearest))
		n.States = append(n.States, state.Stored())
	}
}
