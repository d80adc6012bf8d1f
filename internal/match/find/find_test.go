package find_test

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/engine/budget"
	"github.com/skybeam-project/skybeam/internal/engine/layout"
	"github.com/skybeam-project/skybeam/internal/engine/pack"
	"github.com/skybeam-project/skybeam/internal/match/find"
	"github.com/skybeam-project/skybeam/internal/match/kernel"
	"github.com/skybeam-project/skybeam/internal/match/rule"
	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/internal/testkit"
	"github.com/skybeam-project/skybeam/internal/testkit/brute"
	"github.com/skybeam-project/skybeam/internal/testkit/inmemory"
	"github.com/skybeam-project/skybeam/schema"
)

const radius = 0.002

var fields = []schema.Field{{Type: schema.Float64}, {Type: schema.Float64}, {Type: schema.Uint64}}

// recorder is a Result that notes row numbers, and adds the second catalogue's rows that are in no pair as a join would.
type recorder struct {
	*find.Block
	a      *rule.Rows
	taken  map[uint64]bool
	pairs  [3][]brute.Pair // with each catalogue
	groups map[int]find.Group
}

func (r *recorder) Join(choose func(pack.Range, *rule.Rows) error) error {
	r.taken = map[uint64]bool{}
	err := r.EachWindow(0, func(window pack.Range, a *rule.Rows) error {
		if r.a = a; !r.IsSky() {
			return nil
		}
		return choose(window, a)
	})
	if err != nil || !r.Choice.Join.B {
		return err
	}
	return r.EachWindow(1, func(_ pack.Range, b *rule.Rows) error {
		isPaired, err := r.PairedAnywhere(b.Numbers)
		for row, number := range b.Numbers {
			if !r.taken[number] && !isPaired(number) && r.IsHome(b, row) {
				r.pairs[1] = append(r.pairs[1], brute.Pair{A: brute.Absent, B: int(number)})
			}
		}
		return err
	})
}

func (r *recorder) add(catalogue int, a int32, b uint64, sep healpix.Angle) {
	r.taken[b], r.pairs[catalogue] = true, append(r.pairs[catalogue], brute.Pair{A: int(r.a.Numbers[a]), B: int(b), Sep: sep.Degrees()})
}

func (r *recorder) AddPairs(_ pack.Range, b *rule.Rows, p kernel.Pairs) error {
	for i, a := range p.A {
		r.add(1, a, b.Numbers[p.B[i]], p.Sep[i])
	}
	return nil
}

func (r *recorder) AddTuples(t *find.Tuples) error {
	for i, partners := range t.Others {
		batch, places, err := r.Inputs[i+1].Pick(partners.Rows)
		if err != nil {
			return err
		}
		for at, place := range places {
			if place >= 0 {
				r.add(i+1, t.A[at], r.Rule.View(i+1, batch).Numbers[place], partners.Sep[at])
			}
		}
	}
	return nil
}

func (*recorder) AddObjects(*find.Objects) error { return errors.New("these tests make no objects") }

func (r *recorder) AddMembers(m *find.Members) error {
	for _, row := range m.Rows {
		number := int(r.Rule.View(0, r.Inputs[0].Window).Numbers[row])
		if _, twice := r.groups[number]; twice {
			return fmt.Errorf("row %d is given twice", number)
		}
		r.groups[number] = m.Groups[row]
	}
	return nil
}

// choose takes catalogues through a mode. The trial decides the blocks and the windows.
func choose(t *testing.T, trial int, c find.Choice, catalogues ...[]brute.Star) (r *recorder, messages int) {
	var sample []healpix.FineCell
	for _, s := range catalogues[0] {
		if !math.IsNaN(s.RA) {
			sample = append(sample, healpix.FineCellAt(healpix.Point{RA: s.RA, Dec: s.Dec}))
		}
	}
	work, sky := inmemory.Workspace(t, ""), layout.New(sample, []int{12, 12, 1}[trial%3], radius, 0, nil)
	work.Slabs = budget.NewPool(4 << 20) // small slabs, so that a block has many segments
	s := find.Setting{Choice: c, Rule: &rule.Rule{Radius: radius, Catalogues: make([]rule.Terms, len(catalogues))}, Layout: &sky, WindowBytes: []int64{400, 1 << 20}[trial%2]}
	var runs []*pack.Run
	for i, stars := range catalogues {
		run := pack.NewRun(i, fields, source.NumberColumn)
		for number, star := range stars {
			schema.Append(&run.Rows[source.RAColumn], star.RA)
			schema.Append(&run.Rows[source.DecColumn], star.Dec)
			schema.Append(&run.Rows[source.NumberColumn], uint64(number))
		}
		if run.Placements = sky.Place(nil, source.PointsOf(run.Rows), 0); i > 0 || c.Traits().Groups {
			run.Placements = sky.Replicate(nil, source.PointsOf(run.Rows), nil, 0)
		}
		run.Beyond, runs, s.Fields = int64(sky.Blocks()), append(runs, run), append(s.Fields, fields)
	}
	packs, err := pack.NewWriter(work).Finish(&schema.Tally{}, sky.Blocks(), runs...)
	testkit.Must(t, err)

	each := func(b *find.Block, packs []schema.Pack, do func(*find.Outbox) error) []schema.Pack {
		out := find.NewOutbox(work, sky.Blocks())
		defer out.Close()
		for _, task := range pack.ByBlock(packs) {
			for task.Portion, task.Portions = 0, int64(1+trial%4); task.Portion < task.Portions; task.Portion++ {
				if c.CrossesBlocks() {
					task.Portions = 1
				}
				b.TurnTo(task)
				testkit.Must(t, b.OpenPacks())
				testkit.Must(t, do(out))
			}
		}
		sent, err := out.Finish(&schema.Tally{})
		testkit.Must(t, err)
		return sent
	}
	r = &recorder{Block: find.NewBlock(work, s), groups: map[int]find.Group{}}
	sent := each(r.Block, packs, func(out *find.Outbox) error {
		if !c.CrossesBlocks() || !r.IsSky() {
			return nil
		}
		return find.ModeOf(c.Find).Propose(r.Block, out)
	})
	if resolver, is := find.ModeOf(c.Find).(find.Resolver); is {
		b := find.NewBlock(work, s.ForResolve())
		sent = each(b, sent, func(out *find.Outbox) error { return resolver.Resolve(b, out) })
	}
	each(r.Block, append(packs, sent...), func(*find.Outbox) error { return find.ModeOf(c.Find).Choose(r.Block, r) })
	return r, len(sent)
}

