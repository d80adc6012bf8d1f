// Package xmatch is the work of each stage of the cross-match, in plain Go.
// Package transforms wraps the stages as Beam DoFns.
package xmatch

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/engine/staging"
	"github.com/skybeam-project/skybeam/internal/match/rule"
	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/internal/table/format"
	"github.com/skybeam-project/skybeam/schema"
)

// Plan is what the launcher knows of a job before its rows are read.
type Plan struct {
	Catalogs []*source.Catalog
	Rule     *rule.Rule
	Mode
	Format    format.Extension
	BlockRows int64 // 0 to choose
	Order     int   // of the cells that pairs are sought in; 0 to choose
	Workers   int
	Digest    int64          // of the rows of a ForeignJob
	Budget    staging.Budget // the launcher's idea of each worker's
	// Usual is a reach that few of each catalogue's rows exceed, where the rule Varies. Only speed depends on it.
	Usual []healpix.Angle
}

// The stages, as a job's progress names them. The first two count rows, and the others up to AllBlocks.
const (
	Surveying    = "surveying"
	Partitioning = "partitioning"
	Selecting    = "selecting"
	Matching     = "matching"
	AllBlocks    = 1 << 40
)

const planName = "plan"

// Share makes the plan known to the workers.
func (p *Plan) Share(area *staging.Area) error {
	p.Budget, p.Usual = area.Budget, make([]healpix.Angle, len(p.Catalogs))
	if p.Rule.Varies() {
		if err := p.glance(area.Context()); err != nil {
			return err
		}
	}
	if p.Stored() {
		if err := area.Put(blocksName, p.storedBlocks()); err != nil {
			return err
		}
	}
	return area.Put(planName, p)
}

func planOf(area *staging.Area) (*Plan, error) { return staging.Get[Plan](area, planName) }

// glance sets Usual from each catalogue's first rows.
func (p *Plan) glance(ctx context.Context) error {
	var span rule.Span
	enough := errors.New("enough")
	for i := range p.Catalogs {
		catalogue := (i + max(p.Rule.Dated(), 0)) % len(p.Catalogs) // the dates come first
		scanner, measurer := p.Catalogs[catalogue].NewScanner(), p.Rule.NewMeasurer(catalogue, span)
		err := scanner.Scan(ctx, p.Catalogs[catalogue].FirstSplit(), func() error {
			if err := measurer.Measure(scanner); err != nil {
				return err
			}
			if catalogue == p.Rule.Dated() {
				addDates(&span, measurer)
			}
			reaches := slices.Sorted(slices.Values(measurer.Reach))
			p.Usual[catalogue] = healpix.Angle(reaches[len(reaches)*9/10] * 1.5)
			return enough
		})
		if scanner.Close(); err != nil && !errors.Is(err, enough) {
			return err
		}
	}
	return nil
}

// CheckOrder reports an Order that the job cannot use.
func (p *Plan) CheckOrder() error {
	switch finest := healpix.NewMargin(p.Rule.Radius).Order(); {
	case p.Order == 0:
	case p.Rule.Varies() || !p.byRow():
		return errors.New("--order goes only with --find all or best1, and with neither errors nor a date for each row")
	case p.Order < 0:
		return errors.New("--order must not be negative")
	case p.Order > finest:
		return fmt.Errorf("the cells of --order %d are too narrow for a radius of %s; it may be at most %d", p.Order, p.Rule.Radius, max(finest, 0))
	}
	return nil
}

// usualBeside returns the greatest usual reach of the catalogues other than this one.
func (p *Plan) usualBeside(catalogue int) (reach healpix.Angle) {
	for i, usual := range p.Usual {
		if i != catalogue {
			reach = max(reach, usual)
		}
	}
	return reach
}

// Surveyed returns the catalogue that decides the blocks and thins the others: of two, the smaller.
func (p *Plan) Surveyed() int {
	// A prior needs to see the first catalogue's rows that have no candidate too.
	if len(p.Catalogs) != 2 || p.Probability {
		return 0
	}
	// How many of a raw catalogue's rows are in its region is not known, but they tell what to read of an index.
	if a, b := p.Catalogs[0], p.Catalogs[1]; b.Rows < a.Rows && (a.Region.IsSky() || a.Indexed.Placed || !b.Indexed.Placed) {
		return 1
	}
	return 0
}

// Splits returns the job's numbers for the splits of the catalogues from one to another, inclusive.
func (p *Plan) Splits(from, to int) (first, end int64) {
	for i, c := range p.Catalogs[:to+1] {
		if end += int64(len(c.Splits)); i < from {
			first = end
		}
	}
	return first, end
}

// splitOf returns the catalogue of one of the job's splits, and its number there.
func (p *Plan) splitOf(split int64) (catalogue, within int) {
	for within = int(split); within >= len(p.Catalogs[catalogue].Splits); catalogue++ {
		within -= len(p.Catalogs[catalogue].Splits)
	}
	return catalogue, within
}

// fields returns the form in which a catalogue's rows travel: packed, and then the rule's traits.
func (p *Plan) fields(catalogue int) []schema.Field {
	return append(p.Catalogs[catalogue].Packed().Fields, p.Rule.TraitFields(catalogue)...)
}

// isCopied reports whether a catalogue's rows go to every block within reach.
// The first catalogue's do not, so that the block of its row owns each pair.
func (p *Plan) isCopied(catalogue int) bool { return catalogue > 0 || p.Find == Friends }

// A lane that matches holds a tile of each catalogue, which may have grown to
// twice its size and has its packs beside it, then an index and the sink.
func (p *Plan) tileBytes(b staging.Budget) int64 {
	return min(b.Lane/6/int64(max(len(p.Catalogs), 2)), 256<<20)
}

func sinkBytes(b staging.Budget) int64 { return b.Lane / 4 }
