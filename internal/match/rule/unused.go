package rule

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/schema/option"
)

// unusedMotion is what a catalogue has that could have moved its rows, or another's.
type unusedMotion struct {
	motion *Motion
	epoch  *Quantity
}

func (r *resolver) findUnused() (u unusedMotion) {
	// The job does not read these columns, so they are not included.
	aside := *r
	aside.include = func(column int) int { return column }
	if motion, err := aside.motion("", "mas/yr"); err == nil {
		u.motion = motion
	}
	given := ""
	if u.motion == nil && r.ra.Epoch == "" {
		given = r.has("ref_epoch", "epoch", "mjd", "jd", "jdate", "date", "epochMean", "mjd_obs")
	}
	u.epoch, _ = aside.epoch(given)
	return u
}

// UnusedMotion returns one hint if one of the first two catalogues has proper motions that were not used,
// and either the other is of a different epoch, or a date is unknown and the motions matter beside the radius.
func (b *Builder) UnusedMotion(ctx context.Context, catalogs []*source.Catalog, radius healpix.Angle) []option.Message {
	for mover, u := range b.unused[:2] {
		if u.motion == nil {
			continue
		}
		other, names := b.unused[1-mover], [2]rune{'A' + rune(mover), 'B' - rune(mover)}
		to, from := firstYear(ctx, catalogs[1-mover], other.epoch), firstYear(ctx, catalogs[mover], u.epoch)
		var ownDate option.Message
		if math.IsNaN(from) {
			ownDate = option.Sprintf(" and %s with the date of %c's positions", option.Epoch.Of(mover+1), names[0])
		}
		switch {
		case math.Abs(to-from) < 0.1:
		case !math.IsNaN(to):
			remedy := option.Epoch.As(fmt.Sprintf("%.1f", to))
			if other.epoch.Name != "" && other.motion == nil {
				remedy = option.Epoch.Of(2 - mover).As(other.epoch.Name)
			}
			return []option.Message{option.Sprintf("%c has proper motions, and %c is from about %.0f; to use them, pass %s%s", names[0], names[1], to, remedy, ownDate)}
		case outruns(ctx, catalogs[mover], u.motion, radius):
			return []option.Message{option.Sprintf("%c has proper motions that carry some stars past the radius within ten years, and they were not used; "+
				"to use them, pass %s with the date of %c's positions%s", names[0], option.Epoch, names[1], ownDate)}
		}
	}
	return nil
}

// firstYear returns the date of a catalogue's first rows, or NaN.
func firstYear(ctx context.Context, of *source.Catalog, epoch *Quantity) float64 {
	if epoch == nil {
		return math.NaN()
	} else if epoch.Name == "" {
		return epoch.Constant
	}
	year := math.NaN()
	eachFirstRow(ctx, of, []Quantity{*epoch}, func(values []float64) bool {
		year = values[0]
		return math.IsNaN(year)
	})
	return year
}

// outruns reports whether one of a catalogue's first rows moves further than radius in ten years.
func outruns(ctx context.Context, c *source.Catalog, m *Motion, radius healpix.Angle) (found bool) {
	eachFirstRow(ctx, c, m.Parts[:2], func(parts []float64) bool {
		found = 10*math.Hypot(parts[0], parts[1]) > radius.Radians() && !m.isPlaceholder(parts[0], parts[1])
		return !found
	})
	return found
}

// eachFirstRow gives visit some columns of a catalogue's first rows, while it returns true.
// A hint is worth neither an error nor a second reading of a large file.
func eachFirstRow(ctx context.Context, of *source.Catalog, columns []Quantity, visit func(values []float64) bool) {
	const mostRows, mostBytes = 128 << 10, 16 << 20
	spec := of.Spec
	spec.Columns, spec.Where = nil, ""
	for _, q := range columns {
		spec.Columns = append(spec.Columns, q.Name)
	}
	if spec.Index == nil {
		spec.Files = spec.Files[:1]
	}
	c, err := source.Open(ctx, spec, 1)
	if err != nil || len(c.Chosen) < len(columns) {
		return
	}
	s := c.NewScanner()
	defer s.Close()
	left, enough := min(mostRows, mostBytes*c.Rows/max(c.Bytes, 1)), errors.New("enough")
	values, row := make([][]float64, len(columns)), make([]float64, len(columns))
	for split := c.FirstSplit(); split < len(c.Splits) && err == nil; split++ {
		err = s.Scan(ctx, split, func() (err error) {
			for i, q := range columns {
				q.Field = c.Chosen[i]
				if values[i], err = (formulas{}).read(s, &q, values[i]); err != nil {
					return err
				}
			}
			for _, at := range s.Rows {
				for i := range row {
					row[i] = values[i][at]
				}
				if !visit(row) {
					return enough
				}
			}
			left -= int64(s.Points.Len())
			if left <= 0 {
				return enough
			}
			return nil
		})
	}
}
