package kernel

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/skybeam-project/skybeam/healpix"
)

// tree is a k-d tree of unit vectors. Each node is cut through the middle of its widest side.
//
// Many rows at one position are one point, with a pile of rows under it. Rows
// can be removed; a node learns that it is empty when it is next visited.
type tree struct {
	ctx    context.Context
	points []treePoint
	nodes  []node
	below  []int32 // for each row, the next in its pile, or none
	stack  []int32
	candidates
}

type treePoint struct {
	v   [3]float64
	row int32 // the top of its pile
}

const none = -1

// A node's first child follows it.
type node struct {
	low, high  [3]float64
	start, end int32 // its points
	second     int32 // 0 in a bucket
}

const bucketPoints = 24

// build indexes points. A pile is in the order of the rows' numbers, if they are given.
func (t *tree) build(points healpix.Points, numbers []uint64) error {
	t.points, t.nodes, t.below = slices.Grow(t.points[:0], points.Len()), t.nodes[:0], slices.Grow(t.below[:0], points.Len())
	for row := range points.Len() {
		t.points, t.below = append(t.points, treePoint{points.At(row).Vector(), int32(row)}), append(t.below, none)
	}
	t.addNode(0, int32(points.Len()))
	if err := stopped(t.ctx); err != nil {
		return err
	}
	for i := range t.nodes {
		if n := &t.nodes[i]; n.second == 0 && n.end-n.start > bucketPoints {
			n.end = n.start + t.pileUp(t.points[n.start:n.end], points, numbers)
		}
	}
	return nil
}

// pileUp leaves one of crowd for each position, and returns how many that is.
func (t *tree) pileUp(crowd []treePoint, points healpix.Points, numbers []uint64) (piles int32) {
	slices.SortFunc(crowd, func(p, q treePoint) int {
		if a, b := points.At(int(p.row)), points.At(int(q.row)); a != b {
			return cmp.Or(cmp.Compare(a.RA, b.RA), cmp.Compare(a.Dec, b.Dec))
		} else if numbers != nil {
			return cmp.Compare(numbers[p.row], numbers[q.row])
		}
		return cmp.Compare(p.row, q.row)
	})
	above := int32(none)
	for _, p := range crowd {
		if above != none && points.At(int(above)) == points.At(int(p.row)) {
			t.below[above] = p.row
		} else {
			crowd[piles] = p
			piles++
		}
		above = p.row
	}
	return piles
}

func (t *tree) addNode(start, end int32) {
	n := node{low: [3]float64{2, 2, 2}, high: [3]float64{-2, -2, -2}, start: start, end: end}
	points, axis := t.points[start:end], 0
	for k := range 3 {
		low, high := n.low[k], n.high[k]
		for i := range points {
			if points[i].v[k] < low {
				low = points[i].v[k]
			}
			if points[i].v[k] > high {
				high = points[i].v[k]
			}
		}
		n.low[k], n.high[k] = low, high
		if high-low > n.high[axis]-n.low[axis] {
			axis = k
		}
	}
	at := len(t.nodes)
	t.nodes = append(t.nodes, n)
	if len(points) <= bucketPoints || n.high[axis]-n.low[axis] < chordSlack/10 || t.ctx.Err() != nil {
		return
	}
	middle, below := (n.low[axis]+n.high[axis])/2, 0
	for i, p := range points {
		points[i], points[below] = points[below], p
		below += count(p.v[axis] < middle)
	}
	t.addNode(start, start+int32(below))
	t.nodes[at].second = int32(len(t.nodes))
	t.addNode(start+int32(below), end)
}

// chordSlack is far more than the rounding in a chord between unit vectors.
const chordSlack = 1e-14

// chordLimit bounds the squared chord between points that are within radius.
func chordLimit(radius healpix.Angle) float64 {
	chord := 2*math.Sin(min(radius, 180).Radians()/2) + chordSlack
	return chord * chord
}

func (p *treePoint) distance(v *[3]float64) float64 {
	x, y, z := p.v[0]-v[0], p.v[1]-v[1], p.v[2]-v[2]
	return x*x + y*y + z*z
}

// distance returns the square of the distance from v to the node's box.
func (n *node) distance(v *[3]float64) (sum float64) {
	for k := range 3 {
		below, above := n.low[k]-v[k], v[k]-n.high[k]
		outside := (below + math.Abs(below) + above + math.Abs(above)) / 2
		sum += outside * outside
	}
	return sum
}

func (n *node) isEmpty() bool { return n.start == n.end }

// empty also moves the box out of every search's reach.
func (n *node) empty() { n.end, n.low[0] = n.start, 8 }

// walk visits the points whose squared distance from v is at most *limit, in nearer buckets first.
// visit returns false to remove the point.
func (t *tree) walk(v *[3]float64, limit *float64, visit func(*treePoint) bool) {
	for t.stack = append(t.stack[:0], 0); len(t.stack) > 0; {
		at := t.stack[len(t.stack)-1]
		t.stack = t.stack[:len(t.stack)-1]
		for distance := t.nodes[at].distance(v); distance <= *limit; {
			n := &t.nodes[at]
			if n.second == 0 {
				t.visitBucket(n, v, limit, visit)
				break
			}
			near, far := at+1, n.second
			if t.nodes[near].isEmpty() && t.nodes[far].isEmpty() {
				n.empty()
			}
			toNear, toFar := t.nodes[near].distance(v), t.nodes[far].distance(v)
			if toFar < toNear {
				near, far, toNear, toFar = far, near, toFar, toNear
			}
			if toFar <= *limit {
				t.stack = append(t.stack, far)
			}
			at, distance = near, toNear
		}
	}
}

func (t *tree) visitBucket(n *node, v *[3]float64, limit *float64, visit func(*treePoint) bool) {
	for i := n.start; i < n.end; {
		if p := &t.points[i]; p.distance(v) > *limit || visit(p) {
			i++
		} else {
			n.end--
			*p = t.points[n.end]
		}
	}
	if n.isEmpty() {
		n.empty()
	}
}

func (t *tree) search(s sweep) (err error) {
	limit := chordLimit(s.radius)
	t.n = 0
	for probe := 0; probe < s.probes.Len() && err == nil; probe++ {
		err = stopped(t.ctx)
		v := s.probes.At(probe).Vector()
		t.walk(&v, &limit, func(p *treePoint) bool {
			for row := p.row; row != none && err == nil; row = t.below[row] {
				t.indexed[t.n], t.probes[t.n] = row, int32(probe)
				t.n++
				if t.n == batchPairs {
					err = t.flush(s)
				}
			}
			return true
		})
	}
	if err != nil {
		return err
	}
	return t.flush(s)
}
