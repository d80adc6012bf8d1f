package catalog_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skybeam-project/skybeam/catalog"
	"github.com/skybeam-project/skybeam/internal/testkit"
)

// asTextAndTyped opens a CSV file's text as it is, and as the table with types that it is read into. Only the id is written.
func asTextAndTyped(t *testing.T, text string) (both [2]*catalog.Catalog) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "rows.csv")
	testkit.Must(t, os.WriteFile(path, []byte(text), 0o600))
	whole, err := catalog.Open(t.Context(), catalog.Input{Path: path}, nil)
	testkit.Must(t, err)
	rows, _, err := whole.Rows(t.Context())
	testkit.Must(t, err)
	both[0], err = catalog.Open(t.Context(), catalog.Input{Path: path, Columns: []string{"id"}}, nil)
	testkit.Must(t, err)
	both[1], err = catalog.FromTable(t.Context(), rows, catalog.Input{Columns: []string{"id"}}, nil)
	testkit.Must(t, err)
	return both
}

func rowsOf(t *testing.T, table *catalog.Table) string {
	t.Helper()
	return strings.Join(strings.Fields(csvOf(t, table))[1:], " ")
}

func TestExpressionsOfPairsAgreeOnTextAndTypedColumns(t *testing.T) {
	a := asTextAndTyped(t, `id,ra,dec,s,x,n,t
p,10,10,007,12.10,4611686018427387905,2020-01-01T00:00:00
q,10,10,12.10,9,4611686018427387906,2020-01-03
r,10,10,word,,,
`)
	b := asTextAndTyped(t, `id,ra,dec,s,x,n,t
u,10,10,7,12.1,4611686018427387906,2020-01-03T06:00:00
v,10,10,12.1,10,4611686018427387905,2020-01-01T18:00:00
w,10,10,word,,4611686018427387907,
`)
	for _, c := range []struct{ where, score, want string }{
		{"a.s == b.s", "", "r,w,0.0"},
		{"a.x == b.x", "", "p,u,0.0"},
		{"a.x < b.x", "", "q,u,0.0"},
		{"coalesce(a.n, 0) == b.n", "", "p,v,0.0 q,u,0.0"},
		{"abs(b.t - a.t) < 0.5", "", "q,u,0.0"},
		{"b.t > a.t + 2", "", "p,u,0.0"},
		{`a.id == "p"`, "b.t", "p,v,0.0,58849.75"},
		{`a.id == "p"`, "-b.t", "p,u,0.0,-58851.25"},
		{`a.id == "p"`, "b.n - 4611686018427387904", "p,v,0.0,1.0"},
		{"", "b.n", "would be rounded"},
	} {
		for form := range a {
			table, _, err := catalog.Match(t.Context(), catalog.Options{Where: c.where, Score: c.score, Find: catalog.Best1}, a[form], b[form])
			if err != nil && !strings.Contains(err.Error(), c.want) {
				t.Errorf("%+v in form %d: %v", c, form, err)
			} else if err == nil && rowsOf(t, table) != c.want {
				t.Errorf("%+v in form %d gives %s", c, form, rowsOf(t, table))
			}
		}
	}
}

func TestGroupsPassOverMissingIDsAndCountAnyColumn(t *testing.T) {
	for form, c := range asTextAndTyped(t, `id,ra,dec,band,mag,n
,10,10,g,15,9007199254740993
a2,10,10,,inf,1
a3,10,10,r,,2
,20,10,,17,3
`) {
		table, _, err := catalog.Group(t.Context(), catalog.GroupOptions{Keep: "first", ID: "id", Aggregate: "count(band),count(mag),count(*),max(n)"}, c)
		testkit.Must(t, err)
		if got := rowsOf(t, table); got != ",a2,3,2,1,3,9007199254740993 ,,1,0,1,1,3" {
			t.Errorf("form %d gives %s", form, got)
		}
		if _, _, err := catalog.Group(t.Context(), catalog.GroupOptions{Aggregate: "max(coalesce(n, 0))"}, c); err == nil || !strings.Contains(err.Error(), "would be rounded") {
			t.Errorf("form %d: the greatest of an expression gives %v", form, err)
		}
	}
}
