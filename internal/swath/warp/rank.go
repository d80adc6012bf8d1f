package warp

import (
	"math"
	"slices"

	"github.com/golang/geo/r3"

	"github.com/skybeam-project/skybeam/internal/swath/orbit"
	"github.com/skybeam-project/skybeam/schema"
)

// Mosaic says which view of a place wins.
type Mosaic string

// The ways to choose.
const (
	Daylight Mosaic = "daylight" // the best light, and then as Nadir
	Nadir    Mosaic = "nadir"    // the view that is nearest to straight down
	Newest   Mosaic = "newest"   // none ranks above another, so that their order decides
)

// A pixel's rank is its light, and then its view's angle from nadir. The lowest wins.
const (
	ranksPerDegree = 4.0 / 3
	// endPenalty makes the half line beyond a scene's end lose to the scene that has both sides of it.
	endPenalty = 2
	// lastWholeRank has room for any angle at which a scene looks, with the penalty. After it come pixels that lack one colour, or two.
	lastWholeRank = 81
	ranksPerLight = lastWholeRank + 3
	noView        = 255
)

// The light on a place.
const (
	day = iota
	lowSun
	night
)

// highSun is the sine of 15 degrees. Below that height the ground has under a quarter of the light of an overhead Sun.
const highSun = 0.2588

func lightOn(place, sun r3.Vector) uint8 {
	switch height := place.Dot(sun); {
	case height < 0:
		return night
	case height < highSun*orbit.EquatorRadius:
		return lowSun
	}
	return day
}

func angleRank(radians float64) uint8 {
	return uint8(min(math.Abs(radians)/degree*ranksPerDegree, lastWholeRank-endPenalty))
}

// SeesSunlight reports whether a channel is black at night, as 1 to 3 of both instruments are.
func SeesSunlight(channel int) bool { return channel <= 3 }

func needsSun(bands []band) bool {
	return slices.ContainsFunc(bands, func(b band) bool { return SeesSunlight(b.channel) })
}

func sunOver(s *schema.Scene) r3.Vector { return orbit.Sun(s.LineTime(float64(s.Lines) / 2)) }

// Sunlit reports whether the Sun is up at the middle of a scene.
func Sunlit(s *schema.Scene) bool {
	return lightOn(vector(s.Navigation.States[len(s.Navigation.States)/2].Position), sunOver(s)) != night
}
