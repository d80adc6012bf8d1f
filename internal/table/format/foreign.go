package format

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/schema"
)

const withAstropy = "read it with astropy's Table.read, and write it as FITS or ECSV"

// foreign are the formats that are known only so that their refusal can say what to do.
var foreign = []format{
	refused(startsWith("\x89HDF"), "an HDF5 file", withAstropy),
	refused(startsWith("#ASDF"), "an ASDF file", "open it with Python's asdf, and write the table as FITS or ECSV"),
	refused(startsWith("\xd0\xcf\x11\xe0"), "an old .xls workbook, or one with a password", "save it as .xlsx or CSV, with no password"),
	refused(startsWith("SQLite format 3"), "an SQLite database", "export the table as CSV"),
	refused(startsWith("\x93NUMPY"), "a NumPy array", "load it into an astropy Table, and write that as FITS or ECSV"),
	refused(startsWith("\x80\x02", "\x80\x03", "\x80\x04", "\x80\x05"), "a Python pickle", "load it in Python, and write the table as Parquet"),
	refused(startsWith("FEA1"), "a Feather file of version 1", "read it with pandas, and write it again"),
	refused(startsWith("Obj\x01"), "an Avro file", "convert it to Parquet"),
	refused(startsWith("ORC\x0a", "ORC\x11"), "an ORC file", "convert it to Parquet"),
	refused(startsWith("%PDF-"), "a PDF document", "get the machine-readable table from the journal or from VizieR"),
	refused(startsWith("\x89PNG", "\xff\xd8\xff"), "a picture", "give it a catalogue of the sources"),
	refused(isArchive, "an archive of files", "unpack it"),
	refused(startsWith("#CRTF"), "a CASA region file", "save the regions in DS9's format"),
	refused(startsWith("::script::", "::data::", "::console::", "::error::"), "the output of a SIMBAD script",
		"delete the lines down to the one that starts with ::data::, or start the script with: output console=off script=off"),
	refused(isSkyModel, "a LOFAR sky model", "load it with LSMTool, and write its table as FITS"),
	refused(isDAOPHOT, "a table of IRAF's DAOPHOT or APPHOT", withAstropy),
	refused(isLaTeX, "a LaTeX table", withAstropy),
}

func refused(recognizes func(head []byte) bool, what, advice string) format {
	return format{recognizes: recognizes, open: func(*table.Source, func([]schema.Field) bool) (table.Table, error) {
		return nil, fmt.Errorf("it is %s, which Skybeam does not read; %s", what, advice)
	}}
}

func isArchive(head []byte) bool {
	const tarMark = 257
	return startsWith("7z\xbc\xaf", "Rar!\x1a")(head) || len(head) > tarMark && startsWith("ustar\x00", "ustar  \x00")(head[tarMark:])
}

func anyLine(head []byte, test func(line []byte) bool) bool {
	return slices.ContainsFunc(bytes.Split(head, []byte("\n")), func(line []byte) bool { return test(bytes.TrimSpace(line)) })
}

// isSkyModel knows "Format = Name, Type, Ra, Dec" and "# (Name, Type, Ra, Dec) = format".
func isSkyModel(head []byte) bool {
	return bytes.IndexByte(head, '=') >= 0 && anyLine(bytes.ToLower(bytes.ReplaceAll(head, []byte(" "), nil)), func(line []byte) bool {
		return (bytes.HasPrefix(line, []byte("format=")) || bytes.HasSuffix(line, []byte(")=format"))) && bytes.Contains(line, []byte("ra,dec"))
	})
}

func isLaTeX(head []byte) bool {
	return bytes.IndexByte(head, '\\') >= 0 && anyLine(head, func(line []byte) bool {
		return startsWith(`\begin{`, `\documentclass`, `\startdata`)(line) || bytes.HasSuffix(line, []byte(`\\`)) && line[0] != '#' && bytes.Count(line, []byte("&")) > 1
	})
}

// isDAOPHOT knows a keyword such as "#K IRAF = NOAO/IRAFV2.16 version %-23s", and the formats of the columns under their units.
func isDAOPHOT(head []byte) bool {
	first, _, _ := bytes.Cut(head, []byte("\n"))
	return startsWith("#K ")(first) && bytes.Contains(first, []byte("=")) && bytes.Contains(first, []byte(" %")) ||
		startsWith("#N ")(first) && bytes.Contains(head, []byte("\n#U ")) && bytes.Contains(head, []byte("\n#F %"))
}
