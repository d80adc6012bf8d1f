package meteor

import "slices"

// Parity is what Reed-Solomon said of a frame, or of the worst frame of a packet. The lower is trusted more.
type Parity uint8

const (
	passed    Parity = iota
	unchecked        // it was recorded without its parity
	failed           // and is kept only if parity is ignored
)

// placedPart is a Part, and where it begins in its stream.
type placedPart struct {
	*Part
	at int64
}

// partsWithin returns the parts that have some of a range.
func (s *Stream) partsWithin(from, to int64) (parts []placedPart) {
	var at int64
	for i := range s.Files {
		file := &s.Files[i]
		if file.Symbols == 0 {
			at += file.Size
		}
		for j := range file.Parts {
			part := &file.Parts[j]
			if at < to && at+part.Size > from {
				parts = append(parts, placedPart{part, at})
			}
			at += part.Size
		}
	}
	return parts
}

// parityAt returns that of a bare VCDU, which was checked only if it came from soft symbols.
func (s *scanner) parityAt(at int64) Parity {
	for _, part := range s.parts {
		if at < part.at || at >= part.at+part.Size {
			continue
		}
		if _, found := slices.BinarySearch(part.Failed, at-part.at); found {
			return failed
		}
		return passed
	}
	return unchecked
}
