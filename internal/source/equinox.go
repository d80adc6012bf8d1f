package source

import (
	"bytes"
	"slices"
	"strings"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/table/textvalue"
	"github.com/skybeam-project/skybeam/schema"
	"github.com/skybeam-project/skybeam/schema/option"
)

// Equinox is a column that gives the frame of each row's position.
type Equinox struct {
	Field int
	// Years says that a plain number is an equinox. In a column named frame it is not.
	Years bool
}

// equinoxColumns returns the columns whose names say that they may give a pair's frame.
func equinoxColumns(fields []schema.Field, c *candidate) (found []Equinox) {
	if c.frame != icrs || c.joined || saysICRS(&fields[c.columns[0]]) {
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
	return slices.DeleteFunc(equinoxColumns(p.fields, c), func(e Equinox) bool {
		if !strings.Contains(strings.ToLower(p.fields[e.Field].Name), "epoch") {
			return false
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

func (e Equinox) isOtherFrame(text []byte) bool {
	_, isNumber := textvalue.ParseFloat(text)
	return (e.Years || !isNumber) && table.FrameNamed(string(text)) != ""
}

// check returns an error for the first of some rows whose frame cannot be read.
func (e Equinox) check(from columnSource, rows []int32, catalogue int) error {
	column, f, err := from.Column(e.Field)
	if err != nil {
		return err
	}
	format := textvalue.FormatterFor(f)
	var passed []byte // nearly always the same as the next
	for _, row := range rows {
		if column.IsNull(int(row)) || bytes.Equal(column.Value(int(row)), passed) {
			continue
		}
		passed = column.Value(int(row))
		if text := format(nil, passed); e.isOtherFrame(text) {
			return valueError(e.Field, int(row), option.Errorf("is %.20s, and %w; convert the positions, or pass %s if they are J2000 after all",
				string(text), errOtherFrame, option.Frame.Of(catalogue).As("icrs")))
		}
	}
	return nil
}
