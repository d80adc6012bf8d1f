package healpix

import "slices"

// Spans appends to dst the spans of a few cells that together hold every point within reach of a fine cell.
// The cells are of the given order, or of the finest that is wider than the margin's box. Near the edge of a face they are those of Cover.
func (m Margin) Spans(dst []Span, fineCell FineCell, order int) []Span {
	const xs, ys = 0x0155555555555555, 0x02aaaaaaaaaaaaaa
	first, end := m.Bounds(fineCell)
	order = min(order, m.Order()-1)
	if end-first == FineCells || order < 0 {
		for _, cell := range m.Cover(make([]Cell, 0, 12), fineCell) {
			dst = append(dst, cell.Span())
		}
		return dst
	}
	// The box is no wider than a cell, so the cells of its corners are all that it touches.
	last, start := end-1, len(dst)
	for _, corner := range [...]FineCell{first, first&^xs | last&xs, first&^ys | last&ys, last} {
		if span := corner.Cell(order).Span(); !slices.Contains(dst[start:], span) {
			dst = append(dst, span)
		}
	}
	return dst
}
