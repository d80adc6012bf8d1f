// Package diagnosis says whether a match can be trusted. It works from samples of
// a fixed size, so it costs the same for any number of rows.
//
// A sample takes what has a small hash, and halves its limit whenever it grows
// too large. What it ends with does not depend on the order of the rows.
package diagnosis

import (
	"maps"
	"math"
	"math/bits"
	"slices"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/match/rule"
)

// The most that each sample holds.
const (
	mostRows    = 24 << 10
	mostProbes  = 4 << 10
	mostOffsets = 12 << 10
)

// Key stands for a position. Rows are sampled by it.
type Key uint64

// KeyOf returns the key of a position.
func KeyOf(p healpix.Point) Key {
	h := math.Float64bits(p.RA)*0xc2b2ae3d27d4eb4f + math.Float64bits(p.Dec) + 0x2545f4914f6cdd1d
	return Key((h ^ h>>29) * 0x9e3779b97f4a7c15)
}

// Halvings says how thin a sample is: it has one in 2^Halvings.
type Halvings uint

// Takes reports whether a key is in the sample.
func (h Halvings) Takes(key Key) bool { return key < math.MaxUint64>>h }

// Weight returns how many each member of the sample stands for.
func (h Halvings) Weight() float64 { return math.Ldexp(1, int(h)) }

// halvingsFor returns a start for a sample of so many rows, which are perhaps overestimated.
func halvingsFor(rows int64, most int) Halvings {
	return Halvings(bits.Len64(uint64(rows * 3 / 4 / int64(most))))
}

// RowSample is some of a catalogue's rows that have a position.
type RowSample struct {
	rule.Rows
	Halvings Halvings
	picked   []int32
}

// standsFor returns about how many rows the catalogue has.
func (s *RowSample) standsFor() float64 { return float64(s.Len()) * s.Halvings.Weight() }

// add samples rows. If isOwn is given, it leaves out those that it is false of.
func (s *RowSample) add(rows *rule.Rows, isOwn func(row int) bool, most int) {
	s.picked = slices.DeleteFunc(s.Halvings.AppendTaken(s.picked[:0], rows.Points), func(row int32) bool {
		return rows.At(int(row)).IsNaN() || (isOwn != nil && !isOwn(int(row)))
	})
	s.Append(rows, s.picked)
	for s.Len() > most {
		s.halveTo(s.Halvings + 1)
	}
}

// AppendTaken appends the points that are in the sample.
func (h Halvings) AppendTaken(rows []int32, points healpix.Points) []int32 {
	dec, limit := points.Dec[:len(points.RA)], Key(math.MaxUint64>>h)
	for row, ra := range points.RA {
		if KeyOf(healpix.Point{RA: ra, Dec: dec[row]}) < limit {
			rows = append(rows, int32(row))
		}
	}
	return rows
}

func (s *RowSample) halveTo(h Halvings) {
	if h > s.Halvings {
		s.Halvings, s.picked = h, h.AppendTaken(s.picked[:0], s.Points)
		s.Keep(s.picked)
	}
}

// thinned returns a copy with so many more halvings.
func (s *RowSample) thinned(more Halvings) *RowSample {
	thin := &RowSample{Halvings: s.Halvings + more}
	thin.add(&s.Rows, nil, s.Len())
	return thin
}

func (s *RowSample) merge(other *RowSample, most int) {
	s.halveTo(other.Halvings)
	s.add(&other.Rows, nil, most)
}

// Offset is a sampled pair: where B's row is from A's, in arcseconds.
type Offset struct {
	Key              Key
	Sep, East, North float32
}

// Partners sums up the pairs of a row.
type Partners struct {
	Count             int
	Nearest, Furthest healpix.Angle
}

