package source

import (
	"context"
	"slices"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/schema/option"
)

// extent is the range of some positions, as they are written.
type extent struct {
	least, most healpix.Point
	rows        int
}

// mustBeDegrees reports whether an RA is too large for hours or radians.
func mustBeDegrees(ras []float64) bool {
	return slices.ContainsFunc(ras, func(ra float64) bool { return ra > 24 })
}

// checkExtent refuses a position with no unit if a sample of the input just fills the range of hours or of radians.
// One field of a survey says nothing of that, so the sample is from files all along the input.
func (c *Catalog) checkExtent(ctx context.Context) error {
	if !c.Position.mayBeOtherUnit || c.Index != nil {
		return nil
	}
	const mostFiles, batches, leastRows = 16, 32, 10
	e := extent{least: healpix.Point{RA: 360, Dec: 90}, most: healpix.Point{Dec: -90}}
	files := spread(c.Files, mostFiles)
	for _, entry := range files {
		if err := c.measure(ctx, entry, batches/len(files), &e); err != nil || e.most.RA > 24 {
			return err
		}
	}
	var unit string
	switch width, height := e.most.RA-e.least.RA, e.most.Dec-e.least.Dec; {
	case e.rows < leastRows:
		return nil
	case e.most.RA <= 6.2832 && width > 4.7 && max(e.most.Dec, -e.least.Dec) <= 1.5708 && height > 0.5:
		unit = "rad"
	case e.least.RA >= 0 && width > 18 && height > 30:
		unit = "hour"
	default:
		return nil
	}
	name := c.Path
	if len(c.Files) == 1 {
		name = c.Files[0].Path
	}
	return option.Errorf("%s: it gives no unit for %s, whose range is that of %s; pass %s, or %s if it is in degrees",
		storage.Redact(name), c.Fields[c.Position.RA.Field].Name, unitNames[units[unit]], option.Unit.Of(c.Number).As(unit), option.Unit.Of(c.Number).As("deg"))
}

// measure widens e by some batches of a file.
func (c *Catalog) measure(ctx context.Context, entry storage.Entry, batches int, e *extent) error {
	f, err := c.open(ctx, fileOf(entry))
	if err != nil {
		return err
	}
	defer f.Close()
	columns, err := f.locate(c.Fields)
	if err != nil {
		return err
	}
	own := Position{RA: c.Position.RA, Dec: c.Position.Dec}
	own.renumber(func(field int) int { return columns[field] })
	f.peekAlong([]int{own.RA.Field, own.Dec.Field}, batches, func(p *peek) bool {
		points := p.points(&own)
		for row := range points.Len() {
			if point := points.At(row); !point.IsNaN() {
				e.least = healpix.Point{RA: min(e.least.RA, point.RA), Dec: min(e.least.Dec, point.Dec)}
				e.most = healpix.Point{RA: max(e.most.RA, point.RA), Dec: max(e.most.Dec, point.Dec)}
				e.rows++
			}
		}
		return e.most.RA <= 24
	})
	return nil
}
