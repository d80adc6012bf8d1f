package text

import "errors"

var errTimes = errors.New("it has several angles or times, of which more than one pair could be its position; give the Dec its sign, or name the columns in a first line")

// passTimes returns the position of a line whose first one lacks a sign or seconds, and so may be made of times.
func (l *list) passTimes(first place, words []span, buf []byte) (place, error) {
	// Under a header, only a name of several words can make a time seem to be the RA.
	if l.named && (l.before < 2 || first.signed || !l.openEnded && len(words)-first.end == l.after) {
		return first, nil
	}
	places := []place{first}
	for at := first.ra + 1; at < len(words); at++ {
		for each := 1; each <= 3; each++ {
			// Plain numbers often look like a position in several words.
			if each > 1 && !first.isCompact() && (each == 2 || at < first.end) {
				continue
			}
			p, ok := l.placeAt(words, buf, at, each)
			if ok && (each == 1 || p.signed || each == 3 && first.isCompact()) {
				places = append(places, p)
			}
		}
	}
	best := first
	for _, p := range places {
		if p.outranks(best) && (p.isCompact() || !first.hasSeconds) {
			best = p
		}
	}
	if l.named {
		return best, nil
	}
	for _, p := range places {
		if p != best && !best.outranks(p) && (p.ra < best.end || !best.signed || !best.hasSeconds) {
			return first, errTimes
		}
	}
	return best, nil
}

// isCompact reports whether each coordinate is one word.
func (p place) isCompact() bool { return p.dec == p.ra+1 }

// outranks reports whether a place has a sign or seconds that another lacks, and lacks neither where the other has it.
func (p place) outranks(other place) bool {
	return (p.signed || !other.signed) && (p.hasSeconds || !other.hasSeconds) && (p.signed != other.signed || p.hasSeconds != other.hasSeconds)
}
