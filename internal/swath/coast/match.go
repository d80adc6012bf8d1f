package coast

import (
	"cmp"
	"math"
	"slices"

	"github.com/golang/geo/r2"
	"github.com/golang/geo/r3"

	"github.com/skybeam-project/skybeam/internal/swath/warp"
)

// Reach is the greatest correction that is sought.
var Reach = warp.Correction{Seconds: 7, Roll: 0.8, Yaw: 3}

const (
	// mostTried is the pieces that are slid over one view.
	mostTried = 600
	// A piece keeps up to mostPeaks shifts, that score leastScore or more out of 1, and peakShare of its best.
	mostPeaks, leastScore, peakShare = 3, 0.3, 0.8
	// leastBend is the share of a piece that must face across its main direction. A straight one fits anywhere along itself.
	leastBend = 0.04
)

// Spot is how the image of a place moves with the correction, which as a vector is its seconds, roll and yaw.
type Spot struct {
	Column, Line r3.Vector // the rates of these
	Km           r2.Point  // the size of a pixel there
}

func (s *Spot) shift(correction r3.Vector) r2.Point {
	return r2.Point{X: s.Column.Dot(correction), Y: s.Line.Dot(correction)}
}

func (s *Spot) km(shift r2.Point) float64 { return math.Hypot(shift.X*s.Km.X, shift.Y*s.Km.Y) }

// Piece is a piece of coast, with the shifts in pixels at which the image looks like it.
type Piece struct {
	Spot
	Shifts []r2.Point
}

// Sighting is what one view shows.
type Sighting struct {
	Tried  int // the pieces that lie in it
	Pieces []Piece
	// Across is spots from one edge of the swath to the other.
	Across []Spot
}

// matcher slides pieces over a view.
type matcher struct {
	*View
	geometry *warp.Geometry
	nudged   [3][2]*warp.Geometry // by each part of the correction, to either side
	scores   []float32
}

var nudges = r3.Vector{X: 1, Y: 0.25, Z: 1}

// Match looks for the coast in a view that has been loaded.
func (v *View) Match(lines Lines) (found Sighting) {
	v.findSlopes()
	m := matcher{View: v, geometry: warp.NewGeometry(&v.scene)}
	for side, sign := range []float64{-1, 1} {
		for i, nudge := range []warp.Correction{{Seconds: sign * nudges.X}, {Roll: sign * nudges.Y}, {Yaw: sign * nudges.Z}} {
			s := v.scene
			nudge.Apply(&s)
			warp.Navigate(&s, viewMargin)
			m.nudged[i][side] = warp.NewGeometry(&s)
		}
	}
	const across = 7
	for i := range across {
		lon, lat := m.geometry.Ground((float64(i)+0.5)/across*float64(v.scene.Width), float64(v.scene.Lines)/2)
		if spot, ok := m.spotOf(r2.Point{X: lon, Y: lat}); ok {
			found.Across = append(found.Across, spot)
		}
	}
	pieces := slices.DeleteFunc(lines.piecesIn(m.surroundings()), func(places []r2.Point) bool { return !m.mayShow(places[len(places)/2]) })
	found.Tried = min(len(pieces), mostTried)
	for i := range found.Tried {
		if piece := m.match(pieces[i*len(pieces)/found.Tried]); len(piece.Shifts) > 0 {
			found.Pieces = append(found.Pieces, piece)
		}
	}
	return found
}

// surroundings returns a box that holds all that the view may show.
func (m *matcher) surroundings() warp.Box {
	const margin = 1.2 // degrees
	box := m.geometry.Footprint()
	wide := margin / math.Cos(min(max(box.North, -box.South), 89)*math.Pi/180)
	return warp.Box{West: box.West - wide, South: box.South - margin, East: box.East + wide, North: box.North + margin}
}

func pixelOf(g *warp.Geometry, place r2.Point) (r2.Point, bool) {
	x, y, ok := g.Pixel(place.X, place.Y)
	return r2.Point{X: x, Y: y}, ok
}

func (m *matcher) mayShow(place r2.Point) bool {
	p, ok := pixelOf(m.geometry, place)
	lines := 2 * Reach.Seconds / m.scene.LinePeriod
	return ok && p.X >= 0 && p.X < float64(m.scene.Width) && p.Y > -lines && p.Y < float64(m.scene.Lines)+lines
}

