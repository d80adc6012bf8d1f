package meteor

import (
	"encoding/binary"
	"math"
	"sync"
)

// An image packet is 14 blocks of baseline JPEG with the standard luminance
// tables, but with no markers and no byte stuffing.
const (
	packetBlocks  = 14
	packetColumns = 8 * packetBlocks
)

var baseQuantiser = [64]int{
	16, 11, 10, 16, 24, 40, 51, 61, 12, 12, 14, 19, 26, 58, 60, 55,
	14, 13, 16, 24, 40, 57, 69, 56, 14, 17, 22, 29, 51, 87, 80, 62,
	18, 22, 37, 56, 68, 109, 103, 77, 24, 35, 55, 64, 81, 104, 113, 92,
	49, 64, 78, 87, 103, 121, 120, 101, 72, 92, 95, 98, 112, 100, 103, 99,
}

var zigzag = [64]uint8{
	0, 1, 8, 16, 9, 2, 3, 10, 17, 24, 32, 25, 18, 11, 4, 5, 12, 19, 26, 33, 40, 48, 41, 34, 27, 20, 13, 6, 7, 14, 21, 28,
	35, 42, 49, 56, 57, 50, 43, 36, 29, 22, 15, 23, 30, 37, 44, 51, 58, 59, 52, 45, 38, 31, 39, 46, 53, 60, 61, 54, 47, 55, 62, 63,
}

// huffman maps the next 16 bits to a code's length (high byte; 0 if there is none) and its symbol.
type huffman [1 << 16]uint16

func (h *huffman) fill(counts [16]int, symbols []byte) {
	next := 0
	for i, count := range counts {
		for _, symbol := range symbols[:count] {
			for end := next + 1<<(15-i); next < end; next++ {
				h[next] = uint16(i+1)<<8 | uint16(symbol)
			}
		}
		symbols = symbols[count:]
	}
}

type jpegTables struct {
	dc, ac huffman
	basis  [8][4]float32 // by frequency, the first half of each cosine, scaled so that frequency 0 is exactly 1
}

var theTables = sync.OnceValue(func() *jpegTables {
	t := new(jpegTables)
	t.dc.fill([16]int{0, 1, 5, 1, 1, 1, 1, 1, 1}, []byte{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11})
	symbols := []byte("\x01\x02\x03\x00\x04\x11\x05\x12\x21\x31\x41\x06\x13\x51\x61\x07\x22\x71\x14\x32\x81\x91\xA1\x08" +
		"\x23\x42\xB1\xC1\x15\x52\xD1\xF0\x24\x33\x62\x72\x82")
	// All other pairs of a run and a size have 16-bit codes, in rising order.
	var short [256]bool
	for _, symbol := range symbols {
		short[symbol] = true
	}
	for symbol, listed := range short {
		if size := symbol & 15; !listed && size >= 1 && size <= 10 {
			symbols = append(symbols, byte(symbol))
		}
	}
	t.ac.fill([16]int{0, 2, 1, 3, 3, 2, 4, 3, 5, 5, 4, 4, 0, 0, 1, 125}, symbols)
	t.basis[0] = [4]float32{1, 1, 1, 1}
	for u := 1; u < 8; u++ {
		for x := range 4 {
			t.basis[u][x] = float32(math.Sqrt2 * math.Cos(float64((2*x+1)*u)*math.Pi/16))
		}
	}
	return t
})

type bitReader struct {
	data []byte
	at   int
}

// read returns the next symbol and the signed value that follows it. Past the end it reads zeros.
func (r *bitReader) read(h *huffman) (symbol, value int, ok bool) {
	var window uint64
	if i := r.at >> 3; i+8 <= len(r.data) {
		window = binary.BigEndian.Uint64(r.data[i:])
	} else {
		var tail [8]byte
		copy(tail[:], r.data[min(i, len(r.data)):])
		window = binary.BigEndian.Uint64(tail[:])
	}
	window <<= r.at & 7
	entry := int(h[window>>48])
	length, size := entry>>8, entry&15
	r.at += length + size
	value = int(window << length >> (64 - size))
	if 2*value < 1<<size {
		value -= 1<<size - 1
	}
	return entry & 255, value, length > 0
}

// decodeBlocks decodes a packet's 112 x 8 pixels. It returns how many blocks the
// code held, and whether it then ended as a sound packet does.
func decodeBlocks(pixels *[8][packetColumns]byte, code []byte, quality int) (blocks int, sound bool) {
	if quality < 1 || quality > 100 {
		return 0, false
	}
	scale := 200 - 2*quality
	if quality < 50 {
		scale = 5000 / quality
	}
	var steps [64]float32
	for i, base := range baseQuantiser {
		steps[i] = float32(max(1, (scale*base+50)/100)) / 8
	}
	t, r, dc := theTables(), bitReader{data: code}, 0
	for block := range packetBlocks {
		_, change, ok := r.read(&t.dc)
		if !ok {
			return block, false
		}
		dc += change
		coefficients := [64]float32{float32(dc) * steps[0]}
		for k := 1; k < 64; k++ {
			symbol, value, ok := r.read(&t.ac)
			if ok && symbol == 0 {
				break
			}
			k += symbol >> 4
			if !ok || k > 63 {
				return block, false
			}
			coefficients[zigzag[k]] = float32(value) * steps[zigzag[k]]
		}
		if r.at > 8*len(code) {
			return block, false
		}
		var half [64]float32
		t.transform(&half, &coefficients)
		t.transform(&coefficients, &half)
		for i, value := range &coefficients {
			pixels[i/8][8*block+i%8] = byte(min(max(int32(value+128.5), 0), 255))
		}
	}
	const mostPadding = 15
	return packetBlocks, 8*len(code)-r.at <= mostPadding
}

// transform takes the inverse cosine transform of each row, and writes it as a column.
func (t *jpegTables) transform(out, in *[64]float32) {
	b := &t.basis
	for row := range 8 {
		f := (*[8]float32)(in[8*row:])
		for x := range 4 {
			even := f[0] + f[2]*b[2][x] + f[4]*b[4][x] + f[6]*b[6][x]
			odd := f[1]*b[1][x] + f[3]*b[3][x] + f[5]*b[5][x] + f[7]*b[7][x]
			out[8*x+row], out[8*(7-x)+row] = even+odd, even-odd
		}
	}
}
