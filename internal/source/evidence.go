package source

import (
	"math"
	"slices"
	"strings"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/source/frames"
	"github.com/skybeam-project/skybeam/internal/table/textvalue"
	"github.com/skybeam-project/skybeam/schema/option"
)

// weighing checks a file's candidates against their values, and against each other.
type weighing struct {
	Spec
	*peek
	// eligible are the pairs that the options allow, and witnesses all that the file has. Both are best first.
	eligible, witnesses []candidate
}

// mostWeighed bounds the work for a table that has very many positions.
const mostWeighed = 8

// weighPosition is findPosition with the evidence of a file's first rows.
func (s Spec) weighPosition(f *openFile) (Position, error) {
	fields := f.Info().Fields
	eligible, err := s.eligiblePairs(fields, f.stored)
	if err != nil && s.RA+s.Dec == "" {
		eligible = f.sexagesimalPair()
	}
	if len(eligible) == 0 {
		return Position{}, err
	}
	witnesses := eligible
	if s.RA+s.Dec+s.Frame != "" {
		witnesses = candidatesAmong(fields, axisColumns(fields[:f.stored]))
	}
	w := &weighing{Spec: s, eligible: slices.Clone(eligible[:min(len(eligible), mostWeighed)]), witnesses: witnesses[:min(len(witnesses), mostWeighed)]}
	var columns []int
	for _, c := range slices.Concat(w.eligible, w.witnesses) {
		columns = slices.Concat(columns, c.columns[:], partColumns(fields, c.columns), c.parts[0], c.parts[1], c.sign)
		for _, e := range equinoxColumns(fields, &c) {
			columns = append(columns, e.Field)
		}
	}
	w.peek = f.peek(f.whole(), columns)
	defer w.close()
	return w.choose()
}

func (w *weighing) choose() (Position, error) {
	if len(w.eligible) > 1 {
		w.weighJoined()
		w.weighFrames()
		if err := w.weighNulls(); err != nil {
			return Position{}, err
		}
	}
	best := &w.eligible[0]
	p, err := w.read(w.Spec, best)
	if err != nil {
		return p, err
	}
	if w.Frame != "" && w.givenFrame() == "" && len(p.Equinoxes) == 0 {
		return p, option.Errorf("%s needs a column named equinox or frame, beside a position whose own name gives none", option.Frame.Of(w.Number).As(mixedFrames))
	}
	for _, c := range w.eligible[1:] {
		if c.frame == best.frame && !slices.Contains(p.RA.Parts, c.columns[0]) {
			p.Others = append(p.Others, c.names(w.fields, "/"))
		}
	}
	if err := w.hearWitnesses(best, &p); err != nil {
		return p, err
	}
	p.mayBeOtherUnit = w.mayBeOtherUnit(&p)
	return p, nil
}

// read returns how a pair is read under some options, as its values show.
func (w *weighing) read(spec Spec, c *candidate) (Position, error) {
	p, err := spec.positionOf(w.fields, c)
	if err == nil {
		err = spec.joinParts(w.peek, &p)
	}
	if err != nil {
		return p, err
	}
	w.inferLostSign(&p.Dec)
	w.inferPacking(&p)
	w.inferNotation(&p.RA)
	w.inferNotation(&p.Dec)
	if spec.givenFrame() == "" {
		p.Equinoxes = w.equinoxesOf(c, spec.Frame != "")
	}
	// Plain degrees are carried as the position itself, which rules out converting them, so they need a reason.
	if len(p.Equinoxes) > 0 && (spec.Frame != "" || p.RA.Sexagesimal && slices.ContainsFunc(p.Equinoxes, isSure) || w.hasOtherFrames(p.Equinoxes)) {
		p.RA.Converted, p.Dec.Converted = true, true
	}
	return p, nil
}

func (w *weighing) mayBeOtherUnit(p *Position) bool {
	return p.IsAssumed() && !mustBeDegrees(w.points(p).RA)
}

