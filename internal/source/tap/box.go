package tap

import (
	"math"

	"github.com/skybeam-project/skybeam/healpix"
)

// A box is a node of one fixed tree, which halves the sky in RA and in Dec by turns. ADQL cannot page through
// a result, so a query asks for a box. The service decides which side of an edge a row is on, by a comparison
// and its opposite, so each row is in exactly one box however the service rounds.
type box struct {
	healpix.Box
	depth int
	// first is the least key of its rows. The bits of a key, from the top, are the halves that lead to the row.
	first uint64
}

// deepest gives boxes of under a milliarcsecond.
const deepest = 62

// noKey is that of a row without a position.
const noKey = math.MaxUint64

var sky = box{Box: healpix.Box{East: 360, South: -90, North: 90}}

func (b box) halves() (low, high box) {
	b.depth++
	low, high = b, b
	high.first |= 1 << (64 - b.depth)
	if b.depth%2 == 1 {
		low.East = (b.West + b.East) / 2
		high.West = low.East
	} else {
		low.North = (b.South + b.North) / 2
		high.South = low.North
	}
	return low, high
}

func keyOf(ra, dec float64) uint64 {
	if math.IsNaN(ra + dec) {
		return noKey
	}
	const side = 1 << (deepest / 2)
	x, y := uint64(min(healpix.WrapRA(ra)/360*side, side-1)), uint64(min(max((dec+90)/180*side, 0), side-1))
	var key uint64
	for bit := deepest/2 - 1; bit >= 0; bit-- {
		key = key<<2 | x>>bit&1<<1 | y>>bit&1
	}
	return key << (64 - deepest)
}

// condition selects the box's rows. RA may be a turn off, and the outermost boxes have any values beyond.
func (b box) condition(ra, dec string) string {
	between := func(column string, least, end float64, hasLeast, hasEnd bool) string {
		var from, to string
		if hasLeast {
			from = column + " >= " + number(least)
		}
		if hasEnd {
			to = column + " < " + number(end)
		}
		return allOf(from, to)
	}
	if b.depth == 0 {
		return ""
	}
	inDec := between(dec, b.South, b.North, b.South > -90, b.North < 90)
	if inDec == "" {
		inDec = dec + " IS NOT NULL"
	}
	return allOf(inDec, anyOf(
		between(ra, b.West, b.East, true, true),
		between(ra, b.West-360, b.East-360, b.West > 0, true),
		between(ra, b.West+360, b.East+360, true, b.East < 360),
	))
}

// area is in square degrees.
func (b box) area() float64 {
	return (b.East - b.West) * healpix.Radian.Degrees() * (math.Sin(healpix.Angle(b.North).Radians()) - math.Sin(healpix.Angle(b.South).Radians()))
}

// bound returns a cone that holds a box of at most 90 degrees in RA, whose furthest points are its corners.
func (b box) bound() healpix.Cone {
	c := healpix.Cone{Centre: healpix.Point{RA: (b.West + b.East) / 2, Dec: (b.South + b.North) / 2}}
	for _, dec := range []float64{b.South, b.North} {
		c.Radius = max(c.Radius, healpix.Separation(c.Centre, healpix.Point{RA: b.West, Dec: dec}))
	}
	return c
}
