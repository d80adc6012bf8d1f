package grid

import (
	"math"
	"slices"

	"github.com/skybeam-project/skybeam/healpix"
)

// Mark says that a point covers a bin.
type Mark struct {
	Hash uint32
	Row  int32
}

const chunkRows = 128

// corners has, for some points, the hashes of the bins at the corners of a box around each.
type corners struct {
	sw, se, nw, ne [chunkRows]uint32
	// southern is how many of the southern two bins are distinct, and distinct how many of
	// all four. That is 0 if the point is missing, or if the four are not all that it covers.
	southern, distinct [chunkRows]uint32
}

// Cover appends the marks of each point that is not missing, in the order of the rows.
func (g Grid) Cover(dst []Mark, points healpix.Points) []Mark {
	var c corners
	for first := 0; first < points.Len(); first += chunkRows {
		chunk := points.Slice(first, min(first+chunkRows, points.Len()))
		for i := g.cornersVector(&c, chunk.RA, chunk.Dec); i < chunk.Len(); i++ {
			g.findCorners(&c, i, chunk.At(i))
		}
		for i := range min(chunk.Len(), chunkRows) {
			row := int32(first + i)
			if c.distinct[i] == 0 {
				dst = g.coverWide(dst, chunk.At(i), row)
				continue
			}
			// Write all four corners and keep the distinct ones: which those are cannot be predicted.
			dst = slices.Grow(dst, 5)
			out, n := (*[5]Mark)(dst[len(dst):len(dst)+5]), c.southern[i]&3
			out[0], out[1] = Mark{c.sw[i], row}, Mark{c.se[i], row}
			out[n], out[n+1] = Mark{c.nw[i], row}, Mark{c.ne[i], row}
			dst = dst[:len(dst)+int(c.distinct[i])]
		}
	}
	return dst
}

// box returns the zones and the RAs that hold everything within reach of p.
func (g Grid) box(p healpix.Point) (south, north int64, west, east float64) {
	ra, width := healpix.WrapRA(p.RA), g.halfWidth(p.Dec)
	return g.zone(p.Dec - g.reach), g.zone(p.Dec + g.reach), ra - width, ra + width
}

func (g Grid) findCorners(c *corners, i int, p healpix.Point) {
	south, north, west, east := g.box(p)
	perSouth, perNorth := g.perRA(south), g.perRA(north)
	sw, se, nw, ne := int64(west*perSouth), int64(east*perSouth), int64(west*perNorth), int64(east*perNorth)
	c.sw[i], c.se[i], c.nw[i], c.ne[i] = hash(south, sw), hash(south, se), hash(north, nw), hash(north, ne)
	c.southern[i], c.distinct[i] = uint32(1+se-sw), uint32(1+se-sw+(north-south)*(1+ne-nw))
	if p.IsNaN() || west < 0 || east >= 360 || (north-south)|(se-sw)|(ne-nw) > 1 {
		c.distinct[i] = 0
	}
}

// asin x <= asinStretch x up to x = 1/2, where the product is a little over widest degrees.
const asinStretch, widest = 1.05, 30

// halfWidth bounds the difference in RA, in degrees, from a point at dec to one
// within reach. That difference is at most asin(sin r / sin θ), with θ the distance
// from the pole; sin r <= r, and sin θ >= θ - θ³/6.
func (g Grid) halfWidth(dec float64) float64 {
	theta := healpix.Angle(90 - math.Abs(dec)).Radians()
	width := asinStretch * g.reach / (float64(theta) - float64(theta*theta*theta*(1./6))) // not fused, as in the vector code
	if width > widest {
		return 360
	}
	return width
}

// coverWide is the general case: near a pole, or across RA 0.
func (g Grid) coverWide(dst []Mark, p healpix.Point, row int32) []Mark {
	if p.IsNaN() {
		return dst
	}
	south, north, west, east := g.box(p)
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
