package geotiff

import (
	"bytes"
	"encoding/binary"

	"github.com/klauspost/compress/zlib"
)

// Each compressed block has its size before it, and its last bytes again after it.
const leader, trailer = 4, 4

// Encoder compresses tiles, reusing its buffers. The zero value is ready.
type Encoder struct {
	out     bytes.Buffer
	deflate *zlib.Writer
}

// Encode returns a tile as it goes in the file, valid until the next call, and how much of that is its mask.
// Each of the samples must already be less the one a pixel to its left.
func (e *Encoder) Encode(samples, mask []byte) (tile []byte, maskSize int) {
	if e.deflate == nil {
		e.deflate, _ = zlib.NewWriterLevel(nil, zlib.BestSpeed) // the level is valid
	}
	e.out.Reset()
	e.block(samples)
	size := e.out.Len()
	e.block(mask)
	return e.out.Bytes(), e.out.Len() - size
}

// block ignores errors, since a Buffer makes none.
func (e *Encoder) block(data []byte) {
	start := e.out.Len()
	e.out.Write(make([]byte, leader))
	e.deflate.Reset(&e.out)
	_, _ = e.deflate.Write(data)
	_ = e.deflate.Close()
	block := e.out.Bytes()[start:]
	binary.LittleEndian.PutUint32(block, uint32(len(block)-leader))
	e.out.Write(block[len(block)-trailer:])
}
