package ds9

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/table/format/text"
	"github.com/skybeam-project/skybeam/internal/table/textvalue"
)

var (
	// centred shapes start with their centre. The first few also name the marks of points, as in "diamond point".
	centred = []string{"diamond", "cross", "x", "arrow", "boxcircle", "circle", "box", "ellipse", "point", "annulus", "text", "panda", "epanda", "bpanda", "compass"}
	// uncentred ones become rows with no position.
	uncentred = []string{"polygon", "line", "vector", "ruler", "projection", "segment"}
)

func isShape(name string) bool {
	return slices.Contains(centred, name) || slices.Contains(uncentred, name)
}

// nameOf returns the word that a command starts with, after any sign.
func nameOf(command string) string {
	command = strings.TrimLeft(command, "+- \t")
	if end := strings.IndexAny(command, "( \t"); end >= 0 {
		command = command[:end]
	}
	return strings.ToLower(command)
}

func textIn(properties string) string {
	_, value, found := strings.Cut(properties, "text=")
	if !found {
		_, value, _ = strings.Cut(properties, "{")
		value = "{" + value
		if strings.Contains(properties, "={") {
			return "" // it is a tag or a font
		}
	}
	if at := strings.IndexAny(value, `{"'`); at == 0 {
		value, _, _ = strings.Cut(value[1:], strings.Replace(value[:1], "{", "}", 1))
		return value
	}
	value, _, _ = strings.Cut(value, " ")
	return value
}

func (c *converter) appendRegion(dst []byte, shape, geometry, label string) ([]byte, error) {
	frame := systems[c.system]
	if c.frame = cmp.Or(c.frame, frame); frame == "" {
		return nil, fmt.Errorf("the region is in %.20s coordinates, which are not on the sky; save the regions in fk5 or icrs", c.system)
	} else if axesOf(frame) != axesOf(c.frame) {
		return nil, fmt.Errorf("the region is in %s, but the first is in %s; save them all in one system", frame, c.frame)
	}
	words := strings.FieldsFunc(geometry, func(r rune) bool { return r <= ' ' || r == '(' || r == ')' || r == ',' || r == '|' })
	if len(words) > 1 && strings.EqualFold(words[1], "point") {
		shape, words = "point", words[1:]
	}
	if len(words) < 3 || strings.Count(geometry, "(") > strings.Count(geometry, ")") {
		return nil, fmt.Errorf("%.40q is not a whole region", geometry)
	}
	var numbers [3][]byte // the centre and the radius
	if words = words[1:]; slices.Contains(centred, shape) {
		for axis, word := range words[:2] {
			angle, ok := parseAngle(word, axis == 0 && axesOf(frame)[0] == "ra")
			if !ok {
				return nil, fmt.Errorf("%.40q is not a coordinate on the sky", word)
			}
			numbers[axis] = strconv.AppendFloat(nil, angle.Degrees(), 'g', -1, 64)
		}
		words = words[2:]
	}
	if shape == "circle" && len(words) > 0 {
		if len(words) > 1 && isNumber(words[1]) {
			return nil, fmt.Errorf("%.40q has more than a centre and a radius; write a sexagesimal position with colons", geometry)
		} else if radius, ok := parseAngle(words[0], false); ok {
			numbers[2] = strconv.AppendFloat(nil, radius.Arcsec(), 'g', 15, 64)
		}
	}
	if geometry[0] == '-' {
		shape = "-" + shape
	}
	for _, value := range [][]byte{numbers[0], numbers[1], []byte(frame), []byte(shape), numbers[2], []byte(strings.Join(words, " ")), []byte(label)} {
		dst = text.AppendValue(dst, value)
	}
	return text.EndRow(dst), nil
}

func isNumber(word string) bool {
	_, ok := textvalue.ParseFloat([]byte(word))
	return ok
}

var units = map[byte]healpix.Angle{'d': healpix.Degree, 'r': healpix.Radian, '"': healpix.Arcsec, '\'': healpix.Arcmin}

func parseAngle(word string, inHours bool) (healpix.Angle, bool) {
	if number, ok := textvalue.ParseFloat([]byte(word)); ok {
		return healpix.Angle(number), true
	}
	if number, ok := textvalue.ParseFloat([]byte(word[:len(word)-1])); ok && units[word[len(word)-1]] != 0 {
		return healpix.Angle(number) * units[word[len(word)-1]], true
	}
	angle, ok := textvalue.ParseSexagesimal([]byte(word))
	if angle.Mark == 'h' || inHours && angle.Mark == 0 {
		return healpix.Angle(angle.Value) * healpix.Hour, ok && angle.Value <= 24
	}
	return healpix.Angle(angle.Value), ok
}
