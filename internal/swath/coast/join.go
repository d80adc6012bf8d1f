package coast

import (
	"math"
	"slices"
)

// joined returns the lines with each only once, and with those that meet end to end as one.
// A file may cut its coast anywhere, down to single segments, in any order and direction.
func (l Lines) joined() (whole Lines) {
	l = l.distinct()
	ends := endsOf(l)
	for i, line := range l {
		if ends.used[i] {
			continue
		}
		ends.used[i] = true
		line = ends.extend(line)
		slices.Reverse(line)
		line = ends.extend(line)
		slices.Reverse(line)
		whole = append(whole, line)
	}
	return whole
}

// distinct drops the repeats of a line, which would count as more coast.
func (l Lines) distinct() Lines {
	type outline struct {
		points    int
		ends, sum uint64 // the same in both directions
	}
	hash := func(p Point) uint64 {
		h := (uint64(math.Float32bits(p[0]))<<32 | uint64(math.Float32bits(p[1]))) * 0x9E3779B97F4A7C15
		return (h ^ h>>32) * 0x9E3779B97F4A7C15
	}
	seen := make(map[outline]bool, len(l))
	return slices.DeleteFunc(l, func(line []Point) bool {
		o := outline{points: len(line), ends: hash(line[0]) ^ hash(line[len(line)-1])}
		for _, p := range line {
			o.sum += hash(p)
		}
		repeated := seen[o]
		seen[o] = true
		return repeated
	})
}

// place is the same for every way to write a point's longitude.
func (p Point) place() Point { return Point{float32(math.Mod(float64(p[0])+720, 360)), p[1]} }

func isClosed(line []Point) bool { return line[0].place() == line[len(line)-1].place() }

// lineEnds lists the ends of the open lines at each place. Line i has the ends 2i+2 and 2i+3, so that 0 is none.
type lineEnds struct {
	lines Lines
	used  []bool
	first map[Point]int32
	next  []int32
}

func endsOf(lines Lines) *lineEnds {
	e := &lineEnds{lines, make([]bool, len(lines)), map[Point]int32{}, make([]int32, 2*len(lines)+2)}
	for i, line := range slices.Backward(lines) {
		if isClosed(line) {
			continue
		}
		for side, p := range [2]Point{line[0].place(), line[len(line)-1].place()} {
			end := int32(2*i + 2 + side)
			e.first[p], e.next[end] = end, e.first[p]
		}
	}
	return e
}

// extend uses up the lines that lead on from a line's last point.
func (e *lineEnds) extend(line []Point) []Point {
	for !isClosed(line) {
		at := line[len(line)-1].place()
		end := e.first[at]
		if end == 0 {
			break
		}
		e.first[at] = e.next[end]
		if i := end/2 - 1; !e.used[i] {
			e.used[i] = true
			if end%2 == 1 {
				slices.Reverse(e.lines[i])
			}
			line = append(line, e.lines[i][1:]...)
		}
	}
	return line
}
