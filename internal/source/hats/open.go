package hats

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/magiconair/properties"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/schema"
)

var fileName = regexp.MustCompile(`\.[a-zA-Z][a-zA-Z0-9]+$`)

// mayBeFolder goes by the name on the web and then by the content, since nothing else tells a folder from a file.
// It returns an error only if the storage is down, which it would take as long to learn again.
func mayBeFolder(ctx context.Context, path string) (bool, error) {
	isWeb := storage.IsWeb(path)
	if isWeb && (isSpeltAsFolder(path) || fileName.MatchString(storage.Base(path))) {
		return isSpeltAsFolder(path), nil
	}
	entry, err := storage.Stat(ctx, path)
	if storage.Transient(err) {
		return false, err
	}
	return entry.Dir || isWeb && !isTable(ctx, entry), nil
}

func isSpeltAsFolder(url string) bool {
	return storage.HasTrailingSlash(url) || strings.HasSuffix(storage.Base(url), ".hats")
}

var listing = regexp.MustCompile(`(?i)<html|<!doctype html|<a href|<pre>|<ListBucketResult|^\s*\[\s*\{\s*"name"`)

// isTable reports whether an address gave a download that is no folder's listing. It spares a server that
// computes a table from being asked for the files of a catalogue, for each of which it might do so again.
func isTable(ctx context.Context, entry storage.Entry) bool {
	if !entry.IsDownload() {
		return false
	}
	f, err := storage.Reopen(ctx, entry)
	if err != nil {
		return false
	}
	defer f.Close()
	head := make([]byte, 1<<10)
	n, _ := f.ReadAt(head, 0)
	return n > 0 && !listing.Match(head[:n])
}

// absent is true of a refusal on the web too: a bucket that cannot be listed gives that for a missing file.
func absent(path string, err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) && storage.IsWeb(path)
}

// Open reads the catalogue in a folder, or the main one of a collection. It returns nil if the path is neither.
func Open(ctx context.Context, path string) (*Catalog, error) {
	mayBe, err := mayBeFolder(ctx, path)
	if !mayBe {
		return nil, err
	}
	dir, err := storage.Abs(path)
	if err != nil {
		return nil, err
	}
	c := &Catalog{Dir: dir}
	collection, err := c.readProperties(ctx, "hats_primary_table_url", CollectionFile)
	if err != nil {
		if !storage.IsWeb(path) || isSpeltAsFolder(path) && storage.Transient(err) {
			return nil, err
		}
		if _, noFile := storage.Stat(ctx, path); noFile == nil {
			return nil, nil // a service that sends a table may reject a longer address in any way
		}
		return nil, err
	}
	if collection != nil {
		if c.Dir, err = mainFolder(dir, collection.GetString("hats_primary_table_url", "")); err != nil {
			return nil, err
		}
	}
	p, err := c.readProperties(ctx, "dataproduct_type", propertiesFile, oldPropertiesFile)
	switch {
	case err != nil || p == nil && collection == nil:
		return nil, err
	case p == nil:
		return nil, fmt.Errorf("%s: it has no %s, though %s names it as the main catalogue", storage.Redact(c.Dir), propertiesFile, CollectionFile)
	}
	if kind := p.GetString("dataproduct_type", ""); kind != "object" && kind != "source" {
		return nil, fmt.Errorf("%s: it is a HATS %s catalogue; name the collection, or its main catalogue", storage.Redact(path), kind)
	}
	c.RA, c.Dec, c.Rows = p.GetString("hats_col_ra", ""), p.GetString("hats_col_dec", ""), p.GetInt64("hats_nrows", 0)
	c.Healpix, c.HealpixOrder = p.GetString("hats_col_healpix", HealpixColumn), p.GetInt("hats_col_healpix_order", healpix.MaxOrder)
	c.DefaultColumns = strings.FieldsFunc(p.GetString("hats_cols_default", ""), isSeparator)
	if p.GetString("hats_builder", "") == builder {
		if err := c.readManifest(ctx); err != nil || c.Manifest != nil {
			return c, err
		}
	}
	return c, c.findLeaves(ctx, cmp.Or(p.GetString("hats_npix_suffix", ""), ".parquet"))
}

// mainFolder returns the place that a collection gives its main catalogue: a folder within it, a full path or a URL.
func mainFolder(collection, given string) (string, error) {
	given = strings.TrimPrefix(given, "file://")
	switch {
	case !storage.IsLocal(given):
		return given, nil
	case !filepath.IsAbs(given):
		return storage.Join(collection, given), nil
	case storage.IsLocal(collection):
		return given, nil
	}
	// Whoever wrote a remote file must not choose what is read from this machine.
	return "", fmt.Errorf("%s: its main catalogue is %.200q, a folder of the machine that made it; name the main catalogue itself",
		storage.Redact(collection), given)
}

