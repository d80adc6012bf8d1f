package index

import (
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/engine"
	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/internal/source/hats"
	"github.com/skybeam-project/skybeam/internal/source/partition"
	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/internal/storage/publish"
	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/table/format/parquet"
	"github.com/skybeam-project/skybeam/internal/table/output"
	"github.com/skybeam-project/skybeam/schema"
)

// folders are those of the leaves and of the margins, by the kind of piece.
var folders = [2]string{leafPiece: "catalog", marginPiece: "margin"}

// Tree returns a collection's folder as a place to publish to.
func Tree(target publish.Target) publish.Tree {
	return publish.Tree{Target: target, Head: hats.CollectionFile, Signature: hats.Signature, Folders: folders[:]}
}

// Commit is a finished job's pieces, with what else its manifest records.
type Commit struct {
	In          *publish.Commit
	Pieces      []schema.Piece
	Maxima      map[string]float64 // of the job's tally, as Values are
	Values      []string
	RowsAdded   int64
	Sources     []schema.IndexSource
	Fingerprint string
}

// A file is a Parquet file of the collection: a new piece, or else one that the old index has.
type file struct {
	schema.IndexFile
	piece *schema.Piece
	old   string
}

// committer gathers a collection's files.
type committer struct {
	work    *engine.Workspace
	columns *columns
	shards  []publish.Shard
}

// Stage adds the collection to the job's commit, and returns its manifest.
func (c Commit) Stage(work *engine.Workspace, plan *Plan, t *Leaves, census *partition.Census, tree publish.Tree) (*schema.IndexManifest, error) {
	columns, err := plan.columns(census)
	if err != nil {
		return nil, err
	}
	files, m := c.files(plan, t), c.manifest(plan, columns)
	m.NoPosition = files[2*t.noPosition()].IndexFile
	for block, cell := range t.Cells {
		leaf := schema.IndexLeaf{Order: cell.Order, Pixel: cell.Index, Own: files[2*block].IndexFile, Margin: files[2*block+1].IndexFile}
		m.Rows += leaf.Own.Rows
		if leaf.Own.Rows+leaf.Margin.Rows > 0 {
			m.Leaves = append(m.Leaves, leaf)
		}
	}
	want := c.RowsAdded
	if plan.Old != nil {
		want += plan.Old.Index.AllRows()
	}
	if got := m.Rows + m.NoPosition.Rows; got != want {
		return nil, fmt.Errorf("the runner says that the job has finished, but the index would have %d of its %d rows", got, want)
	}
	skyMap, err := plan.skyMap(work, c.Values)
	if err != nil {
		return nil, err
	}
	if got := skyMap.Rows(); got != m.Rows {
		return nil, fmt.Errorf("the runner says that the job has finished, but the sky map would have %d of its %d rows", got, m.Rows)
	}
	return m, c.In.Tree(tree, func(named []string) ([]publish.Shard, error) {
		out := committer{work: work, columns: columns}
		for kind, folder := range named {
			if err := out.addCatalogue(folder, t.Cells, func(block int) file { return files[2*block+kind] }); err != nil {
				return nil, err
			}
		}
		if m.NoPosition.Rows > 0 {
			out.addFile(path.Join(named[leafPiece], hats.NoPositionFile), files[2*t.noPosition()])
		}
		m.MarginFolder = named[marginPiece]
		collection := hats.Collection{
			Name: strings.TrimSuffix(storage.Base(tree.Path), ".hats"), MainFolder: named[leafPiece], Created: time.Now(),
			RA: columns.position[0], Dec: columns.position[1], Columns: schema.Names(columns.fields), Manifest: m, SkyMap: skyMap,
		}
		texts, err := collection.Files()
		for name, text := range texts {
			out.addBytes(name, text)
		}
		return out.shards, err
	})
}