// weighJoined tells a join's match_ra from that of a user's own match, which is empty where a row found no partner.
func (w *weighing) weighJoined() {
	leader, next := &w.eligible[0], &w.eligible[1]
	if leader.joined && leader.ucd != mainPosition && next.name < otherName && w.filled(leader) < w.filled(next) {
		leader.joined = false
		sortByRank(w.eligible)
	}
}

// weighFrames puts last the pairs to which a column gives an old equinox.
func (w *weighing) weighFrames() {
	old := func(c candidate) bool { return w.hasOtherFrames(w.equinoxesOf(&c, false)) }
	if w.Frame != "" || !old(w.eligible[0]) {
		return
	}
	others := slices.DeleteFunc(slices.Clone(w.eligible), func(c candidate) bool { return c.frame != frames.ICRS || old(c) })
	if len(others) > 0 {
		w.eligible = others
	}
}

// weighNulls looks for a full pair, if the best is mostly null.
func (w *weighing) weighNulls() error {
	leader := w.eligible[0]
	if leader.joined || 2*w.filled(&leader) >= w.rows {
		return nil
	}
	// The first rows may be unlike the rest, as they are in a sorted table.
	filled, rows := make([]int, len(w.eligible)), 0
	w.file.peekAlong(w.columns, 8, func(p *peek) bool {
		for i := range filled {
			filled[i] += p.filled(&w.eligible[i])
		}
		rows += p.rows
		return true
	})
	var full *candidate
	for i, c := range slices.Backward(w.eligible) {
		if 10*filled[i] >= 9*rows && c.frame.IsKnown() && (c.name < greekName || c.name == pointingName || c.ucd <= somePosition || c.hasUnit) {
			full = &c
		}
	}
	if full == nil {
		return nil
	}
	for i := range w.eligible {
		if c := &w.eligible[i]; 2*filled[i] < rows {
			c.sparse, c.superseded = true, filled[i] == 0 || w.canStandIn(full, c)
		}
	}
	sortByRank(w.eligible)
	if best := &w.eligible[0]; best.sparse && best.ucd >= full.ucd {
		return option.Errorf("%s are empty in most rows, and %s are full but give other places; name the position with %s and %s",
			best.names(w.fields, " and "), full.names(w.fields, " and "), option.RA.Of(w.Number), option.Dec.Of(w.Number))
	}
	return nil
}

// canStandIn reports whether a full pair gives a sparse one's places, in the rows that have both.
func (w *weighing) canStandIn(full, sparse *candidate) bool {
	// Further off, it may be a rounded position or the centre of a field, with which a match would lose its pairs.
	const closely = 5 * healpix.Arcsec
	lead := 0
	w.file.peekAlong(w.columns, 8, func(p *peek) bool {
		along := weighing{peek: p}
		agree, differ := compare(along.pointsOf(sparse), along.pointsOf(full), closely)
		lead += agree - differ
		return true
	})
	return lead > 0
}

// filled estimates how many of the batch's rows have a value for a pair.
func (p *peek) filled(c *candidate) int {
	texts, count := p.texts(c.columns[0]), 0
	for _, text := range texts {
		if !textvalue.IsNull(text) {
			count++
		}
	}
	return count * p.rows / max(len(texts), 1)
}

// pointsOf returns a pair's ICRS positions in the rows that are weighed, or none if it cannot be read.
func (w *weighing) pointsOf(c *candidate) healpix.Points {
	p, err := w.read(Spec{}, c)
	if err != nil {
		return healpix.Points{}
	}
	return w.icrsPoints(&p)
}

func (w *weighing) icrsPoints(p *Position) healpix.Points {
	points := w.points(p)
	if err := (&converter{position: p}).toICRS(w.peek, points); err != nil {
		return healpix.Points{}
	}
	return points
}

// sameObject is how far apart two positions of one object may be, if one is rounded or poorly measured.
const sameObject = 0.1 * healpix.Degree

