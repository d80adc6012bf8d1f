package pack_test

import (
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/skybeam-project/skybeam/internal/engine"
	"github.com/skybeam-project/skybeam/internal/engine/budget"
	"github.com/skybeam-project/skybeam/internal/engine/layout"
	"github.com/skybeam-project/skybeam/internal/engine/pack"
	"github.com/skybeam-project/skybeam/internal/engine/store"
	"github.com/skybeam-project/skybeam/internal/testkit"
	"github.com/skybeam-project/skybeam/schema"
)

var fields = []schema.Field{{Type: schema.Uint64}, {Type: schema.String, Nullable: true}}

// textOf gives each row a value of its own. Some are null, and a few are longer than a slab.
func textOf(number uint64) string {
	if number%7 == 0 {
		return ""
	} else if number%401 == 5 {
		return strings.Repeat("long", 2000)
	}
	return strconv.FormatUint(number, 3)
}

func add(rows schema.Batch, number uint64) {
	schema.Append(&rows[0], number)
	if text := textOf(number); text == "" {
		rows[1].AppendNull()
	} else {
		rows[1].AppendValue([]byte(text))
	}
}

func numbersOf(t *testing.T, rows schema.Batch) []uint64 {
	t.Helper()
	numbers := schema.Values[uint64](&rows[0])
	for i, number := range numbers {
		if want := textOf(number); string(rows[1].Value(i)) != want || rows[1].IsNull(i) != (want == "") {
			t.Fatalf("row %d has %q", number, rows[1].Value(i))
		}
	}
	return numbers
}

func workspace(t *testing.T, dir string, pool int64, inProcess bool) *engine.Workspace {
	work := engine.InMemory(t.Context(), &budget.Grant{Budget: budget.Budget{Lanes: 2, Lane: 48 << 10, Pool: pool}, Slabs: budget.NewPool(pool)})
	if work.Store = store.New(t.Context(), dir, nil); inProcess {
		work.Store = store.New(t.Context(), dir, work.Slabs)
	}
	return work
}

// check reads a block in every way that a reader has.
func check(t *testing.T, r *pack.Reader, windowBytes int64, want []uint64) {
	t.Helper()
	random, rows := rand.New(rand.NewPCG(1, 1)), int64(len(want))
	for _, part := range []pack.Range{{Start: 0, End: rows}, {Start: rows / 3, End: rows / 2}} {
		windows, extra := r.Windows, int64(0)
		if part.Start > 0 || part.End < rows {
			windows, extra = r.Cut(part, 100), 100
		}
		var got []uint64
		for _, window := range windows {
			testkit.Must(t, r.Load(window))
			got = append(got, numbersOf(t, r.Window)...)
			// Cut goes by the mean row of a segment, so a long row may come on top.
			if n := int64(r.Window.Len()); n == 0 || n > 1 && int64(r.Window.Size())+n*extra > windowBytes+2*8000 {
				t.Fatalf("a window has %d rows of %d bytes", n, r.Window.Size())
			}
		}
		if r.Rows() != rows || !slices.Equal(got, want[part.Start:part.End]) {
			t.Fatalf("%v of %d rows: got %d other ones of %d", part, rows, len(got), r.Rows())
		}
	}
	var picks []int64
	for range min(r.PickRows(), 30) {
		picks = append(picks, random.Int64N(rows+1)-1)
	}
	batch, places, err := r.Pick(append(picks, -1))
	testkit.Must(t, err)
	numbers := numbersOf(t, batch)
	for i, row := range append(picks, -1) {
		if (row < 0) != (places[i] < 0) || row >= 0 && numbers[places[i]] != want[row] {
			t.Fatalf("row %d is not at place %d", row, places[i])
		}
	}
}

