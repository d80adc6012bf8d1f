package budget

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

const mib = 1 << 20

// gauge remembers the most that was in use at once.
type gauge struct {
	mu        sync.Mutex
	now, most int64
}

// use takes n for a second of synctest's clock.
func (g *gauge) use(n int64) {
	g.add(n)
	time.Sleep(time.Second)
	g.add(-n)
}

func (g *gauge) add(n int64) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.now += n
	g.most = max(g.most, g.now)
}

func claim(t *testing.T, r *Resources, n Needs) *Grant {
	t.Helper()
	g, err := r.Claim(t.Context(), n)
	if err != nil {
		panic(err) // Fatal is only for the test's own goroutine
	}
	return g
}

func total(b Budget) int64 { return int64(b.Lanes)*b.Lane + b.Pool + b.Reserve }

func TestClaimsMeetTheirNeedsAndNeverExceedTheMemory(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, random := NewResources(4, 1024*mib), rand.New(rand.NewPCG(1, 1))
		var memory, jobs gauge
		var all sync.WaitGroup
		for range 300 {
			n := Needs{Lanes: random.IntN(6), Reader: random.Int64N(30) * mib, Pool: random.Int64N(50) * 3 * mib, Reserve: random.Int64N(3) * 30 * mib}
			all.Go(func() {
				g := claim(t, r, n)
				if g.Lanes < 1 || g.Lanes > min(cmp.Or(n.Lanes, 4), 4) || g.Lane <= n.Reader || g.Pool+mib < n.Pool || g.Reserve < n.Reserve || n.Pool == 0 && !g.IsAll {
					t.Errorf("%+v was given %+v", n, g.Budget)
				}
				jobs.add(1)
				memory.use(total(g.Budget))
				jobs.add(-1)
				g.Release()
				g.Release()
			})
		}
		all.Wait()
		if memory.most > 1024*mib-programMemory || jobs.most < 2 {
			t.Errorf("up to %d jobs held up to %d MiB", jobs.most, memory.most/mib)
		}
	})
}

func TestClaimsComeInTurnAndCanBeCancelled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, small, tired := NewResources(2, 1024*mib), Needs{Lanes: 1, Pool: mib}, errors.New("tired of waiting")
		first, events := claim(t, r, small), make(chan string, 8)
		ask := func(ctx context.Context, name string, n Needs) {
			go func() {
				g, err := r.Claim(ctx, n)
				events <- fmt.Sprint(name, " ", err)
				if err == nil {
					g.Release()
				}
			}()
			synctest.Wait()
		}
		expect := func(want ...string) {
			t.Helper()
			synctest.Wait()
			var got []string
			for len(events) > 0 {
				got = append(got, <-events)
			}
			if !slices.Equal(got, want) {
				t.Fatalf("got %q, want %q", got, want)
			}
		}
		ask(t.Context(), "beside", small)
		expect("beside <nil>")
		ctx, cancel := context.WithCancelCause(t.Context())
		ask(ctx, "impatient", Needs{})
		ask(t.Context(), "large", Needs{})
		ask(t.Context(), "small", small)
		expect() // the small one fits, but must not starve the large one
		cancel(tired)
		expect("impatient tired of waiting")
		first.Release()
		expect("large <nil>", "small <nil>")
	})
}

func TestTurnsNeverExceedTheWorkersOrAGrantsLanes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := NewResources(3, 4096*mib)
		var process gauge
		var all sync.WaitGroup
		own := make([]gauge, 4)
		for i := range own {
			g := claim(t, r, Needs{Lanes: 1 + i%2, Pool: mib})
			for range 10 {
				all.Go(func() {
					_ = g.Work(t.Context(), func() error { own[i].add(1); process.use(1); own[i].add(-1); return nil })
				})
			}
		}
		synctest.Wait()
		ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		late := claim(t, r, Needs{Lanes: 1, Pool: mib})
		if err := late.Work(ctx, func() error { return nil }); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("with no worker free, the wait ended with %v", err)
		}
		all.Wait()
		for i := range own {
			if own[i].most < 1 || own[i].most > int64(1+i%2) || process.most != 3 {
				t.Errorf("grant %d had %d turns at once, and the process %d", i, own[i].most, process.most)
			}
		}
		if err := late.Work(t.Context(), func() error { return io.EOF }); !errors.Is(err, io.EOF) {
			t.Errorf("after a cancelled wait, work ended with %v", err)
		}
	})
}

