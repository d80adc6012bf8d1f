package rule

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/skybeam-project/skybeam/internal/catalog"
)

// unusedMotion is what a catalogue has that could have moved its rows, or another's.
type unusedMotion struct {
	moves bool
	epoch *Quantity
}

func (r *resolver) findUnused() (u unusedMotion) {
	// The job does not read these columns, so they are not included.
	aside := *r
	aside.include = func(column int) int { return column }
	motion, err := aside.motion("")
	u.moves = motion != nil && err == nil
	given := ""
	if !u.moves && r.ra.Epoch == "" {
		given = r.has("ref_epoch", "epoch", "mjd", "jd", "jdate", "date", "epochMean", "mjd_obs")
	}
	u.epoch, _ = aside.epoch(given)
	return u
}

// UnusedMotion returns a hint if one of the first two catalogues has proper
// motions that were not used, and the other is of a different epoch.
func (b *Builder) UnusedMotion(ctx context.Context, catalogs []*catalog.Catalog) string {
	for mover, u := range b.unused[:2] {
		other := b.unused[1-mover].epoch
		if !u.moves || other == nil {
			continue
		}
		to, from := firstYear(ctx, catalogs[1-mover], other), firstYear(ctx, catalogs[mover], u.epoch)
		if math.IsNaN(to) || math.Abs(to-from) < 0.1 {
			continue
		}
		flags := fmt.Sprintf("--epoch %.1f", to)
		if other.Name != "" && !b.unused[1-mover].moves {
			flags = fmt.Sprintf("--epoch%d %s", 2-mover, other.Name)
		}
		if math.IsNaN(from) {
			flags += fmt.Sprintf(" and --epoch%d with the date of %c's positions", mover+1, 'A'+mover)
		}
		return fmt.Sprintf("%c has proper motions, and %c is from about %.0f; to use them, pass %s", 'A'+mover, 'B'-mover, to, flags)
	}
	return ""
}

// firstYear returns the date of a catalogue's first rows, or NaN. A hint is not worth an error.
func firstYear(ctx context.Context, of *catalog.Catalog, epoch *Quantity) (year float64) {
	if epoch == nil {
		return math.NaN()
	} else if epoch.Name == "" {
		return epoch.Constant
	}
	year, q, spec := math.NaN(), *epoch, of.Spec
	if spec.Columns, spec.Where = []string{q.Name}, ""; spec.Index == nil {
		spec.Files = spec.Files[:1]
	}
	c, err := catalog.Open(ctx, spec, 1)
	if err != nil {
		return year
	}
	q.Field = c.Chosen[0]
	s := c.NewScanner()
	defer s.Close()
	_ = s.Scan(ctx, c.FirstSplit(), func() error {
		years, _ := q.read(s, nil)
		for i := 0; i < len(years) && math.IsNaN(year); i++ {
			year = years[i]
		}
		return errors.New("enough")
	})
	return year
}
