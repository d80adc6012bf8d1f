package healpix

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
)

// Region is the part of the sky that lies in all of its shapes. The zero Region is the whole sky.
type Region struct {
	Cone *Cone `json:",omitempty"`
	Box  *Box  `json:",omitempty"`
	MOC  *MOC  `json:",omitempty"`
}

// Cone is the points at most Radius from Centre.
type Cone struct {
	Centre Point
	Radius Angle
}

// Box is the points from West eastwards to East in RA, through 0 if West is the
// greater, and from South to North in Dec. All are in degrees, and the edges are inside.
type Box struct{ West, East, South, North float64 }

// MOC is the points in some cells.
type MOC struct{ Coverage Coverage }

// SpanBytes is the memory that one span of a coverage takes.
const SpanBytes = 16

// mostSpans is how many spans of a MOC are few enough to be copied freely.
const mostSpans = 1 << 16

// IsLarge reports whether a MOC, which may be nil, has too many spans to be written out.
func (m *MOC) IsLarge() bool { return m != nil && len(m.Coverage) > mostSpans }

// MarshalJSON gives a large MOC by a digest, which tells it from any other but cannot be read back.
func (m MOC) MarshalJSON() ([]byte, error) {
	var coverage any = m.Coverage
	if m.IsLarge() {
		digest, span := sha256.New(), make([]byte, 0, SpanBytes)
		for _, s := range m.Coverage {
			digest.Write(binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(span, uint64(s.First)), uint64(s.End)))
		}
		coverage = fmt.Sprintf("%d spans with SHA-256 %x", len(m.Coverage), digest.Sum(nil))
	}
	return json.Marshal(map[string]any{"Coverage": coverage})
}

// Bytes returns about the memory that r holds.
func (r Region) Bytes() int64 {
	if r.MOC == nil {
		return 0
	}
	return SpanBytes * int64(cap(r.MOC.Coverage))
}

// IsSky reports whether r has no shape.
func (r Region) IsSky() bool { return r == Region{} }

// Validate reports a shape that is not on the sphere.
func (r Region) Validate() error {
	isRA := func(ra float64) bool { return math.Abs(ra) <= 360 }
	switch c, b := r.Cone, r.Box; {
	case c != nil && !(isRA(c.Centre.RA) && math.Abs(c.Centre.Dec) <= 90):
		return errors.New("a cone's RA must be in -360..360 and its Dec in -90..90, in degrees")
	case c != nil && !(c.Radius > 0 && c.Radius <= 180*Degree):
		return errors.New("a cone's radius must be more than 0 and at most 180deg")
	case b != nil && !(isRA(b.West) && isRA(b.East) && -90 <= b.South && b.South <= b.North && b.North <= 90):
		return errors.New("a box is RA1,RA2,DEC1,DEC2 in degrees, with RA in -360..360 and -90 <= DEC1 <= DEC2 <= 90")
	}
	return nil
}

// Contains reports whether p is in r. A missing position is in no shape.
func (r Region) Contains(p Point) bool {
	return (r.Cone == nil || r.Cone.contains(p)) && (r.Box == nil || r.Box.contains(p)) && (r.MOC == nil || r.MOC.contains(p))
}

// Cover returns a coverage that holds all of r, and a little more.
func (r Region) Cover() Coverage {
	c := Coverage{Sky}
	if r.Cone != nil {
		c = coverShape(r.Cone.Radius, r.Cone.relate)
	}
	if b := r.Box; b != nil {
		c = c.Intersect(coverShape(Angle(max(b.width(), b.North-b.South)/2), b.relate))
	}
	if r.MOC != nil {
		c = c.Intersect(r.MOC.Coverage.Coarsen(mostSpans))
	}
	return c
}

func (c *Cone) contains(p Point) bool {
	const rounding = 1e-9
	return math.Abs(p.Dec-c.Centre.Dec) <= c.Radius.Degrees()+rounding && !p.IsNaN() && Separation(p, c.Centre) <= c.Radius
}

