package budget

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func put(t *testing.T, c *Cache, place *Cached[int], owner any, value int, bytes int64) {
	got, err := place.Update(t.Context(), c, owner, func(*int) (*int, int64, error) { return &value, bytes, nil })
	if err != nil || *got != value {
		t.Errorf("stored %d, got %v: %v", value, got, err)
	}
}

func present(places []Cached[int]) (n int64) {
	for i := range places {
		if places[i].value.Load() != nil { // Get would count as a use
			n++
		}
	}
	return n
}

func TestACacheStaysBoundedUnderManyGoroutines(t *testing.T) {
	r, places := NewResources(2, 1024*mib), make([]Cached[int], 100)
	c, size := r.Cache, r.Cache.Largest()
	var all sync.WaitGroup
	for seed := range uint64(8) {
		all.Go(func() {
			random := rand.New(rand.NewPCG(seed, 1))
			for range 1000 {
				switch i, got := random.IntN(len(places)), random.IntN(50); got {
				case 0:
					c.Forget(i % 3)
				case 1:
					g := claim(t, r, Needs{Pool: int64(1+i) * 4 * mib})
					if held := c.Held(); held+total(g.Budget) > r.usable {
						t.Errorf("%d bytes are cached beside a claim of %d", held, total(g.Budget))
					}
					g.Release()
				default:
					if value := places[i].Get(); value == nil {
						put(t, c, &places[i], i%3, i, size)
					} else if *value != i {
						t.Errorf("place %d has %d", i, *value)
					}
				}
				if held := c.Held(); held > r.usable-r.usable/4 {
					t.Errorf("%d bytes are cached", held)
				}
			}
		})
	}
	all.Wait()
	if c.Held() != present(places)*size {
		t.Errorf("it counts %d values, but has %d", c.Held()/size, present(places))
	}
}

func TestACacheMakesWayForClaimsAndForgetsOneOwner(t *testing.T) {
	r, places := NewResources(2, 1024*mib), make([]Cached[int], 10)
	fill := func() {
		for i := range places {
			put(t, r.Cache, &places[i], i/4, i, int64(1+i)*mib)
		}
	}
	fill()
	claim(t, r, Needs{Lanes: 1, Pool: mib}).Release()
	if present(places) != 10 {
		t.Error("a small claim dropped values")
	}
	whole := claim(t, r, Needs{})
	if fill(); present(places) != 0 || r.Cache.Held() != 0 {
		t.Error("values are kept while all the memory is claimed")
	}
	whole.Release()
	fill()
	if r.Cache.Forget(0); present(places[:4]) != 0 || present(places[4:]) != 6 || r.Cache.Held() != 45*mib {
		t.Errorf("after Forget it has %d values of %d MiB", present(places), r.Cache.Held()/mib)
	}
}

func TestACacheDropsWhatIsNotUsed(t *testing.T) {
	c, places := NewResources(2, 1024*mib).Cache, make([]Cached[int], 500)
	loads := 0
	for i := 1; i < len(places); i++ {
		if places[0].Get() == nil {
			loads++
			put(t, c, &places[0], nil, 0, c.Largest())
		}
		put(t, c, &places[i], nil, i, c.Largest())
	}
	if loads > 3 {
		t.Errorf("the value that is always used was loaded %d times", loads)
	}
}

func TestUpdatesOfOneValueFollowEachOther(t *testing.T) {
	c, place := NewResources(2, 1024*mib).Cache, &Cached[int]{}
	var all sync.WaitGroup
	for i := range 100 {
		all.Go(func() {
			_, _ = place.Update(t.Context(), c, nil, func(old *int) (*int, int64, error) {
				if i%2 == 0 {
					return nil, mib, io.ErrUnexpectedEOF
				}
				n := *cmp.Or(old, new(0)) + 1
				return &n, int64(n), nil
			})
		})
	}
	all.Wait()
	if *place.Get() != 50 || c.Held() != 50 {
		t.Errorf("50 updates made %d, of %d bytes", *place.Get(), c.Held())
	}
}

func TestOnlyAFewValuesAreLoadedAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, places := NewResources(2, 1024*mib).Cache, make([]Cached[int], 30)
		var loading gauge
		var all sync.WaitGroup
		load := func(*int) (*int, int64, error) { loading.use(c.Largest()); return new(1), 1, t.Context().Err() }
		for i := range places {
			all.Go(func() { _, _ = places[i].Update(t.Context(), c, nil, load) })
		}
		synctest.Wait()
		ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		_, err := new(Cached[int]).Update(ctx, c, nil, load)
		if all.Wait(); loading.most > c.usable/4 || present(places) != 30 || !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%d bytes were loaded at once, and a wait ended with %v", loading.most, err)
		}
	})
}
