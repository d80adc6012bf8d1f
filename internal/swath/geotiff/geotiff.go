// Package geotiff writes Cloud Optimized GeoTIFFs in EPSG:4326. Tiles are
// encoded apart, on any machine, and joined behind a header that lists them.
package geotiff

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"math"
	"slices"
)

// Image describes a map.
type Image struct {
	Width, Height, TileSize int
	West, North, Resolution float64
	SampleBytes             int
	Bands                   []string    // their names
	RGB                     bool        // there are three bands, which are red, green and blue
	Metadata                [][2]string // names and values
}

// Levels returns the number of resolutions. Each has half the last one's, down to a single tile.
func (m *Image) Levels() int { return m.LevelWithin(m.TileSize) + 1 }

// LevelWithin returns the finest level whose sides are at most so many pixels.
func (m *Image) LevelWithin(side int) (level int) {
	for max(m.Size(level)) > side {
		level++
	}
	return level
}

// Size returns a level's width and height.
func (m *Image) Size(level int) (width, height int) {
	return (m.Width-1)>>level + 1, (m.Height-1)>>level + 1
}

// Tile is the place and the size of what an Encoder made.
type Tile struct {
	Level, Column, Row int
	Size, MaskSize     int64
}

// Compare gives the order of the tiles in the file: the coarsest level first, row by row.
func Compare(a, b Tile) int {
	return slices.Compare([]int{b.Level, a.Row, a.Column}, []int{a.Level, b.Row, b.Column})
}

// layoutNote tells GDAL that it can fetch a tile and its mask with one request.
const layoutNote = "LAYOUT=IFDS_BEFORE_DATA\nBLOCK_ORDER=ROW_MAJOR\nBLOCK_LEADER=SIZE_AS_UINT4\n" +
	"BLOCK_TRAILER=LAST_4_BYTES_REPEATED\nKNOWN_INCOMPATIBLE_EDITION=NO\n MASK_INTERLEAVED_WITH_IMAGERY=YES\n"

// Header returns what goes before the tiles, which must be in order. Those not listed are empty, and take no room.
func (m *Image) Header(tiles []Tile) []byte {
	size := int64(len(m.header(tiles, 0, false)))
	total := size
	for _, t := range tiles {
		total += t.Size
	}
	big := total > math.MaxUint32
	if big {
		size = int64(len(m.header(tiles, 0, true)))
	}
	return m.header(tiles, size, big)
}

func (m *Image) header(tiles []Tile, at int64, big bool) []byte {
	// A level's pixels have directory 2 x level, and its mask the next.
	levels := m.Levels()
	offsets, sizes, across := make([][]uint64, 2*levels), make([][]uint32, 2*levels), make([]int, levels)
	for i := range offsets {
		width, height := m.Size(i / 2)
		across[i/2] = (width-1)/m.TileSize + 1
		n := across[i/2] * ((height-1)/m.TileSize + 1)
		offsets[i], sizes[i] = make([]uint64, n), make([]uint32, n)
	}
	for _, t := range tiles {
		for part, size := range []int64{t.Size - t.MaskSize, t.MaskSize} {
			i, place := 2*t.Level+part, t.Row*across[t.Level]+t.Column
			offsets[i][place], sizes[i][place] = uint64(at+leader), uint32(size-leader-trailer)
			at += size
		}
	}
	// GDAL's order: the full image, its mask, the overviews, then theirs.
	order := []int{0, 1}
	for part := range 2 {
		for level := 1; level < levels; level++ {
			order = append(order, 2*level+part)
		}
	}
	var directories [][]field
	for _, i := range order {
		directories = append(directories, append(m.fields(i/2, i%2 == 1), offsetsField(tileOffsets, offsets[i], big), longs(tileByteCounts, sizes[i]...)))
	}
	return encodeTIFF(fmt.Sprintf("GDAL_STRUCTURAL_METADATA_SIZE=%06d bytes\n%s", len(layoutNote), layoutNote), directories, big)
}

// Tags, by their names in TIFF 6.0, GeoTIFF 1.1 and GDAL.
const (
	newSubfileType      = 254
	imageWidth          = 256
	imageLength         = 257
	bitsPerSample       = 258
	compression         = 259
	photometric         = 262
	samplesPerPixel     = 277
	planarConfiguration = 284
	predictor           = 317
	tileWidth           = 322
	tileLength          = 323
	tileOffsets         = 324
	tileByteCounts      = 325
	extraSamples        = 338
	modelPixelScale     = 33550
	modelTiepoint       = 33922
	geoKeyDirectory     = 34735
	gdalMetadata        = 42112
)

func (m *Image) fields(level int, mask bool) []field {
	const (
		deflate, interleaved, horizontal = 8, 1, 2
		blackIsZero, rgb, transparency   = 1, 2, 4 // the last is also its bit in newSubfileType
	)
	width, height := m.Size(level)
	kind := uint32(min(level, 1))
	fields := []field{
		longs(imageWidth, uint32(width)), longs(imageLength, uint32(height)), shorts(compression, deflate), shorts(planarConfiguration, interleaved),
		shorts(tileWidth, uint16(m.TileSize)), shorts(tileLength, uint16(m.TileSize)),
	}
	if mask {
		return append(fields, longs(newSubfileType, kind|transparency), shorts(bitsPerSample, 1), shorts(photometric, transparency), shorts(samplesPerPixel, 1))
	}
	bands := len(m.Bands)
	fields = append(fields, longs(newSubfileType, kind), shorts(bitsPerSample, slices.Repeat([]uint16{uint16(8 * m.SampleBytes)}, bands)...),
		shorts(samplesPerPixel, uint16(bands)), shorts(predictor, horizontal))
	if m.RGB {
		fields = append(fields, shorts(photometric, rgb))
	} else {
		fields = append(fields, shorts(photometric, blackIsZero))
	}
	if bands > 1 && !m.RGB {
		fields = append(fields, shorts(extraSamples, make([]uint16, bands-1)...))
	}
	if level > 0 {
		return fields
	}
	return append(fields, doubles(modelPixelScale, m.Resolution, m.Resolution, 0), doubles(modelTiepoint, 0, 0, 0, m.West, m.North, 0),
		shorts(geoKeyDirectory,
			1, 1, 1, 3, // the version, and the number of keys
			1024, 0, 1, 2, // the model is geographic
			1025, 0, 1, 1, // a pixel is an area
			2048, 0, 1, 4326),
		text(gdalMetadata, m.metadata()))
}

func (m *Image) metadata() []byte {
	out := bytes.NewBufferString("<GDALMetadata>")
	item := func(attributes, value string) {
		fmt.Fprintf(out, "<Item %s>", attributes)
		_ = xml.EscapeText(out, []byte(value)) // a Buffer does not fail
		out.WriteString("</Item>")
	}
	for _, pair := range m.Metadata {
		item(fmt.Sprintf("name=%q", pair[0]), pair[1])
	}
	for i, name := range m.Bands {
		item(fmt.Sprintf(`name="DESCRIPTION" sample="%d" role="description"`, i), name)
	}
	out.WriteString("</GDALMetadata>")
	return out.Bytes()
}
