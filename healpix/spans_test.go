package healpix_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/skybeam-project/skybeam/healpix"
)

func TestSpansHoldEveryPointWithinReach(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 7))
	for range 30_000 {
		p, reach, order := awkwardPoint(r), anyReach(r), r.IntN(healpix.MaxOrder+1)
		if r.IntN(2) == 0 { // a corner of a cell, where the box meets four of them
			p = healpix.CellAt(p, r.IntN(order+1)).At(float64(r.IntN(2)), float64(r.IntN(2)))
		}
		p = stepFrom(r, p, reach*healpix.Angle(r.IntN(3))*healpix.Angle(r.Float64()))
		// What the list already has is no reason to leave a span out.
		before := healpix.CellAt(p, order).Span()
		spans := healpix.NewMargin(reach).Spans([]healpix.Span{before}, healpix.FineCellAt(p), order)
		if spans[0] != before || len(spans) > 1+12 {
			t.Fatalf("%v within %v at order %d: %v", p, reach, order, spans)
		}
		for range 8 {
			q := stepFrom(r, p, reach*healpix.Angle(min(2*r.Float64(), 1)))
			if !slices.ContainsFunc(spans[1:], spanAt(q).Overlaps) && healpix.Separation(p, q) <= reach {
				t.Fatalf("%v is within %v of %v, but in no span of order %d", q, reach, p, order)
			}
		}
	}
}

func TestAPointWellInsideACellHasOnlyItsSpan(t *testing.T) {
	cell := healpix.Cell{Order: 10, Index: 1234567}
	if spans := healpix.NewMargin(healpix.Arcsec).Spans(nil, healpix.FineCellAt(cell.At(0.5, 0.5)), cell.Order); !slices.Equal(spans, []healpix.Span{cell.Span()}) {
		t.Errorf("got %v", spans)
	}
}
