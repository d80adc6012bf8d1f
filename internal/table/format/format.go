// Package format lists the table formats. Each is a package below this one.
package format

import (
	"bytes"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/table/format/arrow"
	"github.com/skybeam-project/skybeam/internal/table/format/ds9"
	"github.com/skybeam-project/skybeam/internal/table/format/fits"
	"github.com/skybeam-project/skybeam/internal/table/format/json"
	"github.com/skybeam-project/skybeam/internal/table/format/parquet"
	"github.com/skybeam-project/skybeam/internal/table/format/text"
	"github.com/skybeam-project/skybeam/internal/table/format/votable"
	"github.com/skybeam-project/skybeam/internal/table/format/xlsx"
)

// format is one kind of file.
type format struct {
	// recognizes is given a file's first bytes.
	recognizes func(head []byte) bool
	open       table.Opener
	writers    map[Extension]table.Writer
}

// formats is the list, in the order in which they are tried on a file. Those that have metadata record the provenance there.
func formats(provenance string) []format {
	p, f, v := parquet.Writer{Provenance: provenance}, fits.Writer{Provenance: provenance}, votable.Writer{Provenance: provenance}
	return slices.Concat([]format{
		{startsWith(parquet.Magic), parquet.Open, map[Extension]table.Writer{Parquet: p, ".parq": p, ".pq": p}},
		{startsWith(fits.Magic), fits.Open, map[Extension]table.Writer{".fits": f, ".fit": f}},
		{votable.Recognize, votable.Open, map[Extension]table.Writer{".vot": v, ".votable": v, ".xml": v}},
		{startsWith(xlsx.Magic), xlsx.Open, map[Extension]table.Writer{".xlsx": xlsx.Writer{}}},
		{arrow.Recognize, arrow.Open, nil},
		{json.Recognize, json.Open, nil},
		{ds9.Recognize, ds9.Open, nil},
	}, foreign, []format{
		{startsWith(""), text.Open, map[Extension]table.Writer{
			CSV: text.CSV{}, ".tsv": text.CSV{Tabs: true}, ".ecsv": text.ECSV{Provenance: provenance},
			".csv.gz": gzipped{text.CSV{}}, ".tsv.gz": gzipped{text.CSV{Tabs: true}},
		}},
	})
}

func startsWith(magics ...string) func([]byte) bool {
	return func(head []byte) bool {
		return slices.ContainsFunc(magics, func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) })
	}
}

var readable = formats("")

// OpenerFor knows a format by a file's first bytes, since the names of downloaded files often mislead.
func OpenerFor(head []byte) table.Opener {
	return readable[slices.IndexFunc(readable, func(f format) bool { return f.recognizes(head) })].open
}

// Extension names a format to write.
type Extension string

// The formats of standard output and of a folder, which have no name to tell it by.
const (
	CSV     Extension = ".csv"
	Parquet Extension = ".parquet"
)

func writers(provenance string) map[Extension]table.Writer {
	all := map[Extension]table.Writer{}
	for _, f := range formats(provenance) {
		maps.Copy(all, f.writers)
	}
	return all
}

// Writer returns the format's writer. The provenance is JSON that says what made the table.
func (e Extension) Writer(provenance string) table.Writer { return writers(provenance)[e] }

// ForOutput returns the format that an output's name asks for. The empty name is standard output.
func ForOutput(name string) (Extension, error) {
	extension := strings.ToLower(path.Ext(name))
	if extension == ".gz" {
		extension = strings.ToLower(path.Ext(name[:len(name)-len(extension)])) + extension
	}
	switch e := Extension(extension); {
	case storage.HasTrailingSlash(name):
		return Parquet, nil
	case e.Writer("") != nil:
		return e, nil
	case name == "" || strings.HasPrefix(name, "/dev/"):
		return CSV, nil
	}
	return "", fmt.Errorf("cannot tell the format of %s; end its name with one of %v, or with / for a folder of Parquet files",
		storage.Redact(name), slices.Sorted(maps.Keys(writers(""))))
}
