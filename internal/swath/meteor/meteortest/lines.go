package meteortest

import (
	"bufio"
	"encoding/binary"
	"io"
	"math"
)

// framer deals a run of bytes out over the pieces of frames.
type framer struct {
	out     *bufio.Writer
	frame   []byte
	pieces  [][2]int
	waiting []byte
}

func (f *framer) write(data []byte) {
	size := 0
	for _, p := range f.pieces {
		size += p[1] - p[0]
	}
	for data = append(f.waiting, data...); len(data) >= size; {
		for _, p := range f.pieces {
			data = data[copy(f.frame[p[0]:p[1]], data):]
		}
		_, _ = f.out.Write(f.frame) // Flush reports it
	}
	f.waiting = append(f.waiting[:0], data...)
}

// finish fills up the last frame with the start of a record that never ends.
func (f *framer) finish(record []byte) error {
	f.write(record[:len(f.frame)])
	return f.out.Flush()
}

// HRPT writes the pass as byte-aligned HRPT frames, to be placed by the TLE.
func (p Pass) HRPT(w io.Writer) error {
	c := p.msu(1572, 10)
	f := framer{out: bufio.NewWriterSize(w, 1<<20), frame: make([]byte, 1024), pieces: [][2]int{{22, 260}, {278, 516}, {534, 772}, {790, 1024}}}
	copy(f.frame, "\x1A\xCF\xFC\x1D")
	var record []byte
	for line := range p.Lines {
		c.render(line, 6)
		record = append(record[:0], header(c.stamp(line))...)
		for x := 0; x < 1572; x += 4 {
			for _, samples := range c.line {
				record = appendFour(record, samples[x:])
			}
		}
		f.write(append(record, make([]byte, 10)...))
	}
	return f.finish(record)
}

// KMSS writes the pass as KMSS-2 frames of both cameras, using the three markers in turn.
func (p Pass) KMSS(w io.Writer) error { return p.kmss(w, false) }

// PartedKMSS writes the pass as SatDump does: the records alone, each lane by lane.
func (p Pass) PartedKMSS(w io.Writer) error { return p.kmss(w, true) }

func (p Pass) kmss(w io.Writer, parted bool) error {
	var cameras [2]*camera
	for i, roll := range []float64{15, -15} {
		cameras[i] = p.camera(8000, 8, 10, KMSSPeriod, 0.2, 0, func(x float64) float64 { return math.Atan(x*0.007/100)*180/math.Pi + roll })
	}
	f := framer{out: bufio.NewWriterSize(w, 1<<20), frame: make([]byte, 1536)}
	f.frame[1] = 0x35
	for block := 0; block < 1536; block += 192 {
		f.pieces = append(f.pieces, [2]int{block + 2, block + 190})
	}
	var spaced [256]uint32 // a byte's bits, four apart
	for b := range spaced {
		for bit := range 8 {
			spaced[b] |= uint32(b>>bit&1) << (4 * bit)
		}
	}
	var lanes [4][]byte
	record := make([]byte, 60160)
	// A record's fraction of a second is in the one before, so there is one more than the pass has lines.
	for line := -1; line < p.Lines; line++ {
		for i, c := range cameras {
			c.render(line, 3)
			lanes[2*i], lanes[2*i+1] = c.lanes(lanes[2*i], lanes[2*i+1])
		}
		const clockZero = 1703970000 // 2023-12-31 00:00 in Moscow
		seconds := uint32(cameras[0].stamp(line) - clockZero)
		_, fraction := math.Modf(cameras[0].stamp(line + 1))
		binary.BigEndian.PutUint16(lanes[2][4:], uint16(seconds>>16))
		binary.BigEndian.PutUint16(lanes[1][4:], uint16(seconds))
		binary.BigEndian.PutUint32(lanes[1][33:], uint32(fraction*(1<<24))<<8)

		marker, sent := (line+1)%3, lanes
		if early := 2 * (2 - marker); marker > 0 {
			sent[early], sent[early+1] = sent[early][1:], sent[early+1][1:]
		}
		for i := range 15040 {
			binary.BigEndian.PutUint32(record[4*i:], (spaced[sent[0][i]]<<3|spaced[sent[1][i]]<<2|spaced[sent[2][i]]<<1|spaced[sent[3][i]])^0xF0F0F0F0)
		}
		copy(record, [3]string{"\xAF\x5F\xFF\x50\xAA\x5A\xA0", "\xAE\x5E\xEC\x61\xBB\x79\x82", "\xAB\x5B\xB3\x94\xEE\xD6\x28"}[marker])
		if parted {
			_, _ = f.out.Write(part(record, marker)) // Flush reports it
		} else {
			f.write(record)
		}
	}
	if parted {
		return f.out.Flush()
	}
	return f.finish(record)
}

// part deals a record's bits out to its lanes, and moves those that came a byte early into place.
func part(record []byte, marker int) []byte {
	lanes := make([]byte, len(record))
	for n := range 8 * len(record) {
		lane, at := n%4, n/32
		if marker > 0 && lane/2 == 2-marker {
			at++
		}
		if at < 15040 {
			lanes[15040*lane+at] |= (record[n/8] ^ 0xF0) >> (7 - n%8) & 1 << (7 - n/4%8)
		}
	}
	return lanes
}

// lanes packs a camera's line behind empty headers, with a byte to spare.
func (c *camera) lanes(first, second []byte) (_, _ []byte) {
	first, second = append(first[:0], make([]byte, 40)...), append(second[:0], make([]byte, 40)...)
	for x := 0; x < 8000; x += 8 {
		var a, b [12]uint16
		for k := range 4 {
			even, odd := x+2*k, x+2*k+1
			a[3*k], b[3*k+1] = c.line[0][even], c.line[0][odd]
			a[3*k+1], b[3*k+2] = c.line[1][even], c.line[1][odd]
			b[3*k], a[3*k+2] = c.line[2][even], c.line[2][odd]
		}
		for k := 0; k < 12; k += 4 {
			first, second = appendFour(first, a[k:]), appendFour(second, b[k:])
		}
	}
	return append(first, 0), append(second, 0)
}
