package source

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/source/frames"
	"github.com/skybeam-project/skybeam/internal/source/hats"
	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/schema"
	"github.com/skybeam-project/skybeam/schema/option"
)

// converter takes a batch's positions to ICRS.
type converter struct {
	position *Position
	rows     []frames.Frame // empty if all have the position's
	known    map[frames.Frame]*frames.Conversion
}

func (c *converter) from(frame frames.Frame) *frames.Conversion {
	const most = 1000 // a list in the equinox of each night may have any number
	conversion, ok := c.known[frame]
	if !ok {
		if c.known == nil || len(c.known) > most {
			c.known = map[frames.Frame]*frames.Conversion{}
		}
		conversion = frames.From(frame, c.position.observed())
		c.known[frame] = conversion
	}
	return conversion
}

func (c *converter) frameOf(row int) frames.Frame {
	if len(c.rows) == 0 {
		return c.position.Frame
	}
	return cmp.Or(c.rows[row], c.position.Frame)
}

// toICRS converts the points in place.
func (c *converter) toICRS(from columnSource, points healpix.Points) (err error) {
	p := c.position
	if p.Frame == frames.ICRS && len(p.Equinoxes) == 0 {
		return nil
	}
	if c.rows, err = rowFrames(c.rows[:0], from, p.Equinoxes); err != nil {
		return err
	}
	last, conversion := frames.ICRS, (*frames.Conversion)(nil)
	for row := range points.Len() {
		frame := c.frameOf(row)
		if points.At(row).IsNaN() || frame == frames.ICRS {
			continue
		}
		if err := p.checkRowFrame(from, frame, row); err != nil {
			return err
		}
		if frame != last {
			last, conversion = frame, c.from(frame)
		}
		point := conversion.Point(points.At(row))
		points.RA[row], points.Dec[row] = point.RA, point.Dec
	}
	return nil
}

func (p *Position) checkRowFrame(from columnSource, frame frames.Frame, row int) error {
	by := option.Frame.Of(p.RA.Catalogue)
	switch {
	case frame == p.Frame:
		return nil
	case frame == unclearFrame:
		return p.unclearFrameError(from, row)
	case !frame.IsKnown() || frame.HasLongitudes() && p.RA.Sexagesimal:
		return valueError(p.Equinoxes[0].Field, row, option.Errorf("is %s; put such rows in a file of their own, and give it %s", frame.Title(), by))
	case !p.RA.Converted:
		return valueError(p.Equinoxes[0].Field, row, option.Errorf("is %s, though the first rows are all J2000; pass %s to convert such rows, or %s if they are J2000 after all",
			frame.Title(), by.As(mixedFrames), by.As(icrs)))
	}
	return nil
}

// Axes turns the directions that a batch's columns give to those of ICRS. Nil leaves them as they are.
type Axes func(row int) *frames.Conversion

// Direction turns a step to the east and the north, at a row's position.
func (a Axes) Direction(row int, at healpix.Point, east, north float64) (float64, float64) {
	if a == nil || a(row) == nil {
		return east, north
	}
	return a(row).Direction(at, east, north)
}

// Motion turns a proper motion in radians a year.
func (a Axes) Motion(row int, at healpix.Point, east, north float64) (float64, float64) {
	if a == nil || a(row) == nil {
		return east, north
	}
	return a(row).Motion(at, east, north)
}

// AxesOf returns the axes of a proper motion or an error ellipse, given the names of its columns. They are those
// that a column names. Failing that they are equatorial, and of the position's equinox if it has one.
func (s *Scanner) AxesOf(names ...string) (Axes, error) {
	p := &s.catalog.Position
	var named frames.Frame
	for _, name := range names {
		if field, found := s.FieldNamed(name); found {
			named = cmp.Or(named, axesNamedBy(&s.fields[field]))
		}
	}
	indexed, err := rowFrames([]frames.Frame{p.IndexedFrame}, s, p.IndexedEquinoxes)
	switch old := slices.IndexFunc(indexed, isConverted); {
	case err != nil:
		return nil, err
	case named == frames.ICRS:
		return nil, nil
	case named.HasLongitudes():
		conversion := s.converter.from(named)
		return func(int) *frames.Conversion { return conversion }, nil
	case old >= 0:
		return nil, fmt.Errorf("%s: the index has converted its positions from %s, but not the directions in %s; match the original catalogue",
			storage.Redact(s.catalog.Path), indexed[old].Title(), strings.TrimSpace(strings.Join(names, " ")))
	case named.IsKnown() && named != p.Frame:
		conversion := s.converter.from(named)
		return func(int) *frames.Conversion { return conversion }, nil
	case !p.RA.Converted || p.Frame.HasLongitudes():
		return nil, nil
	}
	return func(row int) *frames.Conversion { return s.converter.from(s.converter.frameOf(row)) }, nil
}

var axesWords = sync.OnceValue(func() map[frames.Frame]*regexp.Regexp {
	return map[frames.Frame]*regexp.Regexp{
		frames.Supergalactic: regexp.MustCompile(`(^|_|pm)sg[lb](_|$)|supergalactic_(lon|lat|north)`),
		frames.Galactic:      regexp.MustCompile(`(^|_|pm)(glon|glat)(_|$)|(^|_)(pm|mu)_?[lb](_?cos_?b)?(_\d)*$|(^|_)galactic_(lon|lat|north)`),
		frames.Ecliptic:      regexp.MustCompile(`(^|_|pm)(e|ecl_?)(long?|lat)(_|$)|ecliptic_(lon|lat|north)`),
	}
})

// axesNamedBy returns the frame that a column of motions or errors says that it is in, or "".
func axesNamedBy(f *schema.Field) frames.Frame {
	for frame, words := range axesWords() {
		if slices.ContainsFunc([]string{f.Name, f.UCD, f.Description}, func(text string) bool { return words.MatchString(spelt(text)) }) {
			return frame
		}
	}
	if declared := frames.Named(f.Frame); declared.HasLongitudes() && containsAny(strings.ToLower(f.Name), "_lon", "_lat") {
		return declared
	} else if saysICRS(f) {
		return frames.ICRS
	}
	return oldEquinoxIn(f.Name)
}

// indexedFrom returns the equatorial frame from which an index's positions were converted, and the columns that give rows their own.
func (c *Catalog) indexedFrom(fields []schema.Field) (frames.Frame, []Equinox) {
	if c.Index == nil || fields[c.Position.RA.Field].Name != hats.AddedPosition[0].Name {
		return "", nil
	}
	own := slices.Clone(fields)
	own[c.Position.RA.Field], own[c.Position.Dec.Field] = schema.Field{}, schema.Field{}
	pairs, _ := Spec{}.eligiblePairs(own, len(own))
	if len(pairs) == 0 || !pairs[0].frame.IsEquatorial() {
		return "", nil
	}
	equinoxes := slices.DeleteFunc(equinoxColumns(own, &pairs[0]), func(e Equinox) bool { return e.Sort == ofEpochs || e.Sort >= ofAnything })
	for i := range equinoxes {
		equinoxes[i].Doubtful = equinoxes[i].Sort != ofEquinoxes
	}
	return pairs[0].frame, equinoxes
}