func field(random *rand.Rand, trial int) []brute.Star {
	return brute.Field(random, brute.Centres[trial%len(brute.Centres)], 0.008, 80+random.IntN(40), 360)
}

func same(got, want []brute.Pair) bool {
	byRows := func(p, q brute.Pair) int { return cmp.Or(p.A-q.A, p.B-q.B) }
	slices.SortFunc(got, byRows)
	slices.SortFunc(want, byRows)
	return slices.EqualFunc(got, want, func(p, q brute.Pair) bool { return byRows(p, q) == 0 && math.Abs(p.Sep-q.Sep) < 1e-11 })
}

func TestEveryModeEqualsBruteForce(t *testing.T) {
	random, messages := rand.New(rand.NewPCG(1, 1)), map[find.Name]int{}
	for trial := range 18 {
		a, b, self := field(random, trial), field(random, trial), trial%5 == 4
		if self {
			b = a
		}
		pairs := brute.Pairs(a, b, brute.Within(radius), self)
		for _, name := range find.OfPairs() {
			for _, join := range []string{"1and2", "all2"} {
				c := find.Choice{Find: name, Neighbours: 1, Self: self, Join: find.Join{Pairs: true, B: join == "all2"}}
				if name == find.Best1 {
					c.Neighbours += random.IntN(3)
				}
				got, sent := choose(t, trial, c, a, b)
				if want := brute.Join(brute.Choose(pairs, string(name), c.Neighbours), join, len(a), len(b)); !same(got.pairs[1], want) {
					t.Fatalf("trial %d, %+v: %d rows are not the %d expected", trial, c, len(got.pairs[1]), len(want))
				}
				messages[name] += sent
			}
		}
	}
	for _, name := range find.OfPairs() {
		if messages[name] < 10 {
			t.Errorf("%s sent only %d packs of messages", name, messages[name])
		}
	}
}

func TestBest1TakesSeveralCatalogues(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for trial := range 8 {
		stars, left := [][]brute.Star{field(random, trial), field(random, trial), field(random, trial)}, trial < 4
		got, _ := choose(t, trial, find.Choice{Find: find.Best1, Neighbours: 1, Join: find.Join{Pairs: true, A: left}}, stars...)
		best := func(i int) []brute.Pair {
			return brute.Choose(brute.Pairs(stars[0], stars[i], brute.Within(radius), false), "best1", 1)
		}
		for i := 1; i < 3; i++ {
			other := best(3 - i)
			want := slices.DeleteFunc(best(i), func(p brute.Pair) bool {
				return !left && !slices.ContainsFunc(other, func(q brute.Pair) bool { return q.A == p.A })
			})
			if counted := got.Tally.Counts[find.MatchedBy.Of(i)]; !same(got.pairs[i], want) || counted != int64(len(best(i))) {
				t.Errorf("trial %d, catalogue %d: %d partners, not %d; %d counted, not %d", trial, i, len(got.pairs[i]), len(want), counted, len(best(i)))
			}
		}
	}
}

func TestFriendsEqualsBruteForce(t *testing.T) {
	random, messages := rand.New(rand.NewPCG(1, 3)), 0
	for trial := range 18 {
		stars, sizes := field(random, trial), map[int]int64{}
		firsts := brute.Groups(brute.Pairs(stars, stars, brute.Within(radius), true), len(stars))
		for _, first := range firsts {
			sizes[first]++
		}
		for _, keep := range []find.Keep{find.KeepAll, find.KeepSingles, find.KeepFirst} {
			got, sent := choose(t, trial, find.Choice{Find: find.Friends, Join: find.Join{A: true}, Keep: keep}, stars)
			for row, first := range firsts {
				g, kept := got.groups[row]
				if kept != (keep == find.KeepAll || sizes[first] == 1 || keep == find.KeepFirst && row == first) || kept && (g.Size != sizes[first] || int(g.First) != first) {
					t.Fatalf("trial %d, %s: row %d of group %d (size %d) is kept: %v, in %+v", trial, keep, row, first, sizes[first], kept, g)
				}
			}
			n, largest := got.Tally.Counts, int64(got.Tally.Maxima[find.LargestGroup])
			if messages += sent; n[find.Groups]+n[find.Singles] != int64(len(sizes)) || largest != slices.Max(slices.Collect(maps.Values(sizes))) {
				t.Fatalf("trial %d: %+v for %d groups", trial, got.Tally, len(sizes))
			}
		}
	}
	if messages < 10 {
		t.Errorf("only %d packs of messages were sent", messages)
	}
}
