package healpix_test

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/skybeam-project/skybeam/healpix"
)

func TestALargeMOCHasASmallCoverAndSmallJSON(t *testing.T) {
	for seed := range uint64(3) {
		r := rand.New(rand.NewPCG(seed, 10))
		spans, order := make([]healpix.Span, 100_000+r.IntN(100_000)), 11+r.IntN(10)
		for i := range spans {
			spans[i] = healpix.Cell{Order: order, Index: r.Uint64N(4 << (2 * order))}.Span() // on four of the twelve faces
		}
		moc := healpix.NewCoverage(spans)
		region := healpix.Region{MOC: &healpix.MOC{Coverage: moc}}
		if cover := region.Cover(); len(cover) > 1<<16 || cover.Share() > 1./3 || !slices.Equal(cover.Intersect(moc), moc) {
			t.Errorf("seed %d: the cover has %d spans and %v of the sky, or misses a part", seed, len(cover), cover.Share())
		}
		before, err := json.Marshal(region)
		moc[r.IntN(len(moc))].End--
		after, _ := json.Marshal(region)
		if err != nil || len(before) > 200 || bytes.Equal(before, after) {
			t.Errorf("seed %d: the JSON is %.200s, and after a change %.200s: %v", seed, before, after, err)
		}
	}
}

// An index knows the rows that it was given by this text.
func TestASmallMOCIsGivenInFull(t *testing.T) {
	got, err := json.Marshal(healpix.Region{MOC: &healpix.MOC{Coverage: healpix.Coverage{{First: 1, End: 5}}}})
	if want := `{"MOC":{"Coverage":[{"First":1,"End":5}]}}`; err != nil || string(got) != want {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}
