// Package diagnosis says whether a match can be trusted. It works from samples of
// a fixed size, so it costs the same for any number of rows.
package diagnosis

import (
	"math"
	"math/bits"
	"slices"

	"github.com/skybeam-project/skybeam/healpix"
)

// Plan says which rows and pairs are sampled.
type Plan struct {
	// One row in Strides of each catalogue is taken. They are powers of two.
	Strides [2]uint64
	Pairs   int
}

// NewPlan returns the plan for catalogues of about these sizes. A detailed one is fit to be plotted.
func NewPlan(rowsA, rowsB int64, detailed bool) Plan {
	size := int64(8 << 10)
	if detailed {
		size *= 3
	}
	stride := func(rows, wanted int64) uint64 { return 1 << max(bits.Len64(uint64(rows/wanted))-1, 0) }
	return Plan{[2]uint64{stride(rowsA, size), stride(rowsB, 3*size)}, int(size)}
}

// Key stands for a position. Rows are sampled by it, so that the sample does not depend on how they were read.
type Key uint64

// KeyOf returns the key of a position.
func KeyOf(p healpix.Point) Key {
	h := math.Float64bits(p.RA)*0xc2b2ae3d27d4eb4f + math.Float64bits(p.Dec)
	return Key((h ^ h>>29) * 0x9e3779b97f4a7c15)
}

func (p *Plan) takes(catalogue int, key Key) bool {
	return uint64(key)>>32&(p.Strides[catalogue]-1) == 0
}

// Row is a sampled row.
type Row struct {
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
	Furthest [2]map[Key]healpix.Angle
	// Offsets has the pairs whose hash has its top Halvings bits clear.
	Offsets  []Offset
	Halvings int
}

// AddRows samples rows, whose reaches in degrees may be nil. If isOwn is given, it leaves out the rows that it is false of.
func (s *Sample) AddRows(p *Plan, catalogue int, points healpix.Points, reaches []float64, isOwn func(row int) bool) {
	dec, mask := points.Dec[:len(points.RA)], p.Strides[catalogue]-1
	for i, ra := range points.RA {
		row := Row{Point: healpix.Point{RA: ra, Dec: dec[i]}}
		if uint64(KeyOf(row.Point))>>32&mask != 0 {
			continue
		}
		// Rows at one position are taken together, and could be any number.
		if row.IsNaN() || len(s.Rows[catalogue]) > 16*p.Pairs || (isOwn != nil && !isOwn(i)) {
			continue
		}
		if reaches != nil {
			row.Reach = healpix.Angle(reaches[i])
		}
		s.Rows[catalogue] = append(s.Rows[catalogue], row)
	}
}

// AddPair notes a pair that the match has kept, of rows placed at a and b. If it reports
// true, the pair is sampled, and AddOffset must be called with where the rows met.
func (s *Sample) AddPair(p *Plan, a, b healpix.Point, sep healpix.Angle) (hash uint32, sampled bool) {
	keyA, keyB := KeyOf(a), KeyOf(b)
	if p.takes(0, keyA) {
		s.noteFurthest(0, keyA, sep)
	}
	if p.takes(1, keyB) {
		s.noteFurthest(1, keyB, sep)
	}
	hash = uint32((keyA + keyB>>1) * 0xd1342543de82ef95 >> 32)
	return hash, uint64(hash)>>(32-s.Halvings) == 0
}

// AddOffset completes AddPair.
func (s *Sample) AddOffset(p *Plan, hash uint32, a, b healpix.Point, sep healpix.Angle) {
	east, north := healpix.Bearing(a, b)
	s.Offsets = append(s.Offsets, Offset{hash, float32(sep.Arcsec()), float32(east * sep.Arcsec()), float32(north * sep.Arcsec())})
	s.thin(p)
}

func (s *Sample) noteFurthest(catalogue int, key Key, sep healpix.Angle) {
	if s.Furthest[catalogue] == nil {
		s.Furthest[catalogue] = map[Key]healpix.Angle{}
	}
	s.Furthest[catalogue][key] = max(s.Furthest[catalogue][key], sep)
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
		for key, sep := range other.Furthest[catalogue] {
			s.noteFurthest(catalogue, key, sep)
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
