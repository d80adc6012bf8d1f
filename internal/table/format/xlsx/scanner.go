package xlsx

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"html"
	"io"
	"regexp"
	"slices"
	"strconv"
	"sync"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/table/format/markup"
)

// scanner steps through the tags of one part of a workbook.
type scanner struct {
	io.ReadCloser
	part *zip.File
	// tag is the latest, and text is what came before it. Both last until the next.
	tag  markup.Tag
	text []byte

	data  []byte
	read  int64
	ended bool
}

// maxTextSize is far above the 32,767 characters of a cell.
const maxTextSize = 1 << 20

func scan(part *zip.File) (*scanner, error) {
	r, err := part.Open()
	if err != nil {
		return nil, damaged(err)
	}
	return &scanner{ReadCloser: r, part: part}, nil
}

func damaged(err error) error { return fmt.Errorf("cannot read it as a workbook: %w", err) }

// next returns io.EOF after the last tag, once the part's checksum has been found right.
func (s *scanner) next() error {
	const chunkSize = 64 << 10
	for at := s.tag.End; ; at = 0 {
		tag, err := markup.NextTag(s.data, at)
		switch {
		case err == nil:
			s.tag, s.text = tag, s.data[at:tag.Start]
			return nil
		case s.ended:
			return io.EOF
		case len(s.data)-at > maxTextSize:
			return damaged(errors.New("it has a tag or a text of more than 1 MiB"))
		}
		kept := copy(s.data, s.data[at:])
		s.data, s.tag = slices.Grow(s.data[:kept], chunkSize), markup.Tag{}
		n, err := s.Read(s.data[kept : kept+chunkSize])
		s.data, s.read, s.ended = s.data[:kept+n], s.read+int64(n), err == io.EOF //nolint:errorlint // a wrapped one is a lost connection
		if errors.Is(err, io.ErrUnexpectedEOF) {
			return table.ErrTruncated
		} else if err != nil && !s.ended {
			return damaged(err)
		}
	}
}

// each visits all the tags of a part, which may be absent.
func each(part *zip.File, visit func(*scanner) error) error {
	if part == nil {
		return nil
	}
	s, err := scan(part)
	if err != nil {
		return err
	}
	defer s.Close()
	for err = s.next(); err == nil; err = s.next() {
		if err := visit(s); err != nil {
			return err
		}
	}
	if err == io.EOF { //nolint:errorlint // a wrapped one is a lost connection
		return nil
	}
	return err
}

func (s *scanner) opens(name string) bool { return !s.tag.Closing && string(s.tag.Name) == name }

// attributes visits those of the tag, without their namespaces.
func (s *scanner) attributes(visit func(name, value []byte)) {
	rest := s.data[s.tag.Start:s.tag.End]
	for i, start := 0, 0; i < len(rest)-2; i++ {
		switch c := rest[i]; {
		case c <= ' ' || c == ':':
			start = i + 1
		case c == '=':
			end := bytes.IndexByte(rest[i+2:], rest[i+1])
			if end < 0 {
				return
			}
			visit(rest[start:i], rest[i+2:i+2+end])
			i += 2 + end
			start = i + 1
		}
	}
}

func (s *scanner) attribute(wanted string) (found string) {
	s.attributes(func(name, value []byte) {
		if string(name) == wanted {
			found = html.UnescapeString(string(value))
		}
	})
	return found
}

// escaped matches a character as a workbook writes it where XML cannot.
var escaped = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`_x[0-9a-fA-F]{4}_`) })

// appendString reads the runs of text up to the end of an element, without the phonetic ones.
func (s *scanner) appendString(dst []byte, element string) ([]byte, error) {
	start := len(dst)
	for phonetic, inText := false, s.opens("v") && !s.tag.Empty; !s.tag.Empty && !s.tag.Closing || string(s.tag.Name) != element; {
		if err := s.next(); err != nil {
			return nil, err
		}
		if inText && bytes.IndexByte(s.text, '&') >= 0 {
			dst = append(dst, html.UnescapeString(string(s.text))...)
		} else if inText {
			dst = append(dst, s.text...)
		}
		if literal, ok := bytes.CutPrefix(s.data[s.tag.Start:s.tag.End], []byte("<![CDATA[")); ok && inText {
			dst = append(dst, bytes.TrimSuffix(literal, []byte("]]>"))...)
		}
		switch open := !s.tag.Closing && !s.tag.Empty; string(s.tag.Name) {
		case "rPh":
			phonetic = open
		case "t", "v":
			inText = open && !phonetic
		}
		if len(dst)-start > maxTextSize {
			return nil, damaged(errors.New("it has a cell of more than 1 MiB"))
		}
	}
	if bytes.Contains(dst[start:], []byte("_x")) {
		dst = append(dst[:start], escaped().ReplaceAllFunc(dst[start:], func(code []byte) []byte {
			c, _ := strconv.ParseUint(string(code[2:6]), 16, 16)
			return []byte(string(rune(c)))
		})...)
	}
	return dst, nil
}
