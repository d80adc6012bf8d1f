package coast

import (
	"math"
	"slices"

	"github.com/golang/geo/r2"

	"github.com/skybeam-project/skybeam/internal/swath/warp"
)

const (
	kmPerDegree = 111.2
	// A piece is piecePoints along the coast, spacing km apart. Each shares half of them with the next. An island or an end has more than half.
	spacing, piecePoints = 2.0, 40
	// longestSegment, in km, is no coast, but a border or the edge of a clipped polygon.
	longestSegment = 100
	// mostPieces bounds the work in one view, for a very fine coastline.
	mostPieces = 20_000
)

// kmBetween is for places that are near each other, with X the longitude.
func kmBetween(a, b r2.Point) float64 {
	return kmPerDegree * math.Hypot(math.Remainder(a.X-b.X, 360)*math.Cos(a.Y*math.Pi/180), a.Y-b.Y)
}

// piecesIn cuts the coast in a box into evenly spaced places.
func (l Lines) piecesIn(box warp.Box) (pieces [][]r2.Point) {
	var piece []r2.Point
	finish := func() {
		if len(piece) > piecePoints/2 {
			pieces = append(pieces, piece)
		}
		piece = nil
	}
	middle, reach := (box.West+box.East)/2, (box.East-box.West)/2
	for _, line := range l {
		for i := 1; i < len(line) && len(pieces) < mostPieces; i++ {
			a, b := r2.Point{X: float64(line[i-1][0]), Y: float64(line[i-1][1])}, r2.Point{X: float64(line[i][0]), Y: float64(line[i][1])}
			if a.Y < box.South || a.Y > box.North || math.Abs(math.Remainder(a.X-middle, 360)) > reach || kmBetween(a, b) > longestSegment {
				finish()
				continue
			}
			steps := math.Ceil(8 * kmBetween(a, b) / spacing)
			for step := range int(steps) {
				p := a.Add(r2.Point{X: math.Remainder(b.X-a.X, 360), Y: b.Y - a.Y}.Mul(float64(step) / steps))
				if len(piece) == 0 || kmBetween(piece[len(piece)-1], p) >= spacing {
					piece = append(piece, p)
				}
				if len(piece) == piecePoints {
					pieces, piece = append(pieces, piece), slices.Clone(piece[piecePoints/2:])
				}
			}
		}
		finish()
	}
	return pieces
}
