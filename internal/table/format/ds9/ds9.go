// Package ds9 reads a SAOImage DS9 region file as a table with a row for each region.
package ds9

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/table/format/text"
	"github.com/skybeam-project/skybeam/schema"
)

// systems has the frame of each of DS9's systems. It is empty for those of pixels.
var systems = map[string]string{
	"fk5": "fk5", "j2000": "fk5", "icrs": "icrs", "fk4": "fk4", "b1950": "fk4", "galactic": "galactic", "ecliptic": "ecliptic",
	"image": "", "physical": "", "linear": "", "amplifier": "", "detector": "", "wcs": "",
}

// axesOf names the columns of a frame's positions.
func axesOf(frame string) [2]string {
	switch frame {
	case "galactic":
		return [2]string{"glon", "glat"}
	case "ecliptic":
		return [2]string{"elon", "elat"}
	}
	return [2]string{"ra", "dec"}
}

// Recognize reports whether a file's first bytes are those of a region file. The name of a system alone may be a title.
func Recognize(head []byte) bool {
	named := false
	for line := range strings.FieldsFuncSeq(strings.ToLower(strings.TrimPrefix(string(head), "\ufeff")), func(c rune) bool { return c == '\n' || c == '\r' || c == ';' }) {
		line = strings.TrimSpace(line)
		_, isSystem := systems[line]
		switch name := nameOf(line); {
		case strings.HasPrefix(line, "# region file format") || name == "global" && strings.Contains(line, "="):
			return true
		case isSystem:
			named = true
		case line != "" && line[0] != '#':
			_, rest, _ := strings.Cut(line, name)
			numbers := strings.TrimLeft(strings.Replace(rest, "point", "", 1), " \t(+-")
			return isShape(name) && (named || strings.HasPrefix(rest, "(")) && numbers != "" && numbers[0]-'0' < 10
		}
	}
	return named
}

// Open implements table.Opener.
func Open(src *table.Source, _ func([]schema.Field) bool) (table.Table, error) {
	if !src.Chosen(0, "") {
		return nil, src.NoSuchTable([]string{"#0"})
	}
	first, err := start(src)
	if err != nil {
		return nil, err
	}
	defer first.Close()
	if _, err := first.Next(nil); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	axes := axesOf(first.frame)
	rows := src.Converted("region", func() (table.Converter, error) { return start(src) })
	return text.Converted{Source: rows, Format: "DS9 regions", Memory: 8 * maxLine}.Open([]schema.Field{
		{Name: axes[0], Type: schema.Float64, Nullable: true, Unit: "deg"},
		{Name: axes[1], Type: schema.Float64, Nullable: true, Unit: "deg"},
		{Name: "frame", Type: schema.String, Nullable: true},
		{Name: "shape", Type: schema.String, Nullable: true},
		{Name: "radius", Type: schema.Float64, Nullable: true, Unit: "arcsec", Description: "Radius of a circle"},
		{Name: "size", Type: schema.String, Nullable: true, Description: "What follows the centre, as it is written"},
		{Name: "text", Type: schema.String, Nullable: true},
	})
}

const maxLine = 1 << 20

type converter struct {
	*table.Stream
	lines *bufio.Scanner
	line  int
	// system is the latest that was named, and frame is that of the first region.
	system, frame string
}

func start(src *table.Source) (*converter, error) {
	stream, err := src.Stream(0)
	if err != nil {
		return nil, err
	}
	c := &converter{Stream: stream, lines: bufio.NewScanner(stream), system: "physical"}
	c.lines.Buffer(nil, maxLine)
	c.lines.Split(func(data []byte, final bool) (int, []byte, error) {
		if cr := bytes.IndexByte(data[:min(len(data), 1<<10)], '\r'); cr >= 0 && cr+1 < len(data) && bytes.IndexByte(data[:cr+2], '\n') < 0 {
			return cr + 1, data[:cr], nil
		}
		return bufio.ScanLines(data, final)
	})
	return c, nil
}

// Next implements table.Converter.
func (c *converter) Next(dst []byte) (_ []byte, err error) {
	for before := len(dst); len(dst) == before; {
		if !c.lines.Scan() {
			if errors.Is(c.lines.Err(), bufio.ErrTooLong) {
				return nil, fmt.Errorf("line %d is longer than %d MiB", c.line+1, maxLine>>20)
			} else if c.lines.Err() != nil {
				return nil, c.lines.Err()
			}
			return nil, io.EOF
		}
		c.line++
		if dst, err = c.convert(dst, strings.TrimPrefix(c.lines.Text(), "\ufeff")); err != nil {
			return nil, fmt.Errorf("line %d: %w", c.line, err)
		}
	}
	return dst, nil
}

// convert appends the regions of a line.
func (c *converter) convert(dst []byte, line string) (_ []byte, err error) {
	for line = strings.TrimSpace(line); line != "" && line[0] != '#' && err == nil; line = strings.TrimSpace(line) {
		var command string
		command, line = cutCommand(line)
		geometry, properties, _ := strings.Cut(command, "#")
		name := nameOf(geometry)
		_, isSystem := systems[name]
		switch {
		case isSystem || strings.HasPrefix(name, "wcs"):
			c.system = name
		case isShape(name):
			dst, err = c.appendRegion(dst, name, strings.TrimSpace(geometry), textIn(properties+" "+geometry))
		case !slices.Contains([]string{"global", "tile", "composite"}, name) && strings.TrimSpace(geometry) != "":
			err = fmt.Errorf("%.40q is not a region or a coordinate system", command)
		}
	}
	return dst, err
}

// cutCommand cuts a line at its first semicolon that is not within a text.
func cutCommand(line string) (command, rest string) {
	closer := byte(0)
	for i := range len(line) {
		switch c := line[i]; {
		case closer != 0:
			if c == closer {
				closer = 0
			}
		case c == '{':
			closer = '}'
		case (c == '"' || c == '\'') && i > 0 && line[i-1] == '=':
			closer = c
		case c == ';':
			return line[:i], line[i+1:]
		}
	}
	return line, ""
}
