// Package votable reads and writes the IVOA's VOTable format, versions 1.0 to 1.5.
package votable

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/schema"
)

// element is a start tag's attributes.
type element map[string]string

// header is one TABLE, up to its rows.
type header struct {
	name   string
	fields []element // each with its "DESCRIPTION", and the "null" of its VALUES
	// serialization is the element that holds the rows, or "" if there are none.
	serialization string
	stream        element
}

// scanner reads the markup between the rows of tables.
type scanner struct {
	input   *bufio.Reader
	size    int     // read so far
	last    [2]byte // the latest of that
	marks   int     // tags and attributes in it
	tables  int
	systems []element
	status  statusWatch
	// latin says that the file declares ISO-8859-1 or its kin. pending is the rest of a character that is being
	// passed on as UTF-8, and added counts such bytes.
	latin   bool
	pending []byte
	added   int64
}

// latin has the characters of ISO-8859-1, and those that Windows adds.
var latin = charmap.Windows1252

// toUTF8 leaves alone what is UTF-8 already, whatever the file declares.
func (s *scanner) toUTF8(first byte) byte {
	rest, _ := s.input.Peek(utf8.UTFMax - 1)
	if _, size := utf8.DecodeRune(append([]byte{first}, rest...)); size > 1 {
		s.pending = slices.Clone(rest[:size-1])
		_, _ = s.input.Discard(size - 1) // they were peeked at
		return first
	}
	encoded := utf8.AppendRune(nil, latin.DecodeByte(first))
	s.pending, s.added = encoded[1:], s.added+int64(len(encoded)-1)
	return encoded[0]
}

// Read is there for xml.NewDecoder, which uses only ReadByte.
func (s *scanner) Read([]byte) (int, error) { return 0, errors.ErrUnsupported }

func (s *scanner) ReadByte() (c byte, err error) {
	if len(s.pending) > 0 {
		c, s.pending = s.pending[0], s.pending[1:]
		return c, nil
	}
	s.size++
	if s.size > maxHeaderSize {
		return 0, fmt.Errorf("its header is longer than %d MiB", maxHeaderSize>>20)
	}
	c, err = s.input.ReadByte()
	if c >= utf8.RuneSelf && s.latin {
		c = s.toUTF8(c)
	}
	if c == '<' || c == '=' {
		s.marks++
		if s.marks > maxMarks {
			return 0, fmt.Errorf("its header has more than %d tags and attributes", maxMarks)
		}
	}
	s.last = [2]byte{s.last[1], c}
	return c, err
}

// maxHeaderSize is below the limit of other headers, since XML is slow to parse.
const maxHeaderSize = 8 << 20

const maxMarks = 15 * table.MaxColumns

func (s *scanner) decoderOf(r io.Reader) *xml.Decoder {
	s.input, s.added = bufio.NewReader(r), 0
	decoder := xml.NewDecoder(s)
	// The scanner does the decoding, so that offsets hold.
	decoder.CharsetReader = func(charset string, input io.Reader) (io.Reader, error) {
		s.latin = slices.Contains([]string{"iso-8859-1", "iso_8859-1", "latin1", "latin-1", "windows-1252", "cp1252"}, strings.ToLower(charset))
		return input, nil
	}
	decoder.Strict, decoder.Entity = false, xml.HTMLEntity
	return decoder
}

// next reads up to the rows of the next table, and returns how far that was. It returns io.EOF if there is none.
func (s *scanner) next(r io.Reader) (h *header, used int64, err error) {
	decoder := s.decoderOf(r)
	var field element
	for describing := false; ; {
		token, err := decoder.RawToken()
		if syntax, ok := errors.AsType[*xml.SyntaxError](err); (ok && syntax.Msg == "unexpected EOF") || (errors.Is(err, io.EOF) && h != nil) {
			return nil, 0, table.ErrTruncated
		} else if err != nil {
			return nil, 0, err
		}
		s.status.see(token)
		switch t := token.(type) {
		case xml.CharData:
			if describing && len(field["DESCRIPTION"]) < 8<<10 {
				field["DESCRIPTION"] += string(t)
			}
		case xml.EndElement:
			describing = false
			if t.Name.Local == "FIELD" {
				field = nil
			} else if t.Name.Local == "RESOURCE" && s.tables > 0 {
				s.status = statusWatch{} // it was an earlier result's
			} else if t.Name.Local == "TABLE" && h != nil {
				return h, decoder.InputOffset() - s.added, nil
			}
		case xml.StartElement:
			switch name := t.Name.Local; {
			case name == "COOSYS" && len(s.systems) < 1000:
				s.systems = append(s.systems, elementOf(t))
			case name == "TABLE":
				h = &header{name: cmp.Or(elementOf(t)["name"], elementOf(t)["ID"])}
			case h == nil:
			case name == "FIELD":
				field = elementOf(t)
				h.fields = append(h.fields, field)
				if len(h.fields) > table.MaxColumns {
					return nil, 0, table.CheckColumns(len(h.fields))
				}
			case name == "DESCRIPTION":
				describing = field != nil
			case name == "VALUES" && field != nil:
				field["null"] = elementOf(t)["null"]
			case name == "BINARY" || name == "BINARY2" || name == "FITS":
				h.serialization = name
			case name == "STREAM":
				h.stream = elementOf(t)
				return h, decoder.InputOffset() - s.added, nil
			case name == tableData && string(s.last[:]) != "/>":
				h.serialization = name
				return h, decoder.InputOffset() - s.added, nil
			}
		}
	}
}

const tableData = "TABLEDATA"

func elementOf(start xml.StartElement) element {
	e := element{}
	for _, a := range start.Attr[:min(len(start.Attr), 32)] {
		e[a.Name.Local] = a.Value
	}
	return e
}

// describe gives f what a FIELD says of its meaning.
func (s *scanner) describe(f *schema.Field, e element) {
	f.Name, f.Unit, f.UCD = cmp.Or(e["name"], e["ID"]), e["unit"], e["ucd"]
	f.Description = strings.Join(strings.Fields(e["DESCRIPTION"]), " ")
	for _, system := range s.systems {
		frame := table.SystemOf(system["system"], system["equinox"])
		if e["ref"] != "" && e["ref"] == system["ID"] {
			f.Epoch, f.Frame = system["epoch"], frame
			return
		}
		// The only system of a file is that of its equatorial positions, even if they do not refer to it.
		if len(s.systems) == 1 && (system["system"] == "ICRS" || strings.HasPrefix(system["system"], "eq_")) {
			f.Frame = table.FrameFor(f.Name, frame)
			if strings.HasPrefix(f.UCD, "pos.eq.ra") {
				f.Epoch = system["epoch"]
			}
		}
	}
}

// ParseHeader returns the names and meanings of the fields in a VOTable, without their types.
func ParseHeader(text []byte) ([]schema.Field, error) {
	var s scanner
	h, _, err := s.next(bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	fields := make([]schema.Field, len(h.fields))
	for i, e := range h.fields {
		s.describe(&fields[i], e)
	}
	return fields, nil
}