func (c Commit) manifest(plan *Plan, columns *columns) *schema.IndexManifest {
	m := &schema.IndexManifest{
		Version: schema.IndexVersion, MarginArcsec: plan.Margin.Arcsec(), LeafRows: plan.LeafRows, Added: columns.added,
		NextNumber: columns.first[len(columns.first)-1], Sources: c.Sources, Fingerprint: c.Fingerprint, Ranges: columns.ranges(plan, c.Maxima),
	}
	m.Units = map[string]string{}
	for _, f := range columns.fields {
		if unit := plan.Catalog.Units[f.Name]; f.Unit == "" && unit != "" {
			m.Units[f.Name] = unit
		}
	}
	if plan.Old != nil {
		old := plan.Old.Index.Manifest
		m.Sources, m.MarginArcsec = slices.Concat(old.Sources, m.Sources), old.MarginArcsec
	}
	return m
}

// files returns the collection's files, by the sequence of their pieces.
func (c Commit) files(plan *Plan, t *Leaves) []file {
	files := make([]file, 2*(t.noPosition()+1))
	keep := func(sequence int, leaf *hats.Leaf) {
		files[sequence] = file{IndexFile: schema.IndexFile{Rows: leaf.Rows, Bytes: leaf.Bytes}, old: leaf.Path}
	}
	if plan.Old != nil {
		for kind, leaves := range [][]hats.Leaf{leafPiece: plan.Old.Index.Leaves, marginPiece: plan.Old.Index.Margins} {
			for block, cell := range t.Cells {
				if lo, hi := source.Overlapping(leaves, cell.Span()); lo < hi && leaves[lo].Cell == cell {
					keep(2*block+kind, &leaves[lo])
				}
			}
		}
		if lost := plan.Old.Index.NoPosition; lost != nil {
			keep(2*t.noPosition(), lost)
		}
	}
	for _, piece := range c.Pieces {
		files[piece.Sequence] = file{IndexFile: schema.IndexFile{Rows: piece.Rows, Bytes: piece.Bytes}, piece: &piece}
	}
	return files
}

// addCatalogue adds a catalogue's Parquet files.
func (c *committer) addCatalogue(folder string, cells []healpix.Cell, fileOf func(block int) file) error {
	var names []string
	var readable []table.Piece
	var groups int64
	for block, cell := range cells {
		if f := fileOf(block); f.Rows > 0 {
			names, readable = append(names, strings.TrimPrefix(hats.LeafName(cell), "dataset/")), append(readable, c.readable(f))
			groups += f.Rows/hats.GroupRows + 1
			c.addFile(path.Join(folder, hats.LeafName(cell)), f)
		}
	}
	// The joined footers are optional, and past this size cost their readers more than they save.
	const mostChunks = 100_000
	if groups*int64(max(len(c.columns.fields), 5)) <= mostChunks {
		if err := c.addSummary(path.Join(folder, hats.FootersFile), names, readable); err != nil {
			return err
		}
	}
	return c.addSummary(path.Join(folder, hats.SchemaFile), nil, nil)
}

// addSummary reads the footers at once, because publishing may move their files.
func (c *committer) addSummary(name string, names []string, files []table.Piece) error {
	var summary strings.Builder
	err := parquet.Summarise(&summary, c.columns.fields, names, files)
	c.addBytes(name, []byte(summary.String()))
	return err
}

func (c *committer) addBytes(name string, data []byte) {
	c.shards = append(c.shards, publish.Shard{Shard: schema.Shard{Name: name}, Write: storage.Bytes(data)})
}

func (c *committer) addFile(name string, f file) {
	if f.piece != nil {
		c.shards = append(c.shards, output.ShardOf(c.work, *f.piece, name))
		return
	}
	c.shards = append(c.shards, publish.Shard{
		Shard: schema.Shard{Name: name, Rows: f.Rows, Bytes: f.Bytes}, Kept: f.old,
		Write: func(w io.Writer) error { return storage.CopyRange(c.work.Context, w, f.old, 0, f.Bytes) },
	})
}

func (c *committer) readable(f file) table.Piece {
	if f.piece != nil {
		return output.Readable(c.work, *f.piece)
	}
	return table.Piece{Rows: f.Rows, Size: f.Bytes, CopyTo: func(w io.Writer, offset, size int64) error {
		return storage.CopyRange(c.work.Context, w, f.old, offset, size)
	}}
}
