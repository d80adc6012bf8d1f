package group_test

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/testkit"
	"github.com/skybeam-project/skybeam/internal/testkit/brute"
	"github.com/skybeam-project/skybeam/pipelines/group"
)

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func run(t *testing.T, job group.Job) (testkit.Table, group.Result) {
	t.Helper()
	var text bytes.Buffer
	job.Stdout, job.Staging = &text, t.TempDir()
	result, err := group.Run(t.Context(), job)
	testkit.Must(t, err)
	return testkit.ParseCSV(t, text.String()), result
}

// expected returns "id,group_id,group_size" for the rows that keep selects, in order.
func expected(stars []brute.Star, radius healpix.Angle, keep string) (rows []string, groups int64) {
	first := brute.Groups(brute.Pairs(stars, stars, brute.Within(radius.Degrees()), true), len(stars))
	size, best := map[int]int{}, map[int]int{}
	sign := map[string]float64{"min:mag": 1, "max:mag": -1}[keep]
	for i, g := range first {
		mag, old := sign*stars[i].Extra[0], sign*stars[best[g]].Extra[0]
		size[g]++
		if size[g] == 1 || (sign != 0 && (mag < old || (math.IsNaN(old) && !math.IsNaN(mag)))) {
			best[g] = i
		}
		if size[g] == 2 {
			groups++
		}
	}
	for i, g := range first {
		if keep == "all" || size[g] == 1 || (keep != "singles" && best[g] == i) {
			rows = append(rows, fmt.Sprintf("%d,%d,%d", i, g+1, size[g]))
		}
	}
	return rows, groups
}

func TestGroupsEqualBruteForce(t *testing.T) {
	for seed := range testkit.Rounds(40, 150) {
		r := rand.New(rand.NewPCG(uint64(seed), 0))
		job := group.Job{
			Radius: pick(r, healpix.Mas, healpix.Arcsec, healpix.Arcmin, 2, 40), BlockRows: pick[int64](r, 0, 1, 20),
			Keep: pick(r, "all", "all", "singles", "first", "min:mag", "max:mag"), AnyOrder: seed%2 == 0,
		}
		job.Memory, job.Runner.Name, job.Columns = pick[int64](r, 0, 1<<17), pick(r, "direct", "direct", "prism"), []string{"id"}
		stars := brute.Field(r, pick(r, brute.Centres...), job.Radius.Degrees()*pick(r, 1., 4, 7, 20), pick(r, 0, 1, 500, 500, 500), 360)
		if seed%10 == 0 { // a chain through many blocks
			for i := range stars {
				stars[i] = brute.Star{RA: math.Mod(float64(i*37%500)*0.9*min(job.Radius.Degrees(), 0.7), 360)}
			}
		}
		for i := range stars {
			stars[i].Extra = []float64{pick(r, math.NaN(), 1, float64(r.IntN(100)))}
		}
		job.Path = brute.Write(t, stars, "mag")
		table, result := run(t, job)
		want, groups := expected(stars, job.Radius, job.Keep)
		var got []string
		for _, row := range table.Rows {
			got = append(got, row[0]+","+row[1]+","+row[2])
		}
		if job.AnyOrder {
			slices.Sort(got)
			slices.Sort(want)
		}
		if job.Keep == "all" && len(stars) > 0 {
			sizes := table.Column(t, "group_size")
			if largest := slices.MaxFunc(sizes, func(a, b string) int { return cmp.Or(len(a)-len(b), cmp.Compare(a, b)) }); fmt.Sprint(result.Largest) != largest {
				t.Errorf("seed %d: the largest group is said to have %d rows, and has %s", seed, result.Largest, largest)
			}
		}
		if !slices.Equal(got, want) || result.Groups != groups {
			t.Fatalf("seed %d, %+v: got %d groups in %v, want %d in %v", seed, job, result.Groups, got, groups, want)
		}
	}
}

func TestKeepRanksIdsAndDatesExactly(t *testing.T) {
	job := group.Job{}
	job.Path = filepath.Join(t.TempDir(), "a.csv")
	const rows = "id,ra,dec,seen\n1237648720693755918,1,2,2020-01-02\n1237648720693755919,1,2,2020-01-01 12:00:00\n"
	testkit.Must(t, os.WriteFile(job.Path, []byte(rows), 0o666))
	for _, job.Keep = range []string{"max:id", "min:seen"} {
		if table, _ := run(t, job); len(table.Rows) != 1 || table.Rows[0][0] != "1237648720693755919" {
			t.Errorf("%s keeps %v", job.Keep, table.Rows)
		}
	}
}

func TestSourceColumnNamesEachRowsFile(t *testing.T) {
	dir := t.TempDir()
	for name, rows := range map[string]string{"1.csv": "10,20\n30,40\n", "2.csv": "", "3.csv": "10,20.0001\n"} {
		testkit.Must(t, os.WriteFile(filepath.Join(dir, name), []byte("ra,dec\n"+rows), 0o666))
	}
	job := group.Job{SourceColumn: "from"}
	job.Path = dir
	table, _ := run(t, job)
	one, three := filepath.Join(dir, "1.csv"), filepath.Join(dir, "3.csv")
	if got := table.Column(t, "from"); !slices.Equal(got, []string{one, one, three}) {
		t.Errorf("the sources are %v", got)
	}
	if got := table.Column(t, "group_id"); !slices.Equal(got, []string{"1", "2", "1"}) {
		t.Errorf("the groups are %v", got)
	}
}
