// Package output encodes a table in pieces on the workers, and commits them in the launcher.
package output

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/skybeam-project/skybeam/internal/format/fits"
	"github.com/skybeam-project/skybeam/internal/format/parquet"
	"github.com/skybeam-project/skybeam/internal/format/text"
	"github.com/skybeam-project/skybeam/internal/format/votable"
	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/internal/table"
)

// Format is an output format, named by its usual extension.
type Format string

// The formats that need no extension: those of standard output and of a folder.
const (
	CSV     Format = ".csv"
	Parquet Format = ".parquet"
)

// writers returns the formats. Those that have metadata record the provenance there.
func writers(provenance string) map[Format]table.Writer {
	p, f, v := parquet.Writer{Provenance: provenance}, fits.Writer{Provenance: provenance}, votable.Writer{Provenance: provenance}
	return map[Format]table.Writer{
		Parquet: p, ".parq": p, ".pq": p, ".fits": f, ".fit": f, ".vot": v, ".votable": v, ".xml": v, ".ecsv": text.ECSV{Provenance: provenance},
		CSV: text.CSV{}, ".tsv": text.CSV{Tabs: true}, ".csv.gz": gzipped{text.CSV{}}, ".tsv.gz": gzipped{text.CSV{Tabs: true}},
	}
}

// FormatOf returns the format that an output's name asks for. The empty name is standard output.
func FormatOf(name string) (Format, error) {
	extension := strings.ToLower(path.Ext(name))
	if extension == ".gz" {
		extension = strings.ToLower(path.Ext(name[:len(name)-len(extension)])) + extension
	}
	switch format := Format(extension); {
	case storage.HasTrailingSlash(name):
		return Parquet, nil
	case writers("")[format] != nil:
		return format, nil
	case name == "" || strings.HasPrefix(name, "/dev/"):
		return CSV, nil
	}
	return "", fmt.Errorf("cannot tell the format of %s; end its name with one of %v, or with / for a folder of Parquet files",
		storage.Redact(name), slices.Sorted(maps.Keys(writers(""))))
}
