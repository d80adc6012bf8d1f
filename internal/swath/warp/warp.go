package warp

import (
	"math"
	"math/bits"

	"github.com/golang/geo/r3"
)

// Warper resamples one scene, tile by tile.
type Warper struct {
	image    *Image
	geometry *Geometry
	grid     Grid
	nearest  bool
	// Only every 2^shift-th pixel is located exactly.
	shift uint
	nodes []node
	ranks []uint8    // of each column of the image, by day
	sun   *r3.Vector // nil if the channels see as well by night
	// firstLine and lastLine are the places of the outermost lines that every channel reaches.
	firstLine, lastLine int64
}

// node is a place in the image, border included, with 32 bits after the point.
type node struct {
	x, y  int64
	ok    bool
	light uint8
}

const (
	one  = 1 << 32
	half = one / 2
)

// NewWarper prepares for an image that has been loaded.
func NewWarper(image *Image, grid Grid, nearest bool, mosaic Mosaic) *Warper {
	image.seal()
	w := &Warper{image: image, geometry: NewGeometry(image.scene), grid: grid, nearest: nearest, ranks: make([]uint8, image.stride)}
	w.firstLine, w.lastLine = int64(1+max(image.most.lines, 0))*one, int64(image.scene.Lines+min(image.least.lines, 0))*one
	// From 830 km up, a column's place bends by at most 1e-6 radians per km squared, so
	// interpolating across this many degrees is wrong by under a twentieth of a column.
	widest := min(0.161*math.Sqrt(image.scene.Optics.Step/0.07), 0.17)
	for w.shift < 5 && float64(int(2)<<w.shift)*grid.Resolution <= widest {
		w.shift++
	}
	side := TileSize>>w.shift + 1
	w.nodes = make([]node, side*side)
	for x := 0; x < len(w.ranks) && mosaic != Newest; x++ {
		w.ranks[x] = angleRank(image.scene.Angle(float64(x - 1)))
	}
	if mosaic != Nadir && mosaic != Newest && needsSun(image.bands) {
		w.sun = new(sunOver(image.scene))
	}
	return w
}

// Footprint returns a box that holds the scene.
func (w *Warper) Footprint() Box { return w.geometry.Footprint() }

func (w *Warper) locateNodes(column, row, side int) {
	var sin, cos [TileSize + 1]float64
	for i := range side {
		sin[i], cos[i] = math.Sincos((w.grid.West + (float64(column*TileSize+i<<w.shift)+0.5)*w.grid.Resolution) * degree)
	}
	for j := range side {
		radius, z := parallel(w.grid.North - (float64(row*TileSize+j<<w.shift)+0.5)*w.grid.Resolution)
		for i := range side {
			place := r3.Vector{X: radius * cos[i], Y: radius * sin[i], Z: z}
			x, y, ok := w.geometry.locate(place)
			w.nodes[j*side+i] = node{int64((x + 1) * one), int64((y + 1) * one), ok, day}
			if w.sun != nil {
				w.nodes[j*side+i].light = lightOn(place, *w.sun)
			}
		}
	}
}

// Warp draws the scene's part of a tile, and reports whether it may have one. Pixels with no view keep old values.
func (w *Warper) Warp(t *Tile, column, row int) (drawn bool) {
	side, step := TileSize>>w.shift+1, 1<<w.shift
	w.locateNodes(column, row, side)
	width, height := min(w.grid.Width-column*TileSize, TileSize), min(w.grid.Height-row*TileSize, TileSize)
	right, bottom := int64(w.image.scene.Width)*one+half, int64(w.image.scene.Lines)*one+half
	for j := 0; j*step < height; j++ {
		for i := 0; i*step < width; i++ {
			a, b, c, d := &w.nodes[j*side+i], &w.nodes[j*side+i+1], &w.nodes[(j+1)*side+i], &w.nodes[(j+1)*side+i+1]
			if step == 1 {
				b, c, d = a, a, a
			}
			if !a.ok || !b.ok || !c.ok || !d.ok ||
				max(a.x, b.x, c.x, d.x) < half || min(a.x, b.x, c.x, d.x) >= right ||
				max(a.y, b.y, c.y, d.y) < half || min(a.y, b.y, c.y, d.y) >= bottom {
				continue
			}
			if !drawn {
				fill(t.ranks[:], noView)
				drawn = true
			}
			n := min(step, width-i*step)
			for k := range int64(min(step, height-j*step)) {
				r := run{x: a.x + (c.x-a.x)*k>>w.shift, y: a.y + (c.y-a.y)*k>>w.shift}
				r.dx, r.dy = (b.x+(d.x-b.x)*k>>w.shift-r.x)>>w.shift, (b.y+(d.y-b.y)*k>>w.shift-r.y)>>w.shift
				at := (j*step+int(k))*TileSize + i*step
				for p, plane := range w.image.planes {
					w.sample(t.planes[p][at:at+n], t.ranks[at:at+n], plane, r, a.light*ranksPerLight)
				}
			}
		}
	}
	return drawn
}

