package layout

import (
	"cmp"
	"math"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/skybeam-project/skybeam/healpix"
)

// Routes says which blocks need the second catalogue's rows in a search for nearest rows, where a margin as wide
// as the radius would take in most of the sky. It rests on the Counts of both catalogues: a row need not look
// beyond any cells that surely hold as many partners as it wants.
type Routes struct {
	// Spans cuts the sky, and the blocks that need the rows of span i are Blocks[Starts[i]:Starts[i+1]].
	Spans  Layout
	Starts []int32
	Blocks []int32
	// RulesOutMany says that enough rows are needed by no block to be worth looking for.
	RulesOutMany bool
}

// Of returns the blocks that need a row, which may be none.
func (r *Routes) Of(fineCell healpix.FineCell) []int32 {
	span := r.Spans.BlockOf(fineCell)
	return r.Blocks[r.Starts[span]:r.Starts[span+1]]
}

// appendOthers follows a row's placement in its own block with the others that need it.
func (r *Routes) appendOthers(dst []Placement, fineCell healpix.FineCell) []Placement {
	own, blocks := dst[len(dst)-1], r.Of(fineCell)
	for _, block := range blocks {
		if block != own.Block {
			dst = append(dst, Placement{own.Row, block})
		}
	}
	return dst
}

// Route sets the Routes for a search within a radius, on so many cores. Wanted is how many nearest rows each catalogue's rows look for, or 0.
func (l *Layout) Route(counts [2]*Counts, wanted [2]int64, radius healpix.Angle, cores int) {
	var work errgroup.Group
	work.SetLimit(cores)
	var faces [2][]*patch
	for catalogue, c := range counts {
		work.Go(func() error {
			faces[catalogue] = patchesOf(c.sorted(), c.Order, 0)
			return nil
		})
	}
	_ = work.Wait() // nothing fails
	var routers []*router
	for catalogue := range faces {
		for i := 0; i < len(faces[catalogue]) && wanted[catalogue] > 0; i++ {
			r := &router{layout: l, limit: 2 * math.Sin(min(radius, 180).Radians()/2), wanted: wanted[catalogue], secondAsks: catalogue == 1}
			r.needs, routers = make([][]healpix.Span, l.Blocks()), append(routers, r)
			work.Go(func() error {
				r.visit(faces[catalogue][i], faces[1-catalogue])
				return nil
			})
		}
	}
	_ = work.Wait()
	l.Routes = routesOf(routers, l.Blocks())
	l.Routes.RulesOutMany = l.Routes.unneededShare(counts[1]) > 0.2
}

// unneededShare returns about the share of the counted rows that no block needs.
func (r *Routes) unneededShare(c *Counts) float64 {
	const sampled = 4096
	var unneeded, all int64
	for i := 0; i < len(c.Slots); i += len(c.Slots)/sampled + 1 {
		count := c.Slots[i]
		all += count.Rows
		if len(r.Of(healpix.Cell{Order: c.Order, Index: count.Index}.Span().First)) == 0 {
			unneeded += count.Rows
		}
	}
	return float64(unneeded) / float64(max(all, 1))
}

// router walks down the patches of the catalogue that asks, each with the patches of the other that may hold its nearest rows.
// Its distances are chords, for which the triangle inequality holds too.
type router struct {
	layout     *Layout
	limit      float64
	wanted     int64
	secondAsks bool
	needs      [][]healpix.Span // of each block
	stack      []*patch
	measured   []measured
}

type measured struct {
	*patch
	nearest, furthest float64
}

// mostCandidates stops the walk where a patch is already small beside the distance to its partners.
const mostCandidates = 384

func (r *router) visit(asking *patch, candidates []*patch) {
	base := len(r.stack)
	defer func() { r.stack = r.stack[:base] }()
	for {
		candidates = r.prune(asking, candidates)
		if r.isWithinOneBlock(asking, candidates) || len(candidates) > mostCandidates {
			r.note(asking, candidates)
			return
		}
		start := len(r.stack)
		for _, c := range candidates {
			if c.isLeaf() || c.Order > asking.Order && !asking.isLeaf() || c.Order > asking.Order+1 {
				r.stack = append(r.stack, c)
			} else {
				r.stack = append(r.stack, c.parts()...)
			}
		}
		finer := r.stack[start:]
		switch {
		case !asking.isLeaf():
			for _, part := range asking.parts() {
				r.visit(part, finer)
			}
			return
		case len(finer) == len(candidates):
			r.note(asking, candidates)
			return
		}
		candidates = finer
	}
}

