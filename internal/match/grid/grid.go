// Package grid hashes positions into small bins without trigonometry, to find
// which rows could be near each other.
package grid

import (
	"slices"

	"github.com/skybeam-project/skybeam/healpix"
)

// Grid cuts the sphere into zones of declination, and each zone into columns:
// four for every zone that separates it from the nearer pole. Bins are thus
// between square and π/2 times as wide as high.
//
// A point lies in one bin, and covers every bin that has a point within reach
// of it. So two points within reach always share a hash, the one from Hash and
// the other from Cover.
type Grid struct {
	zones     int64
	perDegree float64 // zones
	reach     float64 // degrees
}

const (
	maxZones = 1 << 28
	// slack, in degrees, is far more than the rounding in a separation or a bin's edge.
	slack = 1e-11
	// columnsPerDegree of RA are added for each zone from the pole.
	columnsPerDegree = 4. / 360

	zoneFactor, columnFactor, mixFactor = 0x9e3779b1, 0x85ebca77, 0x2c1b3c6d
)

// New returns a grid whose zones are about binReaches times the reach high, which must be 2 or more.
func New(reach healpix.Angle, binReaches float64) Grid {
	padded := reach.Degrees() + slack
	zones := int64(max(min(180/(padded*binReaches), maxZones), 1))
	return Grid{zones, float64(zones) / 180, padded}
}

// Reach returns the reach in degrees, with a little to spare for rounding.
func (g Grid) Reach() float64 { return g.reach }

func (g Grid) zone(dec float64) int64 { return min(max(int64((dec+90)*g.perDegree), 0), g.zones-1) }

// perRA returns a zone's columns for each degree of RA.
func (g Grid) perRA(zone int64) float64 { return float64(min(zone+1, g.zones-zone)) * columnsPerDegree }

// hash mixes a bin's coordinates. Its high bits are the best.
func hash(zone, column int64) uint32 {
	h := uint32(zone)*zoneFactor + uint32(column)*columnFactor
	return (h ^ h>>15) * mixFactor
}

// Hash appends the hash of each point's bin. A missing point gets any hash.
func (g Grid) Hash(dst []uint32, points healpix.Points) []uint32 {
	dst = slices.Grow(dst, points.Len())
	out := dst[len(dst) : len(dst)+points.Len()]
	for i := g.hashVector(out, points.RA, points.Dec); i < len(out); i++ {
		zone := g.zone(points.Dec[i])
		out[i] = hash(zone, int64(healpix.WrapRA(points.RA[i])*g.perRA(zone)))
	}
	return dst[:len(dst)+len(out)]
}
