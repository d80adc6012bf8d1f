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

// Equinox is a column that gives the frame of each row's position, or that may.
type Equinox struct {
	Field int
	Sort  equinoxSort
	// Doubtful says that the column may hold something else. A value that looks like another frame then stops the job, and any other is passed over.
	Doubtful bool
}

// equinoxSort is what a column's name says that it holds.
type equinoxSort int

const (
	ofEquinoxes      equinoxSort = iota
	ofFrames                     // or of the names of images; a plain number is no equinox there
	ofEpochs                     // which are dates, except that observing lists give the equinox that name
	ofShortEquinoxes             // the name is as short as eq
	ofAnything                   // it has no name
	ofNotes
)

var equinoxNames = map[string]equinoxSort{
	"equinox": ofEquinoxes, "coord_equinox": ofEquinoxes, "epoch": ofEpochs, "ep": ofEpochs,
	"frame": ofFrames, "radesys": ofFrames, "radecsys": ofFrames, "coordsys": ofFrames, "coord_sys": ofFrames, "coord_system": ofFrames, "coord_frame": ofFrames,
	"eq": ofShortEquinoxes, "equ": ofShortEquinoxes, "eqx": ofShortEquinoxes, "eqn": ofShortEquinoxes, "eqnx": ofShortEquinoxes, "equin": ofShortEquinoxes,
	"note": ofNotes, "notes": ofNotes, "comment": ofNotes, "comments": ofNotes, "remark": ofNotes, "remarks": ofNotes,
}

// equinoxColumns returns the columns that may give a pair's frame, as far as the header shows.
func equinoxColumns(fields []schema.Field, c *candidate) (found []Equinox) {
	const nearby = 8 // columns
	if !c.frame.IsEquatorial() || c.joined || saysICRS(&fields[c.columns[0]]) || ownFrame(&fields[c.columns[0]]) != "" {
		return nil
	}
	for i := range fields {
		f := &fields[i]
		sort, ok := equinoxSortOf(f, c.qualifier)
		switch {
		case f.IsNested() || slices.Contains(c.columns[:], i):
		case ok && (sort != ofNotes || f.Type == schema.Text && i == len(fields)-1):
			found = append(found, Equinox{Field: i, Sort: sort})
		case isUnnamed(f) && i > c.columns[0]-nearby && i < c.columns[1]+nearby:
			found = append(found, Equinox{Field: i, Sort: ofAnything})
		}
	}
	return found
}

func equinoxSortOf(f *schema.Field, qualifier string) (equinoxSort, bool) {
	if f.UCD == "time.equinox" && !strings.Contains(strings.ToLower(f.Name), "epoch") {
		return ofEquinoxes, true
	} else if f.Name == EpochColumn || !containsAny(strings.ToLower(f.Name), "eq", "ep", "frame", "sys", "note", "comment", "remark") {
		return 0, false
	}
	// With the pair's qualifier, as equinox_2 has beside ra_2, a column is that pair's alone.
	before, after, _ := strings.Cut(qualifier, "*")
	word := strings.TrimSuffix(strings.TrimPrefix(spelt(f.Name), before), after)
	sort, ok := equinoxNames[strings.TrimSuffix(word, "_yr")]
	return sort, ok && (sort != ofFrames || f.Type == schema.Text || f.Type == schema.String)
}

// equinoxesOf is equinoxColumns, less those whose first rows show that they hold something else. If the user
// has said that a column gives the frames, the likeliest is trusted.
func (p *peek) equinoxesOf(c *candidate, trusted bool) (found []Equinox) {
	all := equinoxColumns(p.fields, c)
	slices.SortStableFunc(all, func(a, b Equinox) int { return cmp.Compare(a.Sort, b.Sort) })
	hasYears := false
	for _, e := range all {
		if e.Sort >= ofEpochs && hasYears {
			break
		}
		t := p.tally(e)
		sure, possible := e.weigh(t, e.Field > c.columns[1])
		if trusted && e.Sort == ofFrames {
			possible = t.values == 0
		} else if trusted && e.Sort == ofEpochs {
			possible = possible || found == nil
		}
		if !sure && !possible {
			continue
		}
		e.Doubtful = !sure && !trusted
		found, hasYears = append(found, e), hasYears || !e.Doubtful && e.Sort != ofFrames
	}
	return found
}