// prune returns the candidates that are not wholly beyond others which have enough rows, nor beyond the radius.
func (r *router) prune(asking *patch, candidates []*patch) []*patch {
	const rounding = 1e-12
	r.measured = r.measured[:0]
	bound, least := r.limit, math.Inf(1)
	var surest *patch // the nearest that has enough rows by itself
	for _, c := range candidates {
		apart, radii := c.centre.Sub(asking.centre).Norm(), asking.radius+c.radius+rounding
		r.measured = append(r.measured, measured{c, apart - radii, apart + radii})
		if apart+radii < least {
			least = apart + radii
		}
		if c.rows >= r.wanted && apart+radii < bound {
			bound, surest = apart+radii, c
		}
	}
	if least < bound { // several nearer ones may have enough between them
		slices.SortFunc(r.measured, func(a, b measured) int { return cmp.Compare(a.furthest, b.furthest) })
		for i, rows := 0, int64(0); i < len(r.measured) && rows < r.wanted; i++ {
			rows += r.measured[i].rows
			if rows >= r.wanted {
				bound = min(bound, r.measured[i].furthest)
			}
		}
	}
	const far = 8 // radii of the asking patch
	start, isFar := len(r.stack), surest != nil && bound > far*asking.radius
	for _, m := range r.measured {
		if m.nearest <= bound && (!isFar || !surest.hides(m.patch, asking)) {
			r.stack = append(r.stack, m.patch)
		}
	}
	return r.stack[start:]
}

// isWithinOneBlock reports that nothing finer would spare a copy. A patch of few rows goes on, to rule out the rows that it does not need.
func (r *router) isWithinOneBlock(asking *patch, candidates []*patch) bool {
	const fewTimes = 64
	block, rows := r.layout.Span(int(r.layout.BlockOf(asking.Span().First))), int64(0)
	for _, c := range candidates {
		if span := c.Span(); span.First < block.First || span.End > block.End {
			return false
		}
		rows += c.rows
	}
	return asking.Span().End <= block.End && rows <= fewTimes*r.wanted*int64(len(candidates))*asking.rows
}

func (r *router) note(asking *patch, candidates []*patch) {
	for _, c := range candidates {
		first, second := asking, c
		if r.secondAsks {
			first, second = c, asking
		}
		span := first.Span()
		for block := r.layout.BlockOf(span.First); r.layout.Bounds[block] < span.End; block++ {
			if second.neededBy.Load() != block+1 {
				r.needs[block] = append(r.needs[block], second.Span())
				second.neededBy.Store(block + 1)
			}
		}
	}
}

// routesOf sweeps along the fine cells, past the ends of what each block needs.
func routesOf(routers []*router, blocks int) *Routes {
	type edge struct {
		at    healpix.FineCell
		block int32
	}
	var edges []edge
	for block := range blocks {
		var spans []healpix.Span
		for _, r := range routers {
			spans = append(spans, r.needs[block]...)
		}
		for _, span := range healpix.NewCoverage(spans) {
			edges = append(edges, edge{span.First, int32(block)}, edge{span.End, int32(block)})
		}
	}
	slices.SortFunc(edges, func(a, b edge) int { return cmp.Compare(a.at, b.at) })
	routes := &Routes{}
	var open []int32
	for at := healpix.FineCell(0); at < healpix.FineCells; {
		for ; len(edges) > 0 && edges[0].at == at; edges = edges[1:] {
			if i, isOpen := slices.BinarySearch(open, edges[0].block); isOpen {
				open = slices.Delete(open, i, i+1)
			} else {
				open = slices.Insert(open, i, edges[0].block)
			}
		}
		routes.Spans.Bounds, routes.Starts = append(routes.Spans.Bounds, at), append(routes.Starts, int32(len(routes.Blocks)))
		routes.Blocks, at = append(routes.Blocks, open...), healpix.FineCells
		if len(edges) > 0 {
			at = edges[0].at
		}
	}
	routes.Spans.Bounds, routes.Starts = append(routes.Spans.Bounds, healpix.FineCells), append(routes.Starts, int32(len(routes.Blocks)))
	routes.Spans.MakeGuide()
	return routes
}
