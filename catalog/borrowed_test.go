package catalog_test

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/skybeam-project/skybeam/catalog"
	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/schema"
)

func TestABorrowedTableGivesTheRowsAndNamesOfAWholeOne(t *testing.T) {
	const rows = 150_000 // several fetches
	random := rand.New(rand.NewPCG(1, 2))
	ra, dec, mag, ids := make([]float64, rows), make([]float64, rows), make([]float64, rows), make([]int64, rows)
	for i := range ra {
		ra[i], dec[i], mag[i], ids[i] = 100+random.Float64(), random.Float64(), random.Float64(), int64(i)
	}
	whole := catalog.NewTable(catalog.NewColumn("id", ids), catalog.NewColumn("ra", ra), catalog.NewColumn("dec", dec), catalog.NewColumn("mag", mag))
	var fetched sync.Map
	borrowed := &catalog.Borrowed{
		Fields: append(slices.Clone(whole.Fields), schema.Field{Name: "row", Type: schema.Int64, StandsFor: whole.Fields}), Rows: rows,
		Fetch: func(dst []*schema.Column, columns []int, start, end int64) error {
			for i, column := range columns {
				fetched.Store(whole.Fields[column].Name, true)
				dst[i].Reset()
				dst[i].AppendRange(&whole.Batches[0][column], int(start), int(end))
			}
			return nil
		},
	}
	held, err := catalog.FromTable(t.Context(), whole, catalog.Input{Where: "mag < 0.5"}, nil)
	if err != nil {
		t.Fatal(err)
	}
	lent, err := catalog.FromBorrowed(t.Context(), borrowed, catalog.Input{Where: "mag < 0.5", Columns: []string{"row"}}, nil)
	if err != nil {
		t.Fatal(err)
	}
	want, _, err := catalog.Match(t.Context(), catalog.Options{}, held)
	if err != nil {
		t.Fatal(err)
	}
	got, _, err := catalog.Match(t.Context(), catalog.Options{}, lent)
	if err != nil {
		t.Fatal(err)
	}
	names := schema.Names(slices.Concat(got.Fields[0].StandsFor, got.Fields[1].StandsFor, got.Fields[2:]))
	if !slices.Equal(names, schema.Names(want.Fields)) {
		t.Errorf("the columns are %v, not %v", names, schema.Names(want.Fields))
	}
	for _, suffix := range []string{"_1", "_2"} {
		numbers, _, _ := catalog.Values[int64](got, "row"+suffix)
		wanted, _, _ := catalog.Values[int64](want, "id"+suffix)
		if len(wanted) < 100 || !slices.Equal(numbers, wanted) {
			t.Errorf("the %d rows of catalogue %s are not the %d of the whole table", len(numbers), suffix, len(wanted))
		}
	}
	if _, was := fetched.Load("id"); was {
		t.Error("a column that the rule does not need was fetched")
	}
}

func TestRowsAreAllThatAFileHasWithTheirTypes(t *testing.T) {
	path := filepath.Join(t.TempDir(), "list.csv")
	if err := os.WriteFile(path, []byte("id,ra,dec\n9007199254740993,100,1\n2,,\n3,101,2\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	c, err := catalog.Open(t.Context(), catalog.Input{Path: path, Where: "id != 3"}, nil)
	if err != nil {
		t.Fatal(err)
	}
	all, _, err := c.Rows(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	ids, _, err := catalog.Values[int64](all, "id")
	_, nulls, _ := catalog.Values[float64](all, "ra")
	if !slices.Equal(ids, []int64{9007199254740993, 2}) || !slices.Equal(nulls, []bool{false, true}) {
		t.Errorf("got the ids %v and the null positions %v: %v", ids, nulls, err)
	}
}

func TestACatalogueForMatchingRefusesToBeReadAlone(t *testing.T) {
	fields := []schema.Field{{Name: "ra", Type: schema.Float64}, {Name: "dec", Type: schema.Float64}}
	c, err := catalog.ForMatching(&catalog.Borrowed{Fields: fields}, catalog.Input{}, nil)
	if err != nil {
		t.Fatal(err)
	}
	_, coneErr := c.WithPlaces().Cone(t.Context(), healpix.Point{}, 1)
	_, _, rowsErr := c.Rows(t.Context())
	_, densityErr := c.Density(t.Context(), 0)
	for _, err := range []error{coneErr, rowsErr, densityErr} {
		if err == nil || !strings.Contains(err.Error(), "FromBorrowed") {
			t.Errorf("got %v", err)
		}
	}
	if c.Describe().Fields != nil || c.ConeFields() != nil {
		t.Error("it is described")
	}
}