func TestOneLaneAtATimeHoldsTheReserve(t *testing.T) {
	g := claim(t, NewResources(4, 1024*mib), Needs{Reserve: 200 * mib})
	var holders gauge
	var all sync.WaitGroup
	freed := 0
	for range 50 {
		all.Go(func() {
			_ = g.Hold(t.Context(), g.MostToBorrow(), func() error {
				holders.add(1)
				runtime.Gosched()
				// What a lane can spare needs no reserve, and no freeing.
				return g.Hold(t.Context(), g.Spare(), func() error { return nil }, nil, nil)
			}, func() { holders.add(-1); freed++ }, nil)
		})
	}
	all.Wait()
	if holders.most != 1 || freed != 50 {
		t.Errorf("%d held it at once, and %d freed it", holders.most, freed)
	}
}

// advised returns the memory that an error tells the user to pass.
func advised(t *testing.T, err error) int64 {
	t.Helper()
	found := regexp.MustCompile(`pass \D*(\d+)MiB`).FindStringSubmatch(fmt.Sprint(err))
	if found == nil {
		t.Fatalf("no memory is advised by %v", err)
	}
	n, _ := strconv.ParseInt(found[1], 10, 64)
	return n * mib
}

func TestARefusalNamesABudgetThatIsEnough(t *testing.T) {
	crowded := errors.New("crowded")
	for _, slots := range []int{1, 3} {
		for _, bytes := range []int64{600 * mib, 1500 * mib, 40_000 * mib} {
			hold := func(memory int64) error {
				g := claim(t, ForSlot(6, memory, slots), Needs{Reserve: math.MaxInt64})
				return g.Hold(t.Context(), bytes, func() error { return nil }, func() {}, crowded)
			}
			err := hold(512 * mib)
			if !errors.Is(err, ErrShort) || !errors.Is(err, crowded) || hold(advised(t, err)) != nil {
				t.Errorf("%d slots, holding %d MiB: %v", slots, bytes/mib, err)
			}
			reader := Needs{Reader: bytes, Burden: "wide.fits: column x"}
			_, err = ForSlot(6, 512*mib, slots).Claim(t.Context(), reader)
			if _, again := ForSlot(6, advised(t, err), slots).Claim(t.Context(), reader); again != nil || !strings.Contains(err.Error(), reader.Burden) {
				t.Errorf("%d slots: %v, and then %v", slots, err, again)
			}
		}
	}
}

func TestAGrantLendsWhileItHasAllTheMemory(t *testing.T) {
	whole := claim(t, NewResources(2, 2048*mib), Needs{})
	part, err := whole.Lend(Needs{})
	if err != nil || total(part.Budget) > total(whole.Budget)/2 || part.Pool <= 0 {
		t.Fatalf("%+v lent %+v: %v", whole.Budget, part, err)
	}
	part.Release()
	if whole.resources.unclaimed.TryAcquire(1) {
		t.Error("releasing the loan released the lender's memory")
	}
}

func TestAPoolKeepsItsLimitAndGivesNoSlabTwice(t *testing.T) {
	p := NewPool(64 * minSlab)
	var out gauge
	var all sync.WaitGroup
	for id := range byte(8) {
		all.Go(func() {
			for round := range 20 {
				var slabs [][]byte
				size := round % 4 * minSlab * 2 / 3
				for slab := p.Get(size); slab != nil; slab = p.Get(size) {
					if len(slab) != 0 || cap(slab) < size {
						t.Errorf("asked for %d, got %d of %d", size, len(slab), cap(slab))
					}
					out.add(int64(cap(slab)))
					slabs = append(slabs, append(slab, bytes.Repeat([]byte{id}, cap(slab))...))
					runtime.Gosched()
				}
				for _, slab := range slabs {
					if bytes.Count(slab, []byte{id}) != len(slab) {
						t.Error("another holder wrote to a slab")
					}
					out.add(-int64(cap(slab)))
				}
				p.Put(slabs...)
			}
		})
	}
	all.Wait()
	if left := p.Charge(0); out.most > 64*minSlab || out.most == 0 || left != 64*minSlab {
		t.Errorf("%d bytes were out at once, and %d are left", out.most, left)
	}
	if p.Charge(64*minSlab) != 0 || p.Get(0) != nil || cap(p.Overdraw(1)) != minSlab || p.Charge(0) != -minSlab {
		t.Error("a pool that is used up must give only to Overdraw, and count that")
	}
}
