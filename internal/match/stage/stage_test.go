package stage_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/match/find"
	"github.com/skybeam-project/skybeam/internal/match/plan"
	"github.com/skybeam-project/skybeam/internal/match/rule"
	"github.com/skybeam-project/skybeam/internal/match/stage"
	"github.com/skybeam-project/skybeam/internal/source/partition"
	"github.com/skybeam-project/skybeam/internal/testkit"
	"github.com/skybeam-project/skybeam/internal/testkit/brute"
	"github.com/skybeam-project/skybeam/internal/testkit/inmemory"
)

const radius = 0.002

// inOrder returns a join's rows as "a,b": by A, best first, and then those of B alone.
func inOrder(rows []brute.Pair) (lines []string) {
	slices.SortStableFunc(rows, func(p, q brute.Pair) int { return cmp.Compare(uint(p.A), uint(q.A)) })
	for _, p := range rows {
		lines = append(lines, strings.ReplaceAll(fmt.Sprint(p.A, ",", p.B), "-1", ""))
	}
	return lines
}

func ids(t *testing.T, rows testkit.Table) (lines []string) {
	b := rows.Column(t, "id_2")
	for i, a := range rows.Column(t, "id_1") {
		lines = append(lines, a+","+b[i])
	}
	return lines
}

func TestTheStagesGiveTheRowsOfBruteForceInOrder(t *testing.T) {
	random, copies := rand.New(rand.NewPCG(1, 1)), int64(0)
	for trial := range 20 { // every mode with every join
		centre, dir := brute.Centres[trial%len(brute.Centres)], ""
		if trial%11 == 4 {
			dir = t.TempDir()
		}
		a, b := brute.Field(random, centre, 0.01, 100+random.IntN(50), 360), brute.Field(random, centre, 0.01, 100+random.IntN(50), 180)
		o := plan.Options{Radius: radius, Find: find.OfPairs()[trial%5], Join: []string{"1and2", "all1", "all2", "1or2"}[trial%4], Diagnose: trial%3 == 0}
		work := inmemory.Workspace(t, dir)
		p := inmemory.Plan(t, work, o, inmemory.Spec(a, 3), inmemory.Spec(b, 2))
		p.BlockRows = 30
		job := inmemory.Match(t, work, p)
		want := inOrder(brute.Join(brute.Choose(brute.Pairs(a, b, brute.Within(radius), false), string(o.Find), 1), o.Join, len(a), len(b)))
		if got := ids(t, job.Rows); !slices.Equal(got, want) {
			t.Fatalf("trial %d, %+v:\n got %v\nwant %v", trial, o, got, want)
		}
		if done := work.Progress.Done(); done[stage.Partitioning] != int64(len(a)+len(b)) || done[stage.Surveying] != int64(min(len(a), len(b))) || done[stage.Matching] > stage.AllBlocks {
			t.Errorf("trial %d: the progress is %v", trial, done)
		}
		copies += job.Tally.Counts[partition.CopiedRows]
	}
	if copies == 0 {
		t.Error("no row was on a border")
	}
}

func TestAFewRowsThatReachFarFindTheirPartnersWithoutWideningEveryMargin(t *testing.T) {
	random, work := rand.New(rand.NewPCG(1, 2)), inmemory.Workspace(t, "")
	var stars [2][]brute.Star
	for i := range stars {
		for row := range 400 {
			stars[i] = append(stars[i], brute.Star{RA: 100 + random.Float64(), Dec: random.Float64(), Extra: []float64{10 + float64(row%100/99*900)}})
		}
	}
	request, err := (&plan.Options{}).Check([]rule.Options{{Error: "e:arcsec"}, {Error: "e:arcsec"}})
	testkit.Must(t, err)
	p := inmemory.Open(t, work, request, inmemory.Spec(stars[0], 2, "e"), inmemory.Spec(stars[1], 2, "e"))
	p.BlockRows = 50
	job := inmemory.Match(t, work, p)
	want := inOrder(brute.Pairs(stars[0], stars[1], func(a, b brute.Star) (float64, float64, bool) {
		sep := a.Vector().Angle(b.Vector())
		score := sep * 3600 / (a.Extra[0] + b.Extra[0])
		return sep, score, score <= 1
	}, false))
	if got := ids(t, job.Rows); !slices.Equal(got, want) || len(job.Blocks.Discs) != 4 || job.Blocks.Reach > healpix.Arcmin || job.Blocks.Blocks() < 8 {
		t.Errorf("%d rows, not %d, from %d blocks of reach %v with %d discs", len(got), len(want), job.Blocks.Blocks(), job.Blocks.Reach, len(job.Blocks.Discs))
	}
}

func TestTheSurveyKeepsRowsWithNoPartnerOutOfTheBlocks(t *testing.T) {
	work, many := inmemory.Workspace(t, ""), make([]brute.Star, 1000)
	for i := range many {
		many[i] = brute.Star{RA: float64(i) / 3, Dec: 10}
	}
	job := inmemory.Match(t, work, inmemory.Plan(t, work, plan.Options{}, inmemory.Spec(many, 2), inmemory.Spec(many[500:510], 1)))
	if sent := job.Census.Matchable[0]; len(job.Rows.Rows) != 10 || sent > 100 {
		t.Errorf("%d rows were sent for %d pairs", sent, len(job.Rows.Rows))
	}
}

func TestAnIndexGivesTheRowsOfItsFile(t *testing.T) {
	work, index, file := inmemory.Workspace(t, ""), inmemory.Stored(t, "20f0650/index"), inmemory.Stored(t, "stars.csv")
	for i, name := range find.OfPairs() {
		// The index has a margin of 30 arcseconds.
		o := plan.Options{Radius: healpix.Angle(25+i%2*35) * healpix.Arcsec, Find: name, Join: []string{"outer", "inner", "left"}[i%3]}
		p := inmemory.Plan(t, work, o, index)
		got, want := inmemory.Match(t, work, p), inmemory.Match(t, work, inmemory.Plan(t, work, o, file))
		if !p.Stored() || len(want.Rows.Rows) == 0 || !slices.Equal(ids(t, got.Rows), ids(t, want.Rows)) {
			t.Errorf("%+v: %d rows are not the %d expected", o, len(got.Rows.Rows), len(want.Rows.Rows))
		}
		testkit.Must(t, stage.CheckDone(p, got.Tally))
		if got.Tally.Count(plan.BlockCount, 1); stage.CheckDone(p, got.Tally) == nil {
			t.Error("a block that was not matched goes unnoticed")
		}
	}
}

func TestADaterFindsTheSpanOfAllTheSplits(t *testing.T) {
	work := inmemory.Workspace(t, "")
	var seen []brute.Star
	for _, year := range []float64{2005, 1998.5, 2010, 2021.25, 2001, 2002} {
		seen = append(seen, brute.Star{RA: 100, Extra: []float64{year}})
	}
	request, err := (&plan.Options{}).Check([]rule.Options{{Epoch: "2016", Motion: "pmra,pmdec:mas/yr"}, {Epoch: "year"}})
	testkit.Must(t, err)
	p := inmemory.Open(t, work, request, inmemory.Spec([]brute.Star{{RA: 100, Extra: []float64{1, 1}}}, 1, "pmra", "pmdec"), inmemory.Spec(seen, 3, "year"))
	var span rule.Span
	inmemory.Lanes(t, inmemory.Tasks(p.DatedSplits()), func() *stage.Dater { return stage.NewDater(work, p) }, span.Merge)
	if span != (rule.Span{From: 1998.5, To: 2021.25}) || !p.Shape().Dated {
		t.Errorf("got %+v", span)
	}
}
