package warp

import (
	"bytes"
	"encoding/binary"
	"slices"
)

const tilePixels = TileSize * TileSize

// Tile is a square of a map. Its planes hold three bands each, in fields of 10 bits.
type Tile struct {
	bands  int
	planes [][tilePixels]uint32
	ranks  [tilePixels]uint8
}

// NewTile returns a tile that is yet to be cleared or drawn.
func NewTile(bands int) *Tile {
	return &Tile{bands: bands, planes: make([][tilePixels]uint32, planesFor(bands))}
}

// Clear empties the tile.
func (t *Tile) Clear() {
	clear(t.planes)
	fill(t.ranks[:], noView)
}

// AppendFragment appends the stretch of each row that has views: its place and length, its ranks, then its planes.
func (t *Tile) AppendFragment(out []byte) []byte {
	const none = 1<<64 - 1
	for row := 0; row < tilePixels; row += TileSize {
		first, end := row, row+TileSize
		for first < end && binary.LittleEndian.Uint64(t.ranks[first:]) == none {
			first += 8
		}
		for first < end && binary.LittleEndian.Uint64(t.ranks[end-8:]) == none {
			end -= 8
		}
		if first == end {
			continue
		}
		out = binary.LittleEndian.AppendUint32(out, uint32(first|(end-first)<<16))
		out = append(out, t.ranks[first:end]...)
		for p := range t.planes {
			at, pixels := len(out), t.planes[p][first:end]
			out = slices.Grow(out, 4*len(pixels))[:at+4*len(pixels)]
			for to := out[at:]; len(pixels) >= 2 && len(to) >= 8; pixels, to = pixels[2:], to[8:] {
				binary.LittleEndian.PutUint64(to, uint64(pixels[0])|uint64(pixels[1])<<32)
			}
		}
	}
	return out
}

// Merge takes from a fragment the pixels that it sees better.
func (t *Tile) Merge(fragment []byte) {
	for len(fragment) > 0 {
		first, n := int(binary.LittleEndian.Uint16(fragment)), int(binary.LittleEndian.Uint16(fragment[2:]))
		ours, theirs := t.ranks[first:][:n], fragment[4:][:n]
		fragment = fragment[4+n:]
		for p := range t.planes {
			pixels, last := t.planes[p][first:][:n], p == len(t.planes)-1
			for i, rank := range theirs {
				if rank < ours[i] {
					pixels[i] = binary.LittleEndian.Uint32(fragment[4*i : 4*i+4])
					if last {
						ours[i] = rank
					}
				}
			}
			fragment = fragment[4*n:]
		}
	}
}

// Shrink fills a quarter of the tile with another at half size. A pixel is the mean of those of its four that have views,
// and a colour that some of them lack is the mean of the others.
func (t *Tile) Shrink(child *Tile, right, down int) {
	for y := range TileSize / 2 {
		to, from := (down*TileSize/2+y)*TileSize+right*TileSize/2, 2*y*TileSize
		ranks := (*[2 * TileSize]uint8)(child.ranks[from:])
		for p := range t.planes {
			in, out := (*[2 * TileSize]uint32)(child.planes[p][from:]), t.planes[p][to:][:TileSize/2]
			for x := range TileSize / 2 {
				a, b := 2*x, 2*x+TileSize
				n := uint64(seen[ranks[a]] + seen[ranks[a+1]] + seen[ranks[b]] + seen[ranks[b+1]])
				if n == 0 {
					continue
				}
				// Pixels without views are zero.
				sum := widen(in[a]) + widen(in[a+1]) + widen(in[b]) + widen(in[b+1])
				t.ranks[to+x] = 0
				switch {
				case n == 4:
					out[x] = narrow((sum + 2*ones) >> 2)
				case n < partly:
					out[x] = narrow(divide(sum, n))
				default:
					out[x], t.ranks[to+x] = meanOfColours([4]uint32{in[a], in[a+1], in[b], in[b+1]})
				}
			}
		}
	}
}

// partly is more than four whole pixels add up to.
const partly = 8

// seen holds for each rank 0 if it is no view, 1 if it is a whole one, and else partly.
var seen = func() (kinds [256]uint8) {
	for rank := range noView {
		kinds[rank] = 1
		if rank%ranksPerLight > lastWholeRank {
			kinds[rank] = partly
		}
	}
	return kinds
}()

func meanOfColours(pixels [4]uint32) (mean uint32, rank uint8) {
	for shift := 0; shift < 10*planeBands; shift += 10 {
		var sum, n uint32
		for _, p := range pixels {
			value := p >> shift & sampleMask
			sum, n = sum+value, n+min(value, 1)
		}
		if n == 0 {
			rank = lastWholeRank + 1
		} else {
			mean |= (sum + n/2) / n << shift
		}
	}
	return mean, rank
}

// LacksColours reports whether a pixel that has a view has zeros in place of some of its bands.
func (t *Tile) LacksColours(x, y int) bool { return seen[t.ranks[y*TileSize+x]] == partly }

// Read gets a pixel's bands, and reports whether it has a view.
func (t *Tile) Read(x, y int, values []int) bool {
	at := y*TileSize + x
	for band := range values {
		values[band] = int(t.planes[band/planeBands][at] >> (10 * (band % planeBands)) & sampleMask)
	}
	return t.ranks[at] != noView
}

// Differences fills out with the samples, pixel by pixel, each less its left
// neighbour: the form that TIFF compresses best. Two-byte samples are little-endian.
func (t *Tile) Differences(out []byte, sampleBytes int) {
	pixelBytes := t.bands * sampleBytes
	for p := range t.planes {
		n := min(t.bands-planeBands*p, planeBands)
		for row := 0; row < tilePixels; row += TileSize {
			to, left := out[row*pixelBytes+planeBands*p*sampleBytes:], uint32(0)
			for x, pixel := range (*[TileSize]uint32)(t.planes[p][row:]) {
				a, b, c := pixel&sampleMask-left&sampleMask, pixel>>10&sampleMask-left>>10&sampleMask, pixel>>20-left>>20
				left = pixel
				switch to := to[x*pixelBytes:]; {
				case n == planeBands && sampleBytes == 1:
					to[2], to[1], to[0] = byte(c), byte(b), byte(a)
				case n == planeBands:
					binary.LittleEndian.PutUint16(to[4:], uint16(c))
					binary.LittleEndian.PutUint32(to, a&0xFFFF|b<<16)
				default:
					for i, v := range []uint32{a, b}[:n] {
						to[i*sampleBytes] = byte(v)
						if sampleBytes == 2 {
							to[2*i+1] = byte(v >> 8)
						}
					}
				}
			}
		}
	}
}

// Mask fills out with a bit for each pixel, highest first, that is set where there is a view. It returns how many are.
func (t *Tile) Mask(out *[tilePixels / 8]byte) int {
	views := tilePixels - bytes.Count(t.ranks[:], []byte{noView})
	if views == tilePixels {
		fill(out[:], 0xFF)
		return views
	}
	for i := range out {
		// The top bit of each byte says whether it is not noView, and the product gathers those bits.
		const low = 0x7F7F7F7F7F7F7F7F
		v := ^binary.LittleEndian.Uint64(t.ranks[8*i:])
		out[i] = byte((v&low + low | v) &^ low >> 7 * 0x8040201008040201 >> 56)
	}
	return views
}
