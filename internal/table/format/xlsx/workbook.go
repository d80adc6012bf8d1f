// Package xlsx reads and writes the workbooks of Excel and other spreadsheets (ECMA-376, part 1).
package xlsx

import (
	"archive/zip"
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/klauspost/compress/flate"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/table/format/text"
	"github.com/skybeam-project/skybeam/schema"
)

// Magic starts every zip archive.
const Magic = "PK\x03\x04"

const (
	mostSheets = 200
	// A workbook may unpack to mostExpansion times its size, and spareBytes more. Real ones stay below 30.
	mostExpansion = 200
	spareBytes    = 16 << 20
	// maxStringsSize bounds the part with the texts of all the cells, which must be held in memory.
	maxStringsSize = 128 << 20
)

type workbook struct {
	sheets   []sheet
	strings  stringTable
	styles   []style
	from1904 bool
	// limit is the most text that a sheet may come to.
	limit int64
}

type sheet struct {
	name string
	part *zip.File
}

// Open implements table.Opener. Sheets are counted from 0.
func Open(src *table.Source, wanted func([]schema.Field) bool) (table.Table, error) {
	w, err := readWorkbook(src)
	if err != nil {
		return nil, err
	}
	var first table.Table
	var cause error
	var names []string
	for i, s := range w.sheets {
		names = append(names, fmt.Sprint("#", i, " ", s.name))
		if !src.Chosen(i, s.name) {
			continue
		}
		t, err := w.open(src, i, wanted)
		if err != nil {
			cause = cmp.Or(cause, fmt.Errorf("sheet %.40s: %w", s.name, err))
		}
		if t == nil || err != nil {
			continue
		}
		src.Note(i, s.name, t.Info().Fields)
		if cause == nil && wanted(t.Info().Fields) { // a sheet that cannot be read may be the one that was meant
			return t, nil
		}
		first = cmp.Or(first, t)
	}
	switch {
	case cause != nil:
		return nil, cause
	case first == nil && src.Choice != "":
		return nil, src.NoSuchTable(names)
	case first == nil:
		return nil, errors.New("it is a workbook with no values in it")
	}
	return first, nil
}

// open returns nil for an empty sheet.
func (w *workbook) open(src *table.Source, number int, wanted func([]schema.Field) bool) (table.Table, error) {
	width, err := w.widthOf(number)
	if err != nil || width == 0 {
		return nil, err
	}
	memory := 8*maxTextSize + 2*int64(w.strings.size())
	rows := src.Converted("row", func() (table.Converter, error) { return w.convert(number, width) })
	return text.Converted{Source: rows, Format: "Excel workbook", Number: fmt.Sprint("#", number), Memory: memory}.OpenSheet(wanted)
}

// rationed lets only so much of a file be read, which bounds the memory for its list of parts.
type rationed struct {
	io.ReaderAt
	left *int64 // nil for no limit
}

func (r *rationed) ReadAt(p []byte, offset int64) (int, error) {
	if r.left != nil {
		if *r.left -= int64(len(p)); *r.left < 0 {
			return 0, errors.New("it has too many parts")
		}
	}
	return r.ReaderAt.ReadAt(p, offset)
}

// partsOf returns the parts of an archive by their names in lower case.
func partsOf(src *table.Source, limit int64) (map[string]*zip.File, error) {
	if src.Packed() {
		return nil, errors.New("it is a zip archive or a workbook inside a compressed file; unpack it first")
	}
	file := &rationed{src, new(int64(2 << 20))}
	archive, err := zip.NewReader(file, src.Size)
	if errors.Is(err, zip.ErrFormat) {
		return nil, fmt.Errorf("it is a zip archive or a workbook, and %w", table.ErrTruncated)
	} else if err != nil {
		return nil, damaged(err)
	}
	file.left = nil
	archive.RegisterDecompressor(zip.Deflate, flate.NewReader)
	parts := map[string]*zip.File{}
	for _, part := range archive.File { // the archive's reader holds each part to the size that it declares
		if part.UncompressedSize64 > uint64(limit) {
			return nil, errExpansion
		}
		parts[strings.ToLower(part.Name)], limit = part, limit-int64(part.UncompressedSize64)
	}
	return parts, nil
}

var errExpansion = fmt.Errorf("it unpacks to more than %d times its size, which is the limit; save the table as CSV", mostExpansion)

func readWorkbook(src *table.Source) (*workbook, error) {
	w := &workbook{limit: mostExpansion*src.Size + spareBytes}
	parts, err := partsOf(src, w.limit)
	switch {
	case err != nil:
		return nil, err
	case parts["mimetype"] != nil || parts["xl/workbook.bin"] != nil:
		return nil, errors.New("it is an OpenDocument file or a binary workbook, which Skybeam does not read; save it as .xlsx or CSV")
	case parts["xl/workbook.xml"] == nil:
		return nil, errors.New("it is a zip archive, which Skybeam does not read; unpack it")
	}
	sheets := map[string]*zip.File{}
	var styles *zip.File
	err = each(parts["xl/_rels/workbook.xml.rels"], func(s *scanner) error {
		if !s.opens("Relationship") {
			return nil
		}
		target := strings.ToLower(s.attribute("Target"))
		if !strings.HasPrefix(target, "/") {
			target = path.Join("/xl", target)
		}
		switch part := parts[target[1:]]; path.Base(s.attribute("Type")) {
		case "worksheet":
			if id := s.attribute("Id"); len(sheets) < 10*mostSheets && len(id) < 100 {
				sheets[id] = part
				delete(parts, target[1:]) // so that no part is unpacked as many sheets
			}
		case "sharedStrings":
			w.strings.part = part
		case "styles":
			styles = part
		}
		return nil
	})
	if err != nil {
		return nil, err
	} else if w.strings.size() > maxStringsSize {
		return nil, fmt.Errorf("its texts take more than %d MiB, which is the limit; save the table as CSV", maxStringsSize>>20)
	}
	err = each(parts["xl/workbook.xml"], func(s *scanner) error {
		if s.opens("workbookPr") {
			w.from1904 = w.from1904 || s.attribute("date1904") == "1" || s.attribute("date1904") == "true"
		} else if id := s.attribute("id"); s.opens("sheet") && sheets[id] != nil && len(w.sheets) < mostSheets {
			w.sheets = append(w.sheets, sheet{fmt.Sprintf("%.100s", s.attribute("name")), sheets[id]})
			delete(sheets, id)
		}
		return nil
	})
	if err == nil {
		w.styles, err = readStyles(styles)
	}
	return w, err
}
