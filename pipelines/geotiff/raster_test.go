package geotiff_test

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"io"
	"math"
	"testing"

	"github.com/skybeam-project/skybeam/internal/testkit"
)

// raster is one level of a classic TIFF that Skybeam wrote. The interop tests have GDAL read them too.
type raster struct {
	width, height, bands    int
	west, north, resolution float64
	samples                 []uint16
	seen                    []bool
}

type directory map[uint16][]uint64

func directories(file []byte) (all []directory) {
	le := binary.LittleEndian
	for at := le.Uint32(file[4:]); at != 0; at = le.Uint32(file[at+2+12*uint32(le.Uint16(file[at:])):]) {
		d := directory{}
		for i := range uint32(le.Uint16(file[at:])) {
			entry := file[at+2+12*i:]
			size, count, data := map[uint16]int{2: 1, 3: 2, 4: 4, 12: 8}[le.Uint16(entry[2:])], int(le.Uint32(entry[4:])), entry[8:]
			if size*count > 4 {
				data = file[le.Uint32(data):]
			}
			for k := range count {
				d[le.Uint16(entry)] = append(d[le.Uint16(entry)], le.Uint64(data[k*size:])<<(64-8*size)>>(64-8*size))
			}
		}
		all = append(all, d)
	}
	return all
}

func (d directory) tile(t *testing.T, file []byte, i int) []byte {
	r, err := zlib.NewReader(bytes.NewReader(file[d[324][i]:][:d[325][i]]))
	testkit.Must(t, err)
	data, err := io.ReadAll(r)
	testkit.Must(t, err)
	return data
}

func readRaster(t *testing.T, file []byte, level int) *raster {
	all := directories(file)
	pixels, mask := all[0], all[1]
	if level > 0 {
		pixels, mask = all[1+level], all[len(all)/2+level]
	}
	r := &raster{
		width: int(pixels[256][0]), height: int(pixels[257][0]), bands: int(pixels[277][0]), resolution: math.Float64frombits(all[0][33550][0]) * float64(int(1)<<level),
		west: math.Float64frombits(all[0][33922][3]), north: math.Float64frombits(all[0][33922][4]),
	}
	r.samples, r.seen = make([]uint16, r.width*r.height*r.bands), make([]bool, r.width*r.height)
	across, size := (r.width+255)/256, int(pixels[258][0]/8)
	for i, offset := range pixels[324] {
		if offset == 0 {
			continue
		}
		data, bits := pixels.tile(t, file, i), mask.tile(t, file, i)
		for p := range 256 * 256 {
			x, y := i%across*256+p%256, i/across*256+p/256
			if x >= r.width || y >= r.height {
				continue
			}
			r.seen[y*r.width+x] = bits[p/8]>>(7-p%8)&1 == 1
			for band := range r.bands {
				at, from := (y*r.width+x)*r.bands+band, data[(p*r.bands+band)*size:]
				value := uint16(from[0]) | uint16(from[size-1])<<8
				if p%256 > 0 {
					value += r.samples[at-r.bands]
				}
				r.samples[at] = value & (1<<(8*size) - 1)
			}
		}
	}
	return r
}

func (r *raster) place(i int) (lon, lat float64) {
	return r.west + (float64(i%r.width)+0.5)*r.resolution, r.north - (float64(i/r.width)+0.5)*r.resolution
}

func (r *raster) count() (n int) {
	for _, seen := range r.seen {
		if seen {
			n++
		}
	}
	return n
}