func (m *matcher) spotOf(place r2.Point) (Spot, bool) {
	var rates [3]r2.Point
	for i, sides := range m.nudged {
		before, seenBefore := pixelOf(sides[0], place)
		after, seenAfter := pixelOf(sides[1], place)
		if !seenBefore || !seenAfter {
			return Spot{}, false
		}
		rates[i] = after.Sub(before).Mul(0.5 / []float64{nudges.X, nudges.Y, nudges.Z}[i])
	}
	p, ok := pixelOf(m.geometry, place)
	kmTo := func(x, y float64) float64 {
		lon, lat := m.geometry.Ground(x, y)
		return kmBetween(place, r2.Point{X: lon, Y: lat})
	}
	return Spot{
		Column: r3.Vector{X: rates[0].X, Y: rates[1].X, Z: rates[2].X}, Line: r3.Vector{X: rates[0].Y, Y: rates[1].Y, Z: rates[2].Y},
		Km: r2.Point{X: kmTo(p.X+1, p.Y), Y: kmTo(p.X, p.Y+1)},
	}, ok
}

// match scores each shift by how steadily the brightness rises across the piece, to one side or the other.
func (m *matcher) match(places []r2.Point) Piece {
	spot, ok := m.spotOf(places[len(places)/2])
	points := make([]r2.Point, len(places))
	for i := 0; ok && i < len(places); i++ {
		points[i], ok = pixelOf(m.geometry, places[i])
	}
	if !ok {
		return Piece{}
	}
	normals := normalsOf(points)
	if bendOf(normals) < leastBend {
		return Piece{}
	}
	most := vectorOf(Reach)
	columns, lines := int(spot.Column.Abs().Dot(most))+2, int(spot.Line.Abs().Dot(most))+2
	width, height := 2*columns+1, 2*lines+1
	m.scores = slices.Grow(m.scores[:0], width*height)[:width*height]
	clear(m.scores)
	var rounding r2.Point
	for i, p := range points {
		x, y := math.Round(p.X), math.Round(p.Y)
		rounding = rounding.Add(r2.Point{X: x - p.X, Y: y - p.Y})
		m.score(int(x)-columns, int(y)-lines, width, normals[i].Mul(1/float64(len(points))))
	}
	piece := Piece{Spot: spot}
	for _, p := range peaksOf(m.scores, width) {
		piece.Shifts = append(piece.Shifts, p.Sub(r2.Point{X: float64(columns), Y: float64(lines)}).Add(rounding.Mul(1/float64(len(points)))))
	}
	return piece
}

// score adds the slopes along a normal, over a window of the view.
func (m *matcher) score(left, top, width int, normal r2.Point) {
	from, to := max(left, 0), min(left+width, m.scene.Width)
	nx, ny := float32(normal.X), float32(normal.Y)
	for y := max(top, 0); y < min(top+len(m.scores)/width, m.scene.Lines) && from < to; y++ {
		out := m.scores[(y-top)*width+from-left:][:to-from]
		across, along := m.across[y*m.scene.Width+from:][:len(out)], m.along[y*m.scene.Width+from:][:len(out)]
		for i := range out {
			out[i] += nx*across[i] + ny*along[i]
		}
	}
}

func normalsOf(points []r2.Point) []r2.Point {
	normals := make([]r2.Point, len(points))
	for i := range points {
		normals[i] = points[min(i+1, len(points)-1)].Sub(points[max(i-1, 0)]).Ortho().Normalize()
	}
	return normals
}

// bendOf returns the least mean square of the normals along any direction: 0 for a straight line, and a half for a circle.
func bendOf(normals []r2.Point) float64 {
	var doubled r2.Point
	for _, n := range normals {
		doubled = doubled.Add(r2.Point{X: n.X*n.X - n.Y*n.Y, Y: 2 * n.X * n.Y})
	}
	return (1 - doubled.Norm()/float64(len(normals))) / 2
}

// peaksOf returns the best few local maxima of the scores' sizes, to a fraction of a pixel.
func peaksOf(scores []float32, width int) (places []r2.Point) {
	type peak struct {
		at    r2.Point
		score float64
	}
	var peaks []peak
	size := func(i int) float64 { return math.Abs(float64(scores[i])) }
	for i := width + 1; i < len(scores)-width-1; i++ {
		score := size(i)
		if score < leastScore || i%width == 0 || i%width == width-1 ||
			slices.ContainsFunc([]int{1, width - 1, width, width + 1}, func(step int) bool { return size(i-step) >= score || size(i+step) > score }) {
			continue
		}
		vertex := func(step int) float64 {
			return (size(i+step) - size(i-step)) / (4*score - 2*size(i+step) - 2*size(i-step))
		}
		peaks = append(peaks, peak{r2.Point{X: float64(i%width) + vertex(1), Y: float64(i/width) + vertex(width)}, score})
	}
	slices.SortStableFunc(peaks, func(a, b peak) int { return cmp.Compare(b.score, a.score) })
	const apart = 5 // pixels
	for _, p := range peaks {
		if len(places) < mostPeaks && p.score >= peakShare*peaks[0].score &&
			!slices.ContainsFunc(places, func(other r2.Point) bool { return other.Sub(p.at).Norm() < apart }) {
			places = append(places, p.at)
		}
	}
	return places
}
