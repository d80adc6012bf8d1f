package schema

// IndexVersion is the version of the index format written here.
const IndexVersion = 1

// IndexManifest is what Skybeam knows of a HATS catalogue that it wrote, beyond what HATS records.
type IndexManifest struct {
	Version int `json:"skybeam_index"`
	// Rows are in the leaves. Those without a position are in a file of their own.
	Rows       int64     `json:"rows"`
	NoPosition IndexFile `json:"no_position"`

	MarginFolder string  `json:"margin_folder"`
	MarginArcsec float64 `json:"margin_arcsec"`
	LeafRows     int64   `json:"leaf_rows"`
	// Added names the columns that the input did not have.
	Added []string `json:"added_columns"`
	// Units has those of the columns whose own header gives none, though an option or some of the sources did.
	Units map[string]string `json:"units,omitempty"`
	// Ranges has that of each column of numbers that has any, but for the positions. An index may lack them all.
	Ranges map[string]Range `json:"ranges,omitempty"`
	// NextNumber is the rows of the input, kept or not. Each row has its place among them, from 0.
	NextNumber int64 `json:"next_row_number"`

	// Fingerprint digests the inputs and options of the run that wrote it.
	Fingerprint string        `json:"fingerprint,omitempty"`
	Sources     []IndexSource `json:"sources"`
	// Leaves are in the order of their cells, and do not overlap.
	Leaves []IndexLeaf `json:"tiles"`
}

// Range is the least and the greatest of some finite numbers.
type Range struct {
	Least    float64 `json:"least"`
	Greatest float64 `json:"greatest"`
}

// IndexLeaf is a HEALPix cell that has rows in it, or within the margin around it.
type IndexLeaf struct {
	Order  int       `json:"order"`
	Pixel  uint64    `json:"pixel"`
	Own    IndexFile `json:"leaf,omitzero"`
	Margin IndexFile `json:"margin,omitzero"`
}

// IndexFile is the size of a Parquet file, which does not exist if it has no rows.
type IndexFile struct {
	Rows  int64 `json:"rows"`
	Bytes int64 `json:"bytes"`
}

// IndexSource is a file whose rows the index holds.
type IndexSource struct {
	Name string `json:"name"`
	// Digest is of its size, excerpts and the choice of its rows. Checksum is of all its bytes, if they were read.
	Digest   string `json:"digest"`
	Checksum string `json:"checksum,omitempty"`
	// Size is set for a file that has rows, so that it is known again when it has grown.
	Size int64 `json:"size,omitempty"`
	// Place is a digest of its full path and the choice of its rows, and Version is what its storage called it.
	Place   string `json:"place,omitempty"`
	Version string `json:"version,omitempty"`
}