// Sample is what some of a job's work has seen of the first two catalogues.
type Sample struct {
	Rows [2]RowSample
	// Partners has those of each of these rows that is in a pair.
	Partners [2]map[Key]Partners
	// KeepsB says that those of B are needed, as they are unless every pair is kept.
	KeepsB bool
	// Repeats counts the pairs whose row of B is also in a closer pair.
	Repeats histogram

	Offsets        []Offset
	OffsetHalvings Halvings

	Surroundings Surroundings
}

// NewSample returns an empty sample. Rows is how many of each catalogue's rows it will surely see, or 0.
func NewSample(rows [2]int64) *Sample {
	s := &Sample{Partners: [2]map[Key]Partners{{}, {}}, Repeats: histogram{}}
	for catalogue, n := range rows {
		s.Rows[catalogue].Halvings = halvingsFor(n, mostRows)
	}
	return s
}

// AddRows samples a catalogue's rows. If isOwn is given, it leaves out those that it is false of.
func (s *Sample) AddRows(catalogue int, rows *rule.Rows, isOwn func(row int) bool) {
	s.Rows[catalogue].add(rows, isOwn, mostRows)
}

// AddPair notes a pair that the match has kept.
func (s *Sample) AddPair(a *rule.Rows, i int32, b *rule.Rows, j int32, sep healpix.Angle) {
	keyA, keyB := KeyOf(healpix.Point{RA: a.RA[i], Dec: a.Dec[i]}), KeyOf(healpix.Point{RA: b.RA[j], Dec: b.Dec[j]})
	if s.Rows[0].Halvings.Takes(keyA) {
		s.notePartners(0, keyA, Partners{1, sep, sep})
	}
	if s.KeepsB && s.Rows[1].Halvings.Takes(keyB) {
		s.notePartners(1, keyB, Partners{1, sep, sep})
	}
	if key := (keyA + keyB>>1) * 0xd1342543de82ef95; s.OffsetHalvings.Takes(key) {
		east, north := healpix.Bearing(a.Meeting(i, b, j), b.Meeting(j, a, i))
		s.Offsets = append(s.Offsets, Offset{key, float32(sep.Arcsec()), float32(east * sep.Arcsec()), float32(north * sep.Arcsec())})
		s.limitOffsets()
	}
}

func (s *Sample) notePartners(catalogue int, key Key, more Partners) {
	partners, rows := s.Partners[catalogue], &s.Rows[catalogue]
	if had, ok := partners[key]; ok {
		if catalogue == 1 {
			s.Repeats.add(max(had.Nearest, more.Nearest), rows.Halvings.Weight())
		}
		more = Partners{had.Count + more.Count, min(had.Nearest, more.Nearest), max(had.Furthest, more.Furthest)}
	}
	partners[key] = more
	for len(partners) > mostRows {
		maps.DeleteFunc(partners, func(key Key, _ Partners) bool { return !rows.Halvings.Takes(key) })
		if len(partners) > mostRows {
			rows.halveTo(rows.Halvings + 1)
		}
	}
}

func (s *Sample) limitOffsets() {
	for len(s.Offsets) > mostOffsets {
		s.halveOffsetsTo(s.OffsetHalvings + 1)
	}
}

func (s *Sample) halveOffsetsTo(h Halvings) {
	s.OffsetHalvings = h
	s.Offsets = slices.DeleteFunc(s.Offsets, func(o Offset) bool { return !h.Takes(o.Key) })
}

// Merge takes in another sample.
func (s *Sample) Merge(other *Sample) {
	for catalogue := range s.Rows {
		s.Rows[catalogue].merge(&other.Rows[catalogue], mostRows)
		for key, more := range other.Partners[catalogue] {
			if s.Rows[catalogue].Halvings.Takes(key) {
				s.notePartners(catalogue, key, more)
			}
		}
	}
	for bin, pairs := range other.Repeats {
		s.Repeats[bin] += pairs
	}
	s.Offsets = append(s.Offsets, other.Offsets...)
	s.halveOffsetsTo(max(s.OffsetHalvings, other.OffsetHalvings))
	s.limitOffsets()
	s.Surroundings.merge(&other.Surroundings)
}
