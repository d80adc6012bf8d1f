package healpix

// Footprint is the cells of one order that lie near any of some points. Unlike a
// Coverage it has a fixed size, and takes points quickly in any order.
type Footprint struct {
	Order int
	Bits  []uint64
}

// NewFootprint returns an empty footprint for points that usually have this reach.
func NewFootprint(reach Angle) *Footprint {
	const finest = 10 // cells of 3.4 arcmin, in 1.5 MiB
	order := min(max(NewMargin(reach).Order(), 0), finest)
	return &Footprint{order, make([]uint64, (12<<(2*order)+63)/64)}
}

// Add marks the cells within a margin of a fine cell.
func (f *Footprint) Add(fineCell FineCell, margin Margin) {
	first, end := margin.Bounds(fineCell)
	if own := fineCell.Cell(f.Order); own.Span().First <= first && end <= own.Span().End {
		f.Bits[own.Index/64] |= 1 << (own.Index % 64)
		return
	}
	for _, cell := range margin.Cover(make([]Cell, 0, 12), fineCell) {
		for word, mask := range f.words(cell.Span()) {
			f.Bits[word] |= mask
		}
	}
}

// words yields the words that a span's cells are in, each with the mask of those cells.
func (f *Footprint) words(s Span) func(yield func(word, mask uint64) bool) {
	first, last := s.First.Cell(f.Order).Index, (s.End - 1).Cell(f.Order).Index
	return func(yield func(word, mask uint64) bool) {
		for word, mask := first/64, ^uint64(0)<<(first%64); word <= last/64; word, mask = word+1, ^uint64(0) {
			if word == last/64 {
				mask &= ^uint64(0) >> (63 - last%64)
			}
			if !yield(word, mask) {
				return
			}
		}
	}
}

// Overlaps reports whether a marked cell has a fine cell of s, which must not be empty.
func (f *Footprint) Overlaps(s Span) bool {
	for word, mask := range f.words(s) {
		if f.Bits[word]&mask != 0 {
			return true
		}
	}
	return false
}

// Merge adds a footprint of the same order.
func (f *Footprint) Merge(other *Footprint) {
	for i, word := range other.Bits {
		f.Bits[i] |= word
	}
}
