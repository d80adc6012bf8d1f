// Package grid hashes positions into small cells without trigonometry, to find
// which rows could be near each other.
package grid

import (
	"math"
	"slices"

	"github.com/skybeam-project/skybeam/healpix"
)

// Grid cuts the sphere into zones of declination, and each zone into columns:
// four for every zone that separates it from the nearer pole. Cells are thus
// between square and π/2 times as wide as high.
//
// A point lies in one cell, and covers every cell that has a point within reach
// of it. So two points within reach always share a hash, the one from Hash and
// the other from Cover.
type Grid struct {
	zones     int64
	perDegree float64 // zones
	reach     float64 // degrees
}

const (
	maxZones = 1 << 28
	// slack, in degrees, is far more than the rounding in a separation or a cell's edge.
	slack = 1e-11
)

// New returns a grid whose zones are about cellReaches times the reach high, which must be 2 or more.
func New(reach healpix.Angle, cellReaches float64) Grid {
	padded := reach.Degrees() + slack
	zones := int64(max(min(180/(padded*cellReaches), maxZones), 1))
	return Grid{zones, float64(zones) / 180, padded}
}

// Reach returns the reach in degrees, with a little to spare for rounding.
func (g Grid) Reach() float64 { return g.reach }

func (g Grid) zone(dec float64) int64 { return min(max(int64((dec+90)*g.perDegree), 0), g.zones-1) }

// perRA returns a zone's columns for each degree of RA.
func (g Grid) perRA(zone int64) float64 { return float64(min(zone+1, g.zones-zone)) * (4. / 360) }

// hash mixes a cell's coordinates. Its high bits are the best.
func hash(zone, column int64) uint32 {
	h := uint32(zone)*0x9e3779b1 + uint32(column)*0x85ebca77
	return (h ^ h>>15) * 0x2c1b3c6d
}

// Hash appends the hash of each point's cell. A missing point gets any hash.
func (g Grid) Hash(dst []uint32, points healpix.Points) []uint32 {
	dst = slices.Grow(dst, points.Len())
	g.hashPortable(dst[len(dst):len(dst)+points.Len()], points)
	return dst[:len(dst)+points.Len()]
}

func (g Grid) hashPortable(dst []uint32, points healpix.Points) {
	ra, dec := points.RA[:len(dst)], points.Dec[:len(dst)]
	for i := range dst {
		zone := g.zone(dec[i])
		dst[i] = hash(zone, int64(healpix.WrapRA(ra[i])*g.perRA(zone)))
	}
}

// Mark says that a point covers a cell.
type Mark struct {
	Hash uint32
	Row  int32
}

// Cover appends the marks of each point that is not missing, in the order of the rows.
func (g Grid) Cover(dst []Mark, points healpix.Points) []Mark {
	for i, dec := range points.Dec {
		ra, row := healpix.WrapRA(points.RA[i]), int32(i)
		if math.IsNaN(points.RA[i] + dec) {
			continue
		}
		width := g.halfWidth(dec)
		west, east := ra-width, ra+width
		south, north := g.zone(dec-g.reach), g.zone(dec+g.reach)
		perSouth, perNorth := g.perRA(south), g.perRA(north)
		sw, se, nw, ne := int64(west*perSouth), int64(east*perSouth), int64(west*perNorth), int64(east*perNorth)
		if west < 0 || east >= 360 || (north-south)|(se-sw)|(ne-nw) > 1 {
			dst = g.coverWide(dst, south, north, west, east, row)
			continue
		}
		// Write all four corners and keep the distinct ones: which those are cannot be predicted.
		dst = slices.Grow(dst, 5)
		out := dst[len(dst) : len(dst)+5]
		out[0], out[1] = Mark{hash(south, sw), row}, Mark{hash(south, se), row}
		n := 1 + se - sw
		out[n], out[n+1] = Mark{hash(north, nw), row}, Mark{hash(north, ne), row}
		dst = dst[:len(dst)+int(n+(north-south)*(1+ne-nw))]
	}
	return dst
}

// halfWidth bounds the difference in RA, in degrees, from a point at dec to one
// within reach. That difference is at most asin(sin r / sin θ), with θ the distance
// from the pole; sin r <= r, sin θ >= θ - θ³/6, and asin x <= 1.05 x up to x = 1/2.
func (g Grid) halfWidth(dec float64) float64 {
	theta := healpix.Angle(90 - math.Abs(dec)).Radians()
	width := 1.05 * g.reach / (theta - theta*theta*theta*(1./6))
	if width > 30 { // degrees: x > 0.499
		return 360
	}
	return width
}

// coverWide is the general case: near a pole, or across RA 0.
func (g Grid) coverWide(dst []Mark, south, north int64, west, east float64, row int32) []Mark {
	spans := [][2]float64{{west, east}}
	switch {
	case east-west >= 360:
		spans = [][2]float64{{0, 360}}
	case west < 0:
		spans = [][2]float64{{0, east}, {west + 360, 360}}
	case east >= 360:
		spans = [][2]float64{{0, east - 360}, {west, 360}}
	}
	for zone := south; zone <= north; zone++ {
		for _, span := range spans {
			for column := int64(span[0] * g.perRA(zone)); column <= int64(span[1]*g.perRA(zone)); column++ {
				dst = append(dst, Mark{hash(zone, column), row})
			}
		}
	}
	return dst
}