// RefuseWithin reports a collection or a catalogue among the files of an input that is not itself one.
func RefuseWithin(input string, files []storage.Entry) error {
	for _, name := range []string{CollectionFile, propertiesFile} {
		for _, f := range files {
			if storage.Base(f.Path) == name {
				return fmt.Errorf("%s: it has a HATS catalogue in it; name that alone, as %s", storage.Redact(input), storage.Redact(storage.Dir(f.Path)))
			}
		}
	}
	return nil
}

func isSeparator(r rune) bool { return strings.ContainsRune(" \t,;", r) }

// read returns a file that describes the catalogue, or nil if there is none.
func (c *Catalog) read(ctx context.Context, name string) ([]byte, error) {
	const largest = 256 << 20
	path := storage.Join(c.Dir, name)
	entry, err := storage.Stat(ctx, path)
	switch {
	case absent(path, err) || entry.Dir:
		return nil, nil
	case err != nil:
		return nil, err
	case entry.Size > largest:
		return nil, fmt.Errorf("%s: it has more than %d MiB, and cannot be HATS metadata", storage.Redact(path), largest>>20)
	}
	c.Described = append(c.Described, entry)
	return storage.ReadFile(ctx, path)
}

// readProperties returns the first of the named files that has a key, or nil.
func (c *Catalog) readProperties(ctx context.Context, key string, names ...string) (*properties.Properties, error) {
	for _, name := range names {
		text, err := c.read(ctx, name)
		if err != nil {
			return nil, err
		}
		loader := properties.Loader{Encoding: properties.UTF8, DisableExpansion: true}
		if p, err := loader.LoadBytes(text); err == nil && p.GetString(key, "") != "" {
			return p, nil
		}
		// A web server may answer any address with a page, and "properties" could be anyone's file.
		if text != nil && name != oldPropertiesFile && !storage.IsWeb(c.Dir) {
			return nil, fmt.Errorf("%s: it does not give %s, as HATS requires", storage.Join(c.Dir, name), key)
		}
	}
	return nil, nil
}

// readManifest leaves Manifest nil if the catalogue is no longer as Skybeam wrote it.
func (c *Catalog) readManifest(ctx context.Context) error {
	text, err := c.read(ctx, manifestFile)
	if err != nil || text == nil {
		return err
	}
	m, where := new(schema.IndexManifest), storage.Redact(storage.Join(c.Dir, manifestFile))
	switch err := json.Unmarshal(text, m); {
	case m.Version > schema.IndexVersion:
		return fmt.Errorf("%s: format %d is from a newer Skybeam; upgrade this one", where, m.Version)
	case err != nil || m.Version < 1 || !inOrder(m.Leaves):
		return fmt.Errorf("%s: it is damaged; copy it again, or index the catalogue again", where)
	case m.Rows != c.Rows:
		return nil
	}
	c.Manifest = m
	if f := m.NoPosition; f.Rows > 0 {
		c.NoPosition = &Leaf{Path: storage.Join(c.Dir, NoPositionFile), Rows: f.Rows, Bytes: f.Bytes}
	}
	// The main catalogue may have been copied without its margin.
	marginDir := storage.Join(storage.Dir(c.Dir), m.MarginFolder)
	margin, err := (&Catalog{Dir: marginDir}).readProperties(ctx, "dataproduct_type", propertiesFile)
	if err != nil {
		return err
	}
	if margin != nil && margin.GetString(identityKey, "") == identityOf(m) {
		c.Margin = healpix.Angle(m.MarginArcsec / 3600)
	}
	for _, t := range m.Leaves {
		cell := CellOf(t)
		if t.Own.Rows > 0 {
			c.Leaves = append(c.Leaves, Leaf{cell, storage.Join(c.Dir, LeafName(cell)), t.Own.Rows, t.Own.Bytes})
		}
		if t.Margin.Rows > 0 && c.Margin > 0 {
			c.Margins = append(c.Margins, Leaf{cell, storage.Join(marginDir, LeafName(cell)), t.Margin.Rows, t.Margin.Bytes})
		}
	}
	return nil
}

func inOrder(leaves []schema.IndexLeaf) bool {
	for i, leaf := range leaves {
		if !isCell(CellOf(leaf)) || i > 0 && CellOf(leaf).Span().First < CellOf(leaves[i-1]).Span().End {
			return false
		}
	}
	return true
}
