// Package picture draws a scan as it was received, as PNG files. Their rows are compressed
// in pieces, on any machine, and the pieces are joined without being decoded.
package picture

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"hash/adler32"
	"hash/crc32"
	"io"
	"iter"

	"github.com/klauspost/compress/flate"
)

// Format describes a PNG's pixels.
type Format struct {
	Width       int
	Samples     int // 1 for grey, or 3
	SampleBytes int // two are big-endian
}

func (f Format) rowBytes() int { return f.Width * f.Samples * f.SampleBytes }

// chunks makes each write a chunk of one type.
type chunks struct {
	w    io.Writer
	kind string
}

func (c chunks) Write(data []byte) (int, error) {
	chunk := append(append(binary.BigEndian.AppendUint32(nil, uint32(len(data))), c.kind...), data...)
	_, err := c.w.Write(binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE(chunk[4:])))
	return len(data), err
}

// Encoder compresses pieces, reusing its buffers. The zero value is ready.
type Encoder struct{ deflate *flate.Writer }

// checksumBytes end a piece.
const checksumBytes = 4

// Encode writes some rows as a piece: their chunks of data, and then their checksum.
func (e *Encoder) Encode(w io.Writer, f Format, rows iter.Seq[[]byte]) error {
	out, sum := bufio.NewWriterSize(chunks{w, "IDAT"}, 64<<10), adler32.New()
	if e.deflate == nil {
		e.deflate, _ = flate.NewWriter(nil, flate.BestSpeed) // the level is valid
	}
	e.deflate.Reset(out)
	const lessLeft = 1 // the filter, which needs no other row
	filtered, step := append([]byte{lessLeft}, make([]byte, f.rowBytes())...), f.Samples*f.SampleBytes
	for row := range rows {
		copy(filtered[1:], row[:step])
		for i, b := range row[step:] {
			filtered[1+step+i] = b - row[i]
		}
		sum.Write(filtered)
		if _, err := e.deflate.Write(filtered); err != nil {
			return err
		}
	}
	if err := e.deflate.Flush(); err != nil {
		return err
	}
	if err := out.Flush(); err != nil {
		return err
	}
	_, err := w.Write(sum.Sum(nil))
	return err
}

// Piece is what an Encoder wrote.
type Piece struct {
	Rows, Size int64
	CopyTo     func(w io.Writer, offset, size int64) error
}

// Join writes a PNG of some pieces, from the top down.
func Join(w io.Writer, f Format, pieces []Piece) error {
	height, out := int64(0), bufio.NewWriterSize(w, 64<<10) // it keeps its first error for Flush
	for _, p := range pieces {
		height += p.Rows
	}
	header := binary.BigEndian.AppendUint64(nil, uint64(f.Width)<<32|uint64(height))
	_, _ = out.WriteString("\x89PNG\r\n\x1a\n")
	_, _ = chunks{out, "IHDR"}.Write(append(header, byte(8*f.SampleBytes), byte(f.Samples-1), 0, 0, 0))
	_, _ = chunks{out, "IDAT"}.Write([]byte{0x78, 1}) // zlib's header
	sum := uint32(1)
	for _, p := range pieces {
		var own bytes.Buffer
		if err := errors.Join(p.CopyTo(out, 0, p.Size-checksumBytes), p.CopyTo(&own, p.Size-checksumBytes, checksumBytes)); err != nil {
			return err
		}
		sum = joinChecksums(sum, binary.BigEndian.Uint32(own.Bytes()), p.Rows*int64(1+f.rowBytes()))
	}
	const lastBlock = "\x03\x00"
	_, _ = chunks{out, "IDAT"}.Write(binary.BigEndian.AppendUint32([]byte(lastBlock), sum))
	_, _ = chunks{out, "IEND"}.Write(nil)
	return out.Flush()
}

// joinChecksums returns the Adler-32 of two texts together. Its low half is 1 plus the sum of the
// bytes, and its high half the sum of the low halves after each byte.
func joinChecksums(first, second uint32, secondBytes int64) uint32 {
	const modulus = 65521
	carried := int64(first&0xFFFF) + modulus - 1
	low := (carried + int64(second&0xFFFF)) % modulus
	high := (int64(first>>16) + int64(second>>16) + secondBytes%modulus*carried) % modulus
	return uint32(high<<16 | low)
}