// frameTally counts a column's values that are not null.
type frameTally struct {
	values int
	// named give a frame. Of those, standard give a year that catalogues were made for, and lettered do so with more than a number.
	named, standard, lettered int
	// usual give 1950 or 2000, and modern give 2000.
	usual, modern int
	// suspect look like a frame that is not ICRS, even in a column of something else.
	suspect int
	// others is the different values that are not usual, up to manyDates.
	others map[string]bool
}

// manyDates is more equinoxes than a table has.
const manyDates = 10

func (p *peek) tally(e Equinox) frameTally {
	t := frameTally{others: map[string]bool{}}
	column, err := p.whole(e.Field)
	if err != nil {
		return t
	}
	count := func(n *int, is bool) {
		if is {
			*n++
		}
	}
	var last string
	var v frameValue
	for row, text := range textsOf(column, &p.fields[e.Field]) {
		if row == 0 || string(text) != last {
			last, v = string(text), e.read(string(text))
		}
		if v.isNull() {
			continue
		}
		usual := !v.unknown && (v.year == 1950 || v.year == 2000)
		count(&t.values, true)
		count(&t.named, !v.unknown && (v.year != 0 || e.Sort < ofAnything) || v.unconvertible && e.Sort < ofAnything)
		standard := !v.unknown && (v.year == 2000 || v.isOld()) // J1903 is more often a pulsar
		count(&t.standard, standard)
		count(&t.lettered, standard && !v.bare)
		count(&t.usual, usual)
		count(&t.modern, usual && v.year == 2000)
		count(&t.suspect, e.suspects(v))
		if !usual && len(t.others) < manyDates {
			t.others[last] = true
		}
	}
	return t
}

// weigh reports whether a column surely gives frames, and else whether it may. An unnamed number counts only if it follows the position.
func (e Equinox) weigh(t frameTally, follows bool) (sure, possible bool) {
	isMost := func(n int) bool { return 2*n > t.values }
	isOld := t.suspect > 0 && len(t.others) < manyDates
	switch e.Sort {
	case ofFrames:
		return t.named > 0, true
	case ofEpochs:
		return isOld && t.usual == t.values, isOld || isMost(t.modern)
	case ofShortEquinoxes:
		return t.standard > 0 && isMost(t.named), isOld
	case ofAnything:
		return t.values > 0 && t.lettered == t.values || follows && isOld && t.usual == t.values,
			isOld && (t.lettered > 0 || follows && 2*t.named >= t.values) || follows && isMost(t.modern)
	case ofNotes:
		return isOld && t.lettered == t.values, t.suspect > 0
	}
	return true, true
}

// unclearFrame is that of a row whose columns name a frame that cannot be converted, or may name one.
const unclearFrame frames.Frame = "an unclear frame"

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
		var frame frames.Frame
		var system, equinox string
		for i, column := range columns {
			if column.IsNull(row) {
				continue
			}
			switch e, v := equinoxes[i], equinoxes[i].read(string(formats[i](nil, column.Value(row)))); {
			case e.refuses(v):
				frame = unclearFrame
			case !e.Doubtful:
				system, equinox = cmp.Or(system, v.system), cmp.Or(equinox, v.equinox)
			}
		}
		if frame == "" && system+equinox != "" {
			frame = frames.Named(table.SystemOf(system, equinox))
		}
		dst = append(dst, frame)
	}
	return dst, nil
}

func isConverted(f frames.Frame) bool { return f != "" && f != frames.ICRS }

// hasOtherFrames reports whether some columns give any row of the batch a frame that is not ICRS.
func (p *peek) hasOtherFrames(equinoxes []Equinox) bool {
	found, _ := rowFrames(nil, wholeBatch{p}, equinoxes)
	return slices.ContainsFunc(found, isConverted)
}

func isSure(e Equinox) bool { return !e.Doubtful }
