// Package hats reads and writes the metadata of HATS catalogues: Parquet files, one for each
// of some HEALPix cells, as LSDB and the Rubin Observatory keep them.
package hats

import (
	"cmp"
	"fmt"
	"sync"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/schema"
)

// The columns that an index adds to its input's.
const (
	HealpixColumn = "_healpix_29"
	NumberColumn  = "_skybeam_row"
)

// AddedPosition is the columns that place rows which have no position in ICRS degrees of their own.
var AddedPosition = [2]schema.Field{
	{Name: "_skybeam_ra", Type: schema.Float64, Unit: "deg", Description: "Right ascension (ICRS)"},
	{Name: "_skybeam_dec", Type: schema.Float64, Unit: "deg", Description: "Declination (ICRS)"},
}

// GroupRows is the rows of a row group in the leaves written here: the least that a look-up reads.
const GroupRows = 8192

// The files of a collection, and of a catalogue.
const (
	CollectionFile = "collection.properties"

	propertiesFile    = "hats.properties"
	oldPropertiesFile = "properties"
	partitionsFile    = "partition_info.csv"
	SchemaFile        = "dataset/_common_metadata"
	FootersFile       = "dataset/_metadata"
	manifestFile      = "skybeam.json"
	NoPositionFile    = "no_position.parquet"
)

// Catalog is a HATS catalogue, as far as it is known without opening a leaf.
type Catalog struct {
	Dir     string
	RA, Dec string
	// Healpix names the column of each row's cell of HealpixOrder.
	Healpix        string
	HealpixOrder   int
	DefaultColumns []string
	Rows           int64
	// Leaves are in the order of their cells. Several may have the same cell.
	Leaves []Leaf
	// Described is the files that describe it, which change when it does. If its leaves
	// are folders, whose files may change alone, the last is the folder that has them all.
	Described []storage.Entry
	// FirstFile is that of the first leaf, if another program wrote it.
	FirstFile string
	listed    sync.Map // the files of the folders that have been listed

	// The rest is set only if Skybeam wrote it.
	Manifest   *schema.IndexManifest
	NoPosition *Leaf
	// Margins hold the rows outside each cell but within Margin of it.
	Margins []Leaf
	Margin  healpix.Angle
}

// Model returns a file that has the leaves' columns. The schema file of another program's catalogue may list more.
func (c *Catalog) Model() string {
	return cmp.Or(c.FirstFile, storage.Join(c.Dir, SchemaFile))
}

// AllRows counts the rows without a position too.
func (c *Catalog) AllRows() int64 {
	if c.NoPosition == nil {
		return c.Rows
	}
	return c.Rows + c.NoPosition.Rows
}

// Leaf is a Parquet file of a cell's rows or, if its Path ends in a slash, a folder of them.
type Leaf struct {
	Cell healpix.Cell
	Path string
	// Rows may be an estimate. Bytes is 0 if it is not known.
	Rows, Bytes int64
}

// LeafName returns the path of a cell's file within a catalogue.
func LeafName(cell healpix.Cell) string { return leafStem(cell) + ".parquet" }

func leafStem(cell healpix.Cell) string {
	return fmt.Sprintf("dataset/Norder=%d/Dir=%d/Npix=%d", cell.Order, cell.Index/10000*10000, cell.Index)
}

// CellOf returns a leaf's cell.
func CellOf(t schema.IndexLeaf) healpix.Cell { return healpix.Cell{Order: t.Order, Index: t.Pixel} }

func isCell(c healpix.Cell) bool {
	return c.Order >= 0 && c.Order <= healpix.MaxOrder && c.Index < 12<<(2*c.Order)
}
