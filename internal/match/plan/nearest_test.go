package plan_test

import (
	"testing"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/match/find"
	"github.com/skybeam-project/skybeam/internal/match/plan"
	"github.com/skybeam-project/skybeam/internal/match/rule"
	"github.com/skybeam-project/skybeam/internal/source"
)

func TestASearchIsRoutedOnlyWhereMostRowsWouldBeReadAnyway(t *testing.T) {
	for _, c := range []struct {
		rows            int64
		radius          healpix.Angle
		indexed, routed bool
	}{
		{1e6, healpix.Arcmin, false, false}, {1e6, 1, false, true}, {100, 1, false, false}, {1, 180, false, true},
		{1e6, 3, true, false}, {1, 11, true, false}, {1, 180, true, true},
	} {
		b := &source.Catalog{Rows: 1e9}
		b.Indexed.Placed = c.indexed
		p := &plan.Plan{Catalogs: []*source.Catalog{{Rows: c.rows}, b}, Rule: &rule.Rule{Radius: c.radius}}
		p.Find = find.Best1
		if p.Routed() != c.routed {
			t.Errorf("%+v is wrong", c)
		}
	}
}
