package kernel

import (
	"cmp"
	"math"
	"slices"

	"github.com/skybeam-project/skybeam/healpix"
)

// tree is a k-d tree of unit vectors. Each node is cut through the middle of its widest side.
type tree struct {
	points []treePoint
	nodes  []node
	stack  []int32
	candidates
}

type treePoint struct {
	v   [3]float64
	row int32
}

// A node's first child follows it.
type node struct {
	low, high  [3]float64
	start, end int32 // its points
	second     int32 // 0 in a leaf
}

const leafPoints = 24

// build indexes points. With distinct set, rows at one position may be reduced to the lowest.
func (t *tree) build(points healpix.Points, distinct bool) {
	t.points, t.nodes = slices.Grow(t.points[:0], points.Len()), t.nodes[:0]
	for row := range points.Len() {
		t.points = append(t.points, treePoint{points.At(row).Vector(), int32(row)})
	}
	t.addNode(0, int32(points.Len()))
	if !distinct {
		return
	}
	order := func(p, q treePoint) int {
		return cmp.Or(cmp.Compare(points.RA[p.row], points.RA[q.row]), cmp.Compare(points.Dec[p.row], points.Dec[q.row]))
	}
	for i := range t.nodes {
		if n := &t.nodes[i]; n.second == 0 && n.end-n.start > leafPoints {
			same := t.points[n.start:n.end]
			slices.SortFunc(same, func(p, q treePoint) int { return cmp.Or(order(p, q), cmp.Compare(p.row, q.row)) })
			n.end = n.start + int32(len(slices.CompactFunc(same, func(p, q treePoint) bool { return order(p, q) == 0 })))
		}
	}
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
		if n.low[k], n.high[k] = low, high; high-low > n.high[axis]-n.low[axis] {
			axis = k
		}
	}
	at := len(t.nodes)
	t.nodes = append(t.nodes, n)
	if len(points) <= leafPoints || n.high[axis]-n.low[axis] < chordSlack/10 {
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
	chord := 2*math.Sin(radius.Radians()/2) + chordSlack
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

// walk visits the leaves whose squared distance from v is at most *limit, nearer ones first.
func (t *tree) walk(v *[3]float64, limit *float64, visit func([]treePoint)) {
	for t.stack = append(t.stack[:0], 0); len(t.stack) > 0; {
		at := t.stack[len(t.stack)-1]
		t.stack = t.stack[:len(t.stack)-1]
		for distance := t.nodes[at].distance(v); distance <= *limit; {
			n := &t.nodes[at]
			if n.second == 0 {
				visit(t.points[n.start:n.end])
				break
			}
			near, far := at+1, n.second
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

func (t *tree) search(s search) (err error) {
	limit := chordLimit(s.radius)
	t.n = 0
	for probe := 0; probe < s.probes.Len() && err == nil; probe++ {
		v := s.probes.At(probe).Vector()
		t.walk(&v, &limit, func(points []treePoint) {
			for i := 0; i < len(points) && err == nil; i++ {
				t.indexed[t.n], t.probes[t.n] = points[i].row, int32(probe)
				if t.n += count(points[i].distance(&v) <= limit); t.n == batchPairs {
					err = t.flush(s)
				}
			}
		})
	}
	if err != nil {
		return err
	}
	return t.flush(s)
}

// nearest offers the rows that could be within radius of p. Each offer returns the radius that is left.
func (t *tree) nearest(p healpix.Point, radius healpix.Angle, offer func(row int32) healpix.Angle) {
	v, limit := p.Vector(), chordLimit(radius)
	t.walk(&v, &limit, func(points []treePoint) {
		for i := range points {
			if points[i].distance(&v) <= limit {
				limit = chordLimit(offer(points[i].row))
			}
		}
	})
}
