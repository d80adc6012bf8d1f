package swath

import (
	"bufio"
	"io"
	"slices"

	"github.com/skybeam-project/skybeam/internal/engine/staging"
	"github.com/skybeam-project/skybeam/internal/engine/store"
	"github.com/skybeam-project/skybeam/internal/swath/coast"
	"github.com/skybeam-project/skybeam/internal/swath/geotiff"
	"github.com/skybeam-project/skybeam/internal/table/output"
	"github.com/skybeam-project/skybeam/schema"
)

// Gather leaves the list of finished tiles for the launcher.
func Gather(area *staging.Area, tiles []schema.Tile) error { return area.Store.Put(tilesName, &tiles) }

// Map is a finished map, in staged tiles.
type Map struct {
	area            *staging.Area
	layout          *Layout
	coast           coast.Lines
	tiles, previews []schema.Tile
}

// MapOf returns the map that a job has gathered.
func MapOf(area *staging.Area, plan *Plan, layout *Layout) (*Map, error) {
	all, err := store.Take[[]schema.Tile](area.Store, tilesName)
	if err != nil {
		return nil, err
	}
	m := &Map{area: area, layout: layout, coast: plan.Coast}
	for _, t := range *all {
		if t.Scene == preview {
			m.previews = append(m.previews, t)
		} else {
			m.tiles = append(m.tiles, t)
		}
	}
	slices.SortFunc(m.tiles, func(a, b schema.Tile) int { return geotiff.Compare(listed(a), listed(b)) })
	return m, nil
}

func listed(t schema.Tile) geotiff.Tile {
	return geotiff.Tile{Level: int(t.Level), Column: int(t.Column), Row: int(t.Row), Size: t.Size, MaskSize: t.MaskSize}
}

// Bytes returns the size of the tiles.
func (m *Map) Bytes() (n int64) {
	for _, t := range m.tiles {
		n += t.Size
	}
	return n
}

// WriteGeoTIFF joins the tiles, without decoding them.
func (m *Map) WriteGeoTIFF(w io.Writer) error {
	list := make([]geotiff.Tile, len(m.tiles))
	for i, t := range m.tiles {
		list[i] = listed(t)
	}
	out, sources := bufio.NewWriterSize(w, 64<<10), objects{area: m.area}
	defer sources.close()
	image := m.layout.Image
	image.Metadata = append(slices.Clip(image.Metadata), [2]string{"SKYBEAM", m.area.Provenance})
	if _, err := out.Write(image.Header(list)); err != nil {
		return err
	}
	for _, t := range m.tiles {
		data, err := sources.read(t)
		if err != nil {
			return err
		}
		if _, err := out.Write(data); err != nil {
			return err
		}
		m.area.Progress.Advance(output.Stage, t.Size)
		if m.area.Err() != nil {
			return m.area.Err()
		}
	}
	return out.Flush()
}