// run is evenly spaced places in the image.
type run struct{ x, y, dx, dy int64 }

const (
	ones       = 1 | 1<<fieldBits | 1<<(2*fieldBits)
	weightBits = fieldBits - 10
)

// narrow and widen go between a source pixel and a tile's, whose fields have 10 bits.
func narrow(p uint64) uint32 {
	return uint32(p&sampleMask | p>>(fieldBits-10)&(sampleMask<<10) | p>>(2*fieldBits-20)&(sampleMask<<20))
}

func widen(p uint32) uint64 {
	return uint64(p&sampleMask) | uint64(p&(sampleMask<<10))<<(fieldBits-10) | uint64(p&(sampleMask<<20))<<(2*fieldBits-20)
}

// sample draws a run. A place is seen if its nearest pixel was received, so that nothing spreads into a gap.
func (w *Warper) sample(out []uint32, ranks []uint8, plane []uint64, r run, lightRank uint8) {
	stride, lines := int64(w.image.stride), int64(w.image.scene.Lines)
	for i := range out {
		x, y := r.x, r.y
		r.x, r.y = x+r.dx, y+r.dy
		if uint64(x-half) >= uint64(stride-2)*one || uint64(y-half) >= uint64(lines)*one {
			continue
		}
		nearX := (x + half) >> 32
		rank := lightRank + w.ranks[nearX]
		if !w.nearest {
			at := y>>32*stride + x>>32
			a, b, c, d := plane[at], plane[at+1], plane[at+stride], plane[at+stride+1]
			if (a|b|c|d)&flawed == 0 {
				wa, wb, wc, wd := weights(x, y)
				out[i], ranks[i] = narrow((a*wa+b*wb+c*wc+d*wd+ones<<(weightBits-1))>>weightBits), rank
				continue
			}
		}
		p := plane[(y+half)>>32*stride+nearX]
		if p&flawed != 0 {
			if p&missing == 0 {
				out[i], ranks[i] = narrow(p), lightRank+lastWholeRank+uint8(bits.OnesCount64(p&flawed))
			}
			continue
		}
		if !w.nearest {
			p = blendReceived(plane[y>>32*stride+x>>32:], stride, x, y)
			if y < w.firstLine || y >= w.lastLine {
				rank += endPenalty
			}
		}
		out[i], ranks[i] = narrow(p), rank
	}
}

// weights returns those of the four pixels around a place. They add up to 2^weightBits.
func weights(x, y int64) (a, b, c, d uint64) {
	fx, fy := uint64(x)>>24&255, uint64(y)>>24&255
	d = fx * fy >> (16 - weightBits)
	b, c = fx<<(weightBits-8)-d, fy<<(weightBits-8)-d
	return 1<<weightBits - b - c - d, b, c, d
}

// blendReceived is bilinear over those of the four pixels that are there.
func blendReceived(from []uint64, stride, x, y int64) uint64 {
	var each [4]uint64
	each[0], each[1], each[2], each[3] = weights(x, y)
	var sum, total uint64
	for i, p := range [4]uint64{from[0], from[1], from[stride], from[stride+1]} {
		if p&flawed == 0 {
			sum, total = sum+p*each[i], total+each[i]
		}
	}
	return divide(sum, total)
}

// divide divides each field, and rounds.
func divide(sum, by uint64) (p uint64) {
	for shift := 0; shift < planeBands*fieldBits; shift += fieldBits {
		p |= (sum>>shift&(1<<fieldBits-1) + by/2) / by << shift
	}
	return p
}
