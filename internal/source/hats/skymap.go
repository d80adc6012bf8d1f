package hats

import (
	"context"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/table/format/fits"
)

// A catalogue has the same map under its old name and its new.
const (
	pointMapFile = "point_map.fits"
	skyMapFile   = "skymap.fits"
)

// skyMapOrder gives cells of half a degree, in a file of 1.5 MB.
const skyMapOrder = 7

// SkyMap has the rows in each cell. It must be exact, since other programs skip the cells that it calls empty.
type SkyMap []int64

// NewSkyMap returns a map of no rows.
func NewSkyMap() SkyMap { return make(SkyMap, 12<<(2*skyMapOrder)) }

// Count adds a row.
func (m SkyMap) Count(at healpix.FineCell) { m[at.Cell(skyMapOrder).Index]++ }

// Add adds the rows of another map.
func (m SkyMap) Add(other SkyMap) {
	for cell, rows := range other {
		m[cell] += rows
	}
}

// Rows returns how many it has.
func (m SkyMap) Rows() (all int64) {
	for _, rows := range m {
		all += rows
	}
	return all
}

// ReadSkyMap returns the map that Skybeam wrote of the catalogue's rows, or nil if it has none.
func (c *Catalog) ReadSkyMap(ctx context.Context) (SkyMap, error) {
	file, err := (&Catalog{Dir: c.Dir}).read(ctx, skyMapFile)
	if m := SkyMap(fits.DecodeSkyMap(skyMapOrder, file)); m.Rows() == c.Rows {
		return m, err
	}
	return nil, err
}