// shuffle has two lanes write splits, the last first, to blocks 0 to 2 and beyond them to block 9. Block 3 gets nothing.
func shuffle(work *engine.Workspace) (packs []schema.Pack, want map[schema.BlockKey][]uint64, tally schema.Tally, err error) {
	random, writers := rand.New(rand.NewPCG(1, 2)), []*pack.Writer{pack.NewWriter(work), pack.NewWriter(work)}
	want = map[schema.BlockKey][]uint64{}
	for split := 5; split >= 0; split-- {
		w, run := writers[random.IntN(2)], pack.NewRun(split%2, fields, 0)
		run.Beyond = 9
		for row := range uint64(500) {
			number := schema.FirstRowNumber(split) + row
			for _, to := range random.Perm(4)[:random.IntN(3)] {
				key := schema.BlockKey{Block: []int64{0, 1, 2, 9}[to], Catalogue: int64(split % 2)}
				want[key] = append(want[key], number)
				run.Placements = append(run.Placements, layout.Placement{Row: int32(run.Rows.Len()), Block: int32(min(key.Block, 4))})
			}
			add(run.Rows, number)
			err = errors.Join(err, w.AddIfFull(run, 4))
		}
		err = errors.Join(err, w.Add(run, 4))
	}
	for _, w := range writers {
		made, failure := w.Finish(&tally, 4)
		w.Release()
		packs, err = append(packs, made...), errors.Join(err, failure)
	}
	return packs, want, tally, err
}

func TestEachBlockReadsItsRowsInTheirOrder(t *testing.T) {
	for name, work := range map[string]*engine.Workspace{
		"memory": workspace(t, "", 4<<20, true), "spilled": workspace(t, t.TempDir(), 64<<10, true), "remote": workspace(t, t.TempDir(), 4<<20, false),
	} {
		t.Run(name, func(t *testing.T) {
			packs, want, tally, err := shuffle(work)
			testkit.Must(t, err)
			var inFiles int64
			for _, p := range packs {
				if work.Store.Path(p.Object) != "" {
					inFiles += p.Size
				}
			}
			if spilled := tally.Counts[pack.SpilledBytes]; spilled != inFiles || (spilled == 0) != (name == "memory") {
				t.Errorf("it counts %d spilled bytes, and the packs have %d", spilled, inFiles)
			}
			if left := work.Slabs.Charge(0); (left == work.Pool) != (name == "remote") {
				t.Errorf("%d bytes of %d are left", left, work.Pool)
			}
			for _, windowBytes := range []int64{500, 1 << 20} {
				r := pack.NewReader(work, fields, windowBytes)
				var blocks []int64
				for _, task := range pack.ByBlock(packs) {
					blocks = append(blocks, task.Number)
					for catalogue := range 3 {
						testkit.Must(t, r.Open(task.Packs, catalogue))
						check(t, r, windowBytes, slices.Sorted(slices.Values(want[schema.BlockKey{Block: task.Number, Catalogue: int64(catalogue)}])))
					}
				}
				if !slices.Equal(blocks, []int64{0, 1, 2, 9}) {
					t.Errorf("the blocks are %v", blocks)
				}
			}
		})
	}
}

func fill(r *pack.Reader, rows uint64, end error) (numbers []uint64, err error) {
	err = r.Fill(func(added func() error) error {
		for number := range rows {
			add(r.Window, number)
			numbers = append(numbers, number)
			if err := added(); err != nil {
				return err
			}
		}
		return end
	})
	return numbers, err
}

func TestFillSpillsOnlyWhatDoesNotFitAndLeavesNoFileBehind(t *testing.T) {
	const windowBytes = 16 << 10
	dir := t.TempDir()
	r := pack.NewReader(workspace(t, dir, 1<<20, true), fields, windowBytes)
	for _, c := range []struct {
		rows  uint64
		end   error
		files int
	}{{300, nil, 0}, {3000, nil, 1}, {2000, nil, 1}, {0, nil, 0}, {3000, io.ErrUnexpectedEOF, 0}, {1, nil, 0}} {
		want, err := fill(r, c.rows, c.end)
		if entries, _ := os.ReadDir(dir); !errors.Is(err, c.end) || len(entries) != c.files {
			t.Fatalf("%+v left %d files: %v", c, len(entries), err)
		}
		if err == nil {
			check(t, r, windowBytes, want)
			check(t, r, windowBytes, want) // now that a part has taken the place of the whole
		}
	}
}

func TestWithNoFolderTooManyRowsAreErrShort(t *testing.T) {
	work := workspace(t, "", 32<<10, true)
	_, _, _, written := shuffle(work)
	_, filled := fill(pack.NewReader(work, fields, 1000), 300, nil)
	if !errors.Is(written, budget.ErrShort) || !errors.Is(filled, budget.ErrShort) {
		t.Errorf("got %v and %v", written, filled)
	}
}
