package schema

// ManifestName is the file that marks a folder of shards as finished. Readers
// of Parquet folders skip it because of the underscore.
const ManifestName = "_manifest.json"

// ManifestVersion is the version of the manifest format written here.
const ManifestVersion = 1

// A Shard is one file of a folder of shards.
type Shard struct {
	Name  string `json:"name"`
	Rows  int64  `json:"rows"`
	Bytes int64  `json:"bytes"`
}

// A Manifest lists the shards of a finished folder, in row order.
type Manifest struct {
	// Version is ManifestVersion. Its key tells this manifest from other tools'.
	Version int `json:"skybeam_manifest"`
	// Run identifies the commit, where shard names carry it too.
	Run    string  `json:"run,omitempty"`
	Rows   int64   `json:"rows"`
	Shards []Shard `json:"shards"`
	// Fingerprint digests the inputs and options that made the folder.
	Fingerprint string `json:"fingerprint,omitempty"`
}