// HalfWidth returns how far in RA the cone's points lie from its centre: 180 degrees if it holds a pole.
func (c Cone) HalfWidth() Angle {
	if math.Abs(c.Centre.Dec)+c.Radius.Degrees() >= 90 {
		return 180
	}
	return Angle(math.Asin(min(math.Sin(c.Radius.Radians())/math.Cos(Angle(c.Centre.Dec).Radians()), 1))) * Radian
}

// AppendNear appends those of some rows whose points lie in a box around the cone. It takes no trigonometry for each.
func (c Cone) AppendNear(dst []int32, points Points, rows []int32) []int32 {
	const rounding = 1e-4 // of a half width that is nearly a right angle
	start, dec, ra := len(dst), points.Dec, points.RA
	dst = append(dst, rows...)
	near, n, height := dst[start:], 0, c.Radius.Degrees()+rounding
	for _, row := range rows {
		near[n] = row
		if math.Abs(dec[row]-c.Centre.Dec) <= height {
			n++
		}
	}
	dst, width := dst[:start], c.HalfWidth().Degrees()+rounding
	for _, row := range near[:n] {
		if apart := ra[row] - c.Centre.RA; math.Abs(apart-360*math.RoundToEven(apart/360)) <= width {
			dst = append(dst, row)
		}
	}
	return dst
}

func (b *Box) width() float64 {
	if b.East-b.West >= 360 {
		return 360
	}
	return WrapRA(b.East - b.West)
}

func (b *Box) contains(p Point) bool {
	if !(p.Dec >= b.South && p.Dec <= b.North) || p.IsNaN() {
		return false
	}
	ra, west, east := WrapRA(p.RA), WrapRA(b.West), WrapRA(b.East)
	if west <= east && b.width() < 360 {
		return ra >= west && ra <= east
	}
	return ra >= west || ra <= east || b.width() == 360
}

func (m *MOC) contains(p Point) bool {
	if p.IsNaN() {
		return false
	}
	fineCell := FineCellAt(p)
	return m.Coverage.Overlaps(Span{fineCell, fineCell + 1})
}

// Bound returns a cone that holds c. The distance from a cell's centre to its farthest
// corner rises with the order towards 1.069 / 2^order radians (healpy's max_pixrad).
func (c Cell) Bound() Cone {
	return Cone{c.At(0.5, 0.5), 1.1 * Radian / Angle(int64(1)<<c.Order)}
}

// coverShape descends to cells that are small beside the shape's size. relate says
// whether a cone may touch the shape, and whether it is within it.
func coverShape(size Angle, relate func(Cone) (touches, within bool)) (c Coverage) {
	const cellsAcross = 32
	var descend func(Cell)
	descend = func(cell Cell) {
		bound := cell.Bound()
		switch touches, within := relate(bound); {
		case !touches:
		case within || bound.Radius < size/cellsAcross || cell.Order == MaxOrder:
			c = c.add(cell.Span())
		default:
			for i := range 4 {
				descend(cell.Child(i))
			}
		}
	}
	for _, face := range Sky.Cells(nil) {
		descend(face)
	}
	return c
}

func (c *Cone) relate(other Cone) (touches, within bool) {
	apart := Separation(c.Centre, other.Centre)
	return apart <= c.Radius+other.Radius, apart+other.Radius <= c.Radius
}

func (b *Box) relate(c Cone) (touches, within bool) {
	south, north := c.Centre.Dec-c.Radius.Degrees(), c.Centre.Dec+c.Radius.Degrees()
	half, halfWidth := b.width()/2, c.HalfWidth().Degrees()
	apart := math.Abs(math.Remainder(c.Centre.RA-b.West-half, 360))
	return south <= b.North && north >= b.South && apart <= half+halfWidth,
		south >= b.South && north <= b.North && (apart+halfWidth <= half || half == 180)
}
