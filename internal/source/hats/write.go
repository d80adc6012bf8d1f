package hats

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/magiconair/properties"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/table/format/fits"
	"github.com/skybeam-project/skybeam/schema"
)

const (
	builder = "Skybeam"
	// Signature is in the CollectionFile of every collection that Skybeam wrote.
	Signature = "hats_builder=" + builder
	// identityKey ties a margin to the very catalogue that it was made for.
	identityKey = "skybeam_index"
)

// identityOf names the fields that it digests, so that an index keeps its identity when the manifest gains more.
func identityOf(m *schema.IndexManifest) string {
	var sources []any
	for _, s := range m.Sources {
		sources = append(sources, struct{ name, digest, checksum, place, version string }{s.Name, s.Digest, s.Checksum, s.Place, s.Version})
	}
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, m.Rows, m.NextNumber, m.MarginArcsec, m.Fingerprint, sources)))
}

// Collection is a catalogue and its margin, to be written.
type Collection struct {
	Name       string
	MainFolder string
	RA, Dec    string
	// Columns are those of the leaves.
	Columns  []string
	Manifest *schema.IndexManifest
	SkyMap   SkyMap
	Created  time.Time
}

// Files returns the collection's files other than Parquet, by their paths within it.
func (c *Collection) Files() (map[string][]byte, error) {
	m := c.Manifest
	manifest, err := json.Marshal(m)
	files := map[string][]byte{
		path.Join(c.MainFolder, manifestFile): append(manifest, '\n'),
		CollectionFile: c.properties("obs_collection", c.Name, "hats_primary_table_url", c.MainFolder,
			"all_margins", m.MarginFolder, "default_margin", m.MarginFolder),
	}
	main := []string{"obs_collection", c.Name, "dataproduct_type", "object", "hats_skymap_order", fmt.Sprint(skyMapOrder)}
	skyMap := fits.EncodeSkyMap(skyMapOrder, c.SkyMap)
	files[path.Join(c.MainFolder, pointMapFile)], files[path.Join(c.MainFolder, skyMapFile)] = skyMap, skyMap
	// Other readers are spared the row numbers, unless a name would not survive the list.
	shown := slices.DeleteFunc(slices.Clone(c.Columns), func(name string) bool { return name == NumberColumn || name == HealpixColumn })
	if !strings.ContainsFunc(strings.Join(shown, ""), isSeparator) {
		main = append(main, "hats_cols_default", strings.Join(shown, " "))
	}
	c.describe(files, c.MainFolder, main, func(t schema.IndexLeaf) schema.IndexFile { return t.Own })
	c.describe(files, m.MarginFolder, []string{
		"obs_collection", c.Name + "_margin", "dataproduct_type", "margin", "hats_primary_table_url", c.MainFolder,
		"hats_margin_threshold", strconv.FormatFloat(m.MarginArcsec, 'f', -1, 64), identityKey, identityOf(m),
	}, func(t schema.IndexLeaf) schema.IndexFile { return t.Margin })
	return files, err
}

// describe adds the files of one catalogue.
func (c *Collection) describe(files map[string][]byte, folder string, pairs []string, fileOf func(schema.IndexLeaf) schema.IndexFile) {
	partitions := []byte("Norder,Npix\n")
	var rows, most, size int64
	var order int
	var covered healpix.Coverage
	for _, t := range c.Manifest.Leaves {
		if f := fileOf(t); f.Rows > 0 {
			partitions = fmt.Appendf(partitions, "%d,%d\n", t.Order, t.Pixel)
			rows, most, size, order = rows+f.Rows, max(most, f.Rows), size+f.Bytes, max(order, t.Order)
			covered = append(covered, CellOf(t).Span())
		}
	}
	text := c.properties(append(pairs,
		"hats_nrows", fmt.Sprint(rows), "hats_col_ra", c.RA, "hats_col_dec", c.Dec,
		"hats_col_healpix", HealpixColumn, "hats_col_healpix_order", fmt.Sprint(healpix.MaxOrder), "hats_npix_suffix", ".parquet",
		"hats_order", fmt.Sprint(order), "hats_max_rows", fmt.Sprint(most), "hats_estsize", fmt.Sprint(size>>10),
		"moc_sky_fraction", fmt.Sprintf("%.5f", covered.Share()))...)
	files[path.Join(folder, partitionsFile)] = partitions
	files[path.Join(folder, propertiesFile)], files[path.Join(folder, oldPropertiesFile)] = text, text
}

// properties encodes keys and values in turn, and then those that every file has.
func (c *Collection) properties(pairs ...string) []byte {
	p := properties.NewProperties()
	p.DisableExpansion, p.WriteSeparator = true, "="
	pairs = append(pairs, "hats_builder", builder, "hats_creation_date", c.Created.UTC().Format("2006-01-02T15:04UTC"),
		"hats_version", "v1.0", "hats_release_date", "2025-08-22")
	for pair := range slices.Chunk(pairs, 2) {
		p.MustSet(pair[0], pair[1]) // only expansion can fail
	}
	var text bytes.Buffer
	_, _ = p.Write(&text, properties.UTF8)
	return text.Bytes()
}
