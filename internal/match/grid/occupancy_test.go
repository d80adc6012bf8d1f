package grid_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/match/grid"
)

func TestAFilterThatIsTooFullTakesNoMemoryAndRulesNothingOut(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	scatter := func(n int) (p healpix.Points) {
		for range n {
			p.RA, p.Dec = append(p.RA, 360*random.Float64()), append(p.Dec, 120*random.Float64()-60)
		}
		return p
	}
	for _, c := range []struct {
		foreseen, rows int
		made, kept     bool
	}{{5000, 5000, true, true}, {5000, 50_000, true, false}, {50_000, 50_000, false, false}} {
		var scratch grid.Scratch
		var staged grid.Occupancy
		filter := grid.NewOccupancy(healpix.Arcsec, int64(c.foreseen), 4<<10)
		filter.Add(scatter(c.rows), nil, 0, &scratch)
		encoded, _ := filter.IfUseful().MarshalBinary()
		err := staged.UnmarshalBinary(encoded)
		if rulesOut := slices.Max(staged.Absent(scatter(100), &scratch)) > 0; err != nil || filter.Size() > 0 != c.made || staged.Size() > 0 != c.kept || rulesOut != c.kept {
			t.Errorf("%+v made %d bytes and kept %d: %v", c, filter.Size(), staged.Size(), err)
		}
	}
}
