package hats

import (
	"bytes"
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/internal/table/format/parquet"
)

// findLeaves sets the leaves of a catalogue that another program wrote.
func (c *Catalog) findLeaves(ctx context.Context, suffix string) error {
	cells, err := c.readPartitions(ctx)
	if err != nil {
		return err
	}
	if cells == nil || suffix == "/" && storage.IsWeb(c.Dir) {
		if err := c.listLeaves(ctx, cells); err != nil {
			return err
		}
	} else {
		for cell := range cells {
			c.Leaves = append(c.Leaves, Leaf{Cell: cell, Path: c.leafPath(cell, suffix)})
		}
		if suffix == "/" && len(cells) > 0 {
			c.Described = append(c.Described, storage.Entry{Path: storage.Join(c.Dir, "dataset"), Dir: true})
		}
	}
	slices.SortFunc(c.Leaves, func(a, b Leaf) int {
		return cmp.Or(cmp.Compare(a.Cell.Span().First, b.Cell.Span().First), strings.Compare(a.Path, b.Path))
	})
	const usualRows = 500_000 // of a leaf, where the catalogue does not count its own
	c.Rows = cmp.Or(max(c.Rows, 0), usualRows*int64(len(c.Leaves)))
	for i := range c.Leaves {
		if i > 0 && c.Leaves[i-1].Cell != c.Leaves[i].Cell && c.Leaves[i-1].Cell.Span().Overlaps(c.Leaves[i].Cell.Span()) {
			return fmt.Errorf("%s: its leaves %s and %s overlap; to read them all the same, name its dataset folder",
				storage.Redact(c.Dir), leafStem(c.Leaves[i-1].Cell), leafStem(c.Leaves[i].Cell))
		}
		c.Leaves[i].Rows = c.Rows/int64(len(c.Leaves)) + 1
	}
	if len(c.Leaves) == 0 {
		return nil
	}
	files, err := c.FilesOf(ctx, c.Leaves[0])
	if err == nil {
		c.FirstFile = files[0].Path
	}
	return err
}

func (c *Catalog) leafPath(cell healpix.Cell, suffix string) string {
	if suffix == "/" {
		return storage.Join(c.Dir, leafStem(cell)) + suffix
	}
	return storage.Join(c.Dir, leafStem(cell)+suffix)
}

// FilesOf returns a leaf itself, or the files in its folder by their names. A folder is listed only when it is
// needed, since a catalogue has thousands, and only once, so that its rows keep their numbers.
func (c *Catalog) FilesOf(ctx context.Context, leaf Leaf) ([]Leaf, error) {
	if storage.IsWeb(leaf.Path) || !storage.HasTrailingSlash(leaf.Path) {
		return []Leaf{leaf}, nil
	}
	if files, ok := c.listed.Load(leaf.Path); ok {
		return files.([]Leaf), nil
	}
	entries, err := storage.Expand(ctx, leaf.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, c.errNoFiles(leaf.Cell)
	} else if err != nil {
		return nil, err
	}
	files := make([]Leaf, len(entries))
	for i, e := range entries {
		files[i] = Leaf{Cell: leaf.Cell, Path: e.Path, Bytes: e.Size}
	}
	first, _ := c.listed.LoadOrStore(leaf.Path, files)
	return first.([]Leaf), nil
}

func (c *Catalog) errNoFiles(cell healpix.Cell) error {
	return fmt.Errorf("%s: it has no files, though %s lists it", storage.Redact(storage.Join(c.Dir, leafStem(cell))), partitionsFile)
}

// readPartitions returns nil if the catalogue does not list its cells.
func (c *Catalog) readPartitions(ctx context.Context) (map[healpix.Cell]bool, error) {
	text, err := c.read(ctx, partitionsFile)
	if err != nil || text == nil {
		return nil, err
	}
	where := storage.Redact(storage.Join(c.Dir, partitionsFile))
	lines, err := csv.NewReader(bytes.NewReader(text)).ReadAll()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", where, err)
	}
	if len(lines) == 0 || !slices.Contains(lines[0], "Norder") || !slices.Contains(lines[0], "Npix") {
		return nil, fmt.Errorf("%s: its header lacks Norder or Npix", where)
	}
	order, pixel := slices.Index(lines[0], "Norder"), slices.Index(lines[0], "Npix")
	cells := map[healpix.Cell]bool{}
	for i, line := range lines[1:] {
		cell, ok := parseCell(line[order], line[pixel])
		if !ok {
			return nil, fmt.Errorf("%s, line %d: there is no HEALPix cell %.20q of order %.20q", where, i+2, line[pixel], line[order])
		}
		cells[cell] = true
	}
	return cells, nil
}

func parseCell(order, pixel string) (healpix.Cell, bool) {
	o, err1 := strconv.Atoi(order)
	p, err2 := strconv.ParseUint(pixel, 10, 64)
	cell := healpix.Cell{Order: o, Index: p}
	return cell, err1 == nil && err2 == nil && isCell(cell)
}

var leafPath = regexp.MustCompile(`Norder=(\d+)[/\\]Dir=\d+[/\\]Npix=(\d+)`)

// listLeaves finds the files of the given cells, or with nil of all.
func (c *Catalog) listLeaves(ctx context.Context, cells map[healpix.Cell]bool) error {
	if cells != nil && len(cells) == 0 {
		return nil
	}
	files, err := c.listFiles(ctx)
	if err != nil {
		return err
	}
	found := map[healpix.Cell]bool{}
	for _, file := range files {
		if m := leafPath.FindStringSubmatch(file.Path); m != nil {
			if cell, ok := parseCell(m[1], m[2]); ok && (cells == nil || cells[cell]) {
				c.Leaves, c.Described = append(c.Leaves, Leaf{Cell: cell, Path: file.Path, Bytes: file.Size}), append(c.Described, file)
				found[cell] = true
			}
		}
	}
	for cell := range cells {
		if !found[cell] {
			return c.errNoFiles(cell)
		}
	}
	return nil
}

// listFiles turns to the joined footers on the web, which has no listing.
func (c *Catalog) listFiles(ctx context.Context) (files []storage.Entry, err error) {
	dataset := storage.Join(c.Dir, "dataset")
	if !storage.IsWeb(c.Dir) {
		return storage.Expand(ctx, dataset)
	}
	footers, err := c.read(ctx, FootersFile)
	if err != nil {
		return nil, err
	}
	names, err := parquet.SummarisedFiles(footers)
	if err != nil {
		return nil, fmt.Errorf("%s: a web server cannot list its leaves, and it has no %s that does; download it first", storage.Redact(c.Dir), FootersFile)
	}
	for _, name := range names {
		files = append(files, storage.Entry{Path: storage.Join(dataset, name)})
	}
	return files, nil
}
