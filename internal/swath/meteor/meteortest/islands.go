package meteortest

import (
	"encoding/json"
	"math"
	"math/rand/v2"
)

// Islands is a sea with an island in each square degree. Each number but 0 gives other shapes.
type Islands uint64

// island returns the middle of the one in a square, and its radius in each direction, in degrees.
func (seed Islands) island(west, south float64) (lon, lat float64, radius func(direction float64) float64) {
	random := rand.New(rand.NewPCG(uint64(seed), uint64(math.Mod(west+720, 360)*1000+south+90)))
	lon, lat = west+0.4+0.2*random.Float64(), south+0.4+0.2*random.Float64()
	a, b, c := 7*random.Float64(), 7*random.Float64(), 7*random.Float64()
	return lon, lat, func(d float64) float64 {
		return 0.24 + 0.06*math.Sin(2*d+a) + 0.05*math.Sin(3*d+b) + 0.03*math.Sin(5*d+c)
	}
}

// Brightness is 0.1 at sea and 0.6 on land, with a shore of a few kilometres between.
func (seed Islands) Brightness(lon, lat float64) float64 {
	x, y, radius := seed.island(math.Floor(lon), math.Floor(lat))
	return 0.35 + 0.25*math.Tanh((radius(math.Atan2(lat-y, lon-x))-math.Hypot(lon-x, lat-y))/0.015)
}

// GeoJSON returns the outlines of those between some whole degrees.
func (seed Islands) GeoJSON(west, south, east, north float64) []byte {
	var polygons [][][][2]float64
	for y := south; y < north; y++ {
		for x := west; x < east; x++ {
			lon, lat, radius := seed.island(x, y)
			var ring [][2]float64
			for step := range 61 {
				d := float64(step) * math.Pi / 30
				ring = append(ring, [2]float64{math.Remainder(lon+radius(d)*math.Cos(d), 360), lat + radius(d)*math.Sin(d)})
			}
			polygons = append(polygons, [][][2]float64{ring})
		}
	}
	text, _ := json.Marshal(map[string]any{"type": "MultiPolygon", "coordinates": polygons}) // it has only numbers
	return text
}
