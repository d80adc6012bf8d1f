// Package diagnosis says whether a match can be trusted. It works from samples of
// a fixed size, so it costs the same for any number of rows.
package diagnosis

import (
	"math/bits"
	"slices"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/schema"
)

// Plan says which rows and pairs are sampled.
type Plan struct {
	// One row in Strides of each catalogue is taken. They are powers of two.
	Strides [2]uint64
	Pairs   int
}

// NewPlan returns the plan for catalogues of about these sizes. A detailed one is fit to be plotted.
func NewPlan(rowsA, rowsB int64, detailed bool) Plan {
	size := int64(12 << 10)
	if detailed {
		size *= 4
	}
	stride := func(rows, wanted int64) uint64 { return 1 << max(bits.Len64(uint64(rows/wanted))-1, 0) }
	return Plan{[2]uint64{stride(rowsA, size), stride(rowsB, 3*size)}, int(size)}
}

// Takes reports whether a row is sampled. Each run of Stride rows gives one, at a place that follows no pattern.
func (p *Plan) Takes(catalogue int, number schema.RowNumber) bool {
	mask := p.Strides[catalogue] - 1
	return number&mask == (number&^mask)*0x9e3779b97f4a7c15>>32&mask
}

// EachTaken visits the sampled ones of n consecutive rows, by their place among those.
func (p *Plan) EachTaken(catalogue int, first schema.RowNumber, n int, visit func(row int)) {
	mask := p.Strides[catalogue] - 1
	for start := first &^ mask; start < first+uint64(n); start += mask + 1 {
		if number := start | start*0x9e3779b97f4a7c15>>32&mask; number >= first && number < first+uint64(n) {
			visit(int(number - first))
		}
	}
}

// Row is a sampled row.
type Row struct {
	Number schema.RowNumber
	healpix.Point
	Reach healpix.Angle // 0 unless errors decide
}

// Offset is a sampled pair: where B's row is from A's, in arcseconds.
type Offset struct {
	Hash             uint32
	Sep, East, North float32
}

// Sample is what some of a job's work has seen.
type Sample struct {
	Rows [2][]Row
	// Furthest has, for each sampled row that is in a pair, the greatest separation of its pairs.
	Furthest [2]map[schema.RowNumber]healpix.Angle
	// Offsets has the pairs whose hash has its top Halvings bits clear.
	Offsets  []Offset
	Halvings int
}

// Wants reports whether a pair is to be given to AddPair.
func (s *Sample) Wants(p *Plan, a, b schema.RowNumber) bool {
	return uint64(pairHash(a, b))>>(32-s.Halvings) == 0 || p.Takes(0, a) || p.Takes(1, b)
}

func pairHash(a, b schema.RowNumber) uint32 {
	h := a*0x9e3779b97f4a7c15 + b*0xc2b2ae3d27d4eb4f
	return uint32((h ^ h>>32) * 0xd1342543de82ef95 >> 32)
}

// AddPair notes a pair that the match has kept.
func (s *Sample) AddPair(p *Plan, a, b Row, sep healpix.Angle) {
	for catalogue, row := range [2]Row{a, b} {
		if p.Takes(catalogue, row.Number) {
			s.noteFurthest(catalogue, row.Number, sep)
		}
	}
	hash := pairHash(a.Number, b.Number)
	if uint64(hash)>>(32-s.Halvings) != 0 {
		return
	}
	east, north := healpix.Bearing(a.Point, b.Point)
	s.Offsets = append(s.Offsets, Offset{hash, float32(sep.Arcsec()), float32(east * sep.Arcsec()), float32(north * sep.Arcsec())})
	s.thin(p)
}

func (s *Sample) noteFurthest(catalogue int, number schema.RowNumber, sep healpix.Angle) {
	if s.Furthest[catalogue] == nil {
		s.Furthest[catalogue] = map[schema.RowNumber]healpix.Angle{}
	}
	s.Furthest[catalogue][number] = max(s.Furthest[catalogue][number], sep)
}

func (s *Sample) thin(p *Plan) {
	for len(s.Offsets) > 2*p.Pairs && s.Halvings < 32 {
		s.halveTo(s.Halvings + 1)
	}
}

func (s *Sample) halveTo(halvings int) {
	s.Halvings = halvings
	s.Offsets = slices.DeleteFunc(s.Offsets, func(o Offset) bool { return uint64(o.Hash)>>(32-halvings) != 0 })
}

// Merge takes in another sample.
func (s *Sample) Merge(p *Plan, other *Sample) {
	for catalogue := range s.Rows {
		s.Rows[catalogue] = append(s.Rows[catalogue], other.Rows[catalogue]...)
		for number, sep := range other.Furthest[catalogue] {
			s.noteFurthest(catalogue, number, sep)
		}
	}
	s.Offsets = append(s.Offsets, other.Offsets...)
	s.halveTo(max(s.Halvings, other.Halvings))
	s.thin(p)
}

func pointsOf(rows []Row) (points healpix.Points) {
	points.RA, points.Dec = make([]float64, len(rows)), make([]float64, len(rows))
	for i := range rows {
		points.RA[i], points.Dec[i] = rows[i].RA, rows[i].Dec
	}
	return points
}