// compare counts the rows in which two pairs give the same place, and those in which they give two.
func compare(a, b healpix.Points, tolerance healpix.Angle) (agree, differ int) {
	for row := range min(a.Len(), b.Len()) {
		switch {
		case a.At(row).IsNaN() || b.At(row).IsNaN():
		case math.Abs(a.Dec[row]) <= 90 && math.Abs(b.Dec[row]) <= 90 && healpix.Separation(a.At(row), b.At(row)) <= tolerance:
			agree++
		default:
			differ++
		}
	}
	return agree, differ
}

// hearWitnesses takes the unit that the file's other positions bear out, and refuses a position that its twin contradicts.
func (w *weighing) hearWitnesses(best *candidate, p *Position) error {
	for _, c := range w.witnesses {
		twin := w.areTwins(best, &c)
		if c.columns[0] == best.columns[0] || !twin && !w.mayBeOtherUnit(p) {
			continue
		}
		witness, err := w.read(Spec{}, &c)
		if err != nil {
			continue // a pair that cannot be read is no evidence
		}
		twin = twin && witness.RA.Sexagesimal != p.RA.Sexagesimal
		p.hasTwin = p.hasTwin || twin
		switch unit, differ := w.unitThatAgrees(p, &witness); {
		case unit != "" && p.IsAssumed() && !witness.IsAssumed():
			*p = p.in(unit)
		case differ && twin && w.RA+w.Dec+w.Unit == "":
			return option.Errorf("%s give other places than %s; name the right ones with %s and %s",
				best.names(w.fields, " and "), c.names(w.fields, " and "), option.RA.Of(w.Number), option.Dec.Of(w.Number))
		}
	}
	return nil
}

// unitThatAgrees returns the unit in which the position that has none gives the other's places, in most rows.
// If there is no such unit, it reports whether any rows could be compared.
func (w *weighing) unitThatAgrees(a, b *Position) (unit string, differ bool) {
	if !a.IsAssumed() {
		a, b = b, a
	}
	known, tolerance, most := w.icrsPoints(b), sameObject+w.stepOf(a)+w.stepOf(b), 0
	for _, guess := range []string{"deg", "hour", "rad"} {
		guessed := *a
		if a.IsAssumed() {
			guessed = a.in(guess)
		}
		agreeing, differing := compare(w.icrsPoints(&guessed), known, tolerance)
		differ = differing > 0
		if agreeing > max(differing, most) {
			unit, most = guess, agreeing
		}
	}
	return unit, differ && unit == ""
}

// stepOf returns how coarsely a sexagesimal position is written: 12 30 may be off by a minute of time.
func (w *weighing) stepOf(p *Position) (step healpix.Angle) {
	for _, c := range []Coordinate{p.RA, p.Dec} {
		if c.isSplit() {
			step = max(step, c.Unit/healpix.Angle(math.Pow(60, float64(len(c.Parts)))))
		} else if c.Sexagesimal {
			for _, text := range w.texts(c.Field) {
				angle, _ := textvalue.ParseSexagesimal(text)
				step = max(step, c.FirstPart*healpix.Angle(angle.Step))
			}
		}
	}
	return step
}

// formWords are the parts of a name that say how a position is written, and not what it is the position of.
var formWords = strings.NewReplacer("sexagesimal", "", "string", "", "decimal", "", "text", "", "str", "", "sex", "", "deg", "",
	"j2000", "", "2000", "", "icrs", "", "_", "", "*", "")

// areTwins reports whether two pairs are named as one position in two forms. One that says it is J2000 needs no twin's word.
func (w *weighing) areTwins(best, other *candidate) bool {
	return best.frame == frames.ICRS && other.frame == frames.ICRS && best.name != noName && other.name != noName &&
		formWords.Replace(best.qualifier) == formWords.Replace(other.qualifier) &&
		(!saysICRS(&w.fields[best.columns[0]]) || saysICRS(&w.fields[other.columns[0]]))
}
