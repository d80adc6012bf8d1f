package source

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/skybeam-project/skybeam/internal/source/frames"
	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/table/textvalue"
	"github.com/skybeam-project/skybeam/schema"
)

// Equinox is a column that gives the frame of each row's position.
type Equinox struct {
	Field int
	// Years says that a plain number is an equinox. In a column named frame it is not.
	Years bool
}

// equinoxColumns returns the columns whose names say that they may give a pair's frame.
func equinoxColumns(fields []schema.Field, c *candidate) (found []Equinox) {
	if !c.frame.IsEquatorial() || c.joined || saysICRS(&fields[c.columns[0]]) || ownFrame(&fields[c.columns[0]]) != "" {
		return nil
	}
	for i := range fields {
		f := &fields[i]
		lower := strings.ToLower(f.Name)
		if f.IsNested() || !containsAny(lower, "equinox", "epoch", "frame", "sys") && f.UCD != "time.equinox" {
			continue
		}
		// With the pair's qualifier, as equinox_2 has beside ra_2, a column is that pair's alone.
		before, after, _ := strings.Cut(c.qualifier, "*")
		switch word := strings.TrimSuffix(strings.TrimPrefix(spelt(f.Name), before), after); {
		case word == "equinox" || word == "epoch" || f.UCD == "time.equinox":
			found = append(found, Equinox{i, true})
		case slices.Contains([]string{"frame", "radesys", "radecsys", "coordsys", "coord_sys"}, word) && (f.Type == schema.Text || f.Type == schema.String):
			found = append(found, Equinox{i, false})
		}
	}
	return found
}

// equinoxesOf is equinoxColumns, less any column named epoch that holds dates. Observing lists give the equinox that name.
func (p *peek) equinoxesOf(c *candidate) []Equinox {
	all := equinoxColumns(p.fields, c)
	isEpoch := func(e Equinox) bool { return isNamedEpoch(&p.fields[e.Field]) }
	hasBetter := slices.ContainsFunc(all, func(e Equinox) bool { return e.Years && !isEpoch(e) })
	return slices.DeleteFunc(all, func(e Equinox) bool {
		if !isEpoch(e) || hasBetter {
			return isEpoch(e)
		}
		old := false
		for _, text := range p.texts(e.Field) {
			year, _ := textvalue.ParseFloat(bytes.TrimLeft(text, "BJ"))
			if year != 1950 && year != 2000 && !textvalue.IsNull(text) {
				return true
			}
			old = old || year == 1950
		}
		return !old
	})
}

func isNamedEpoch(f *schema.Field) bool { return strings.Contains(strings.ToLower(f.Name), "epoch") }

// rowFrames appends the frame that some columns give each row, which is "" where they give none.
func rowFrames(dst []frames.Frame, from columnSource, equinoxes []Equinox) ([]frames.Frame, error) {
	columns, formats := make([]*schema.Column, len(equinoxes)), make([]textvalue.Formatter, len(equinoxes))
	for i, e := range equinoxes {
		column, f, err := from.Column(e.Field)
		if err != nil {
			return nil, err
		}
		columns[i], formats[i] = column, textvalue.FormatterFor(f)
	}
	for row := 0; len(columns) > 0 && row < columns[0].Len(); row++ {
		differs := func(c *schema.Column) bool {
			return c.IsNull(row) != c.IsNull(row-1) || !bytes.Equal(c.Value(row), c.Value(row-1))
		}
		if row > 0 && !slices.ContainsFunc(columns, differs) {
			dst = append(dst, dst[len(dst)-1])
			continue
		}
		var system, equinox string
		for i, column := range columns {
			if column.IsNull(row) {
				continue
			}
			ownSystem, ownEquinox := equinoxes[i].read(string(formats[i](nil, column.Value(row))))
			system, equinox = cmp.Or(system, ownSystem), cmp.Or(equinox, ownEquinox)
		}
		var frame frames.Frame
		if system+equinox != "" {
			frame = frames.Named(table.SystemOf(system, equinox))
		}
		dst = append(dst, frame)
	}
	return dst, nil
}

// read returns what a value names: a system such as FK4, or an equinox, or neither.
func (e Equinox) read(text string) (system, equinox string) {
	text = strings.TrimSpace(text)
	_, isNumber := textvalue.ParseFloat([]byte(text))
	year, hasYear := textvalue.ParseFloat([]byte(strings.TrimLeft(text, "BJbj")))
	switch {
	case hasYear && year >= 1800 && year <= 2100 && (e.Years || !isNumber):
		return "", strings.Replace(text, ",", ".", 1)
	case !hasYear && text != "" && frames.Named(text).IsKnown():
		return text, ""
	}
	return "", ""
}

func isConverted(f frames.Frame) bool { return f != "" && f != frames.ICRS }

// hasOtherFrames reports whether some columns give any row of the batch a frame that is not ICRS.
func (p *peek) hasOtherFrames(equinoxes []Equinox) bool {
	found, _ := rowFrames(nil, wholeBatch{p}, equinoxes)
	return slices.ContainsFunc(found, isConverted)
}
