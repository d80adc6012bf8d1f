package geotiff

import (
	"encoding/binary"
	"testing"
)

// The pipeline's tests and GDAL read classic files; one over 4 GiB is too large for them to make.
func TestOverFourGiBIsABigTIFF(t *testing.T) {
	image := Image{Width: 512, Height: 256, TileSize: 256, Resolution: 1, SampleBytes: 1, Bands: []string{"a"}}
	header := image.Header([]Tile{{Level: 1, Size: 3 << 30, MaskSize: 20}, {Size: 2 << 30, MaskSize: 20}, {Column: 1, Size: 100, MaskSize: 20}})
	if string(header[:8]) != "II+\x00\x08\x00\x00\x00" {
		t.Fatalf("it begins % x", header[:8])
	}
	number := func(at uint64) uint64 { return binary.LittleEndian.Uint64(header[at:]) }
	var last uint64
	for i, directory := uint64(0), number(8); i < number(directory); i++ {
		const long8 = 16
		if entry := directory + 8 + 20*i; uint32(number(entry)) == tileOffsets|long8<<16 && number(entry+4) == 2 {
			last = number(number(entry+12) + 8)
		}
	}
	if want := uint64(len(header)) + 5<<30 + leader; last != want {
		t.Errorf("the last tile is at %d, want %d", last, want)
	}
}
