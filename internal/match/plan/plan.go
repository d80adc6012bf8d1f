// Package plan decides what a match will do: it checks the options, and cuts the sky into blocks that fit the memory.
package plan

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/engine/budget"
	"github.com/skybeam-project/skybeam/internal/match/bayes"
	"github.com/skybeam-project/skybeam/internal/match/find"
	"github.com/skybeam-project/skybeam/internal/match/rule"
	"github.com/skybeam-project/skybeam/internal/source/partition"
	"github.com/skybeam-project/skybeam/internal/table/format"
	"github.com/skybeam-project/skybeam/schema"
	"github.com/skybeam-project/skybeam/schema/option"
)

// Plan is what is known of a match before its rows are read.
type Plan struct {
	Catalogs partition.Catalogs
	Rule     *rule.Rule
	Result
	Format    format.Extension
	BlockRows int64 // 0 to choose
	CellOrder int   // of the HEALPix cells that pairs are sought in; 0 to choose
	Workers   int
	// Unwritten is how many of each catalogue's last Chosen columns are carried only for the rule.
	Unwritten []int

	// These are set by Prepare.
	Budget budget.Budget // the launcher's idea of each worker's
	// Usual is a reach that few of each catalogue's rows exceed, where the rule Varies. Only speed depends on it.
	Usual []healpix.Angle
}

// Needs returns what the match will ask of the memory.
func (p *Plan) Needs() budget.Needs {
	needs, rows := p.Catalogs.Needs(), int64(0)
	for _, c := range p.Catalogs {
		rows += c.Rows
	}
	needs.Reserve = p.Reserve(rows)
	return needs
}

// Prepare completes the plan for a budget.
func (p *Plan) Prepare(ctx context.Context, b budget.Budget) error {
	p.Budget, p.Usual = b, make([]healpix.Angle, len(p.Catalogs))
	if !p.Rule.Varies() {
		return nil
	}
	return p.estimateReaches(ctx)
}

// estimateReaches sets Usual from each catalogue's first rows.
func (p *Plan) estimateReaches(ctx context.Context) error {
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
				span.AddRows(&measurer.Rows)
			}
			reaches := slices.Sorted(slices.Values(measurer.Reach))
			p.Usual[catalogue] = healpix.Angle(reaches[len(reaches)*9/10] * 1.5)
			return enough
		})
		scanner.Close()
		if err != nil && !errors.Is(err, enough) {
			return err
		}
	}
	return nil
}

// CheckCellOrder reports a CellOrder that the job cannot use.
func (p *Plan) CheckCellOrder() error {
	switch finest := healpix.NewMargin(p.Rule.Radius).Order(); {
	case p.CellOrder == 0:
	case p.Rule.Varies() || !p.Traits().ByRow():
		return option.Errorf("%s goes only with %s or best1, and with no errors, radius, redshift or date for each row", option.CellOrder, option.Find.As(find.All))
	case p.CellOrder < 0:
		return option.Errorf("%s must not be negative", option.CellOrder)
	case p.CellOrder > finest:
		return option.Errorf("the cells of %s are too narrow for a radius of %s; it may be at most %d", option.CellOrder.As(p.CellOrder), p.Rule.Radius, max(finest, 0))
	}
	return nil
}

// UsualBeside returns the greatest usual reach of the catalogues other than this one.
func (p *Plan) UsualBeside(catalogue int) (reach healpix.Angle) {
	for i, usual := range p.Usual {
		if i != catalogue {
			reach = max(reach, usual)
		}
	}
	return reach
}

// Fields returns the form in which a catalogue's rows travel: packed, and then the rule's traits.
func (p *Plan) Fields(catalogue int) []schema.Field {
	return append(p.Catalogs[catalogue].Packed().Fields, p.Rule.TraitFields(catalogue)...)
}

// Written returns the places, among a catalogue's packed fields, of those that the output has.
func (p *Plan) Written(catalogue int) []int {
	chosen := p.Catalogs[catalogue].Packed().Chosen
	return chosen[:len(chosen)-p.Unwritten[catalogue]]
}

// IsCopied reports whether a catalogue's rows go to every block within reach.
// The first catalogue's do not, so that the block of its row owns each pair.
func (p *Plan) IsCopied(catalogue int) bool { return catalogue > 0 || p.Traits().Groups }

// A lane that matches holds a window of each catalogue, which may have grown to
// twice its size and has its packs beside it, then an index and the sink.
func (p *Plan) windowBytes(b budget.Budget) int64 {
	return min(b.Lane/6/int64(max(len(p.Catalogs), 2)), 256<<20)
}

// LongBatch returns the bytes that Partition may read of a catalogue at once, or 0 for the usual.
// It is long for a wide catalogue of which the filter is likely to leave few rows.
func (p *Plan) LongBatch(catalogue int, b budget.Budget) int64 {
	const manyColumns, bytesForEachColumn = 12, 256 << 10 // of the rows that are left
	c := p.Catalogs[catalogue]
	if !p.Thins() || catalogue == p.Surveyed() || p.Join.Keeps(catalogue) || len(c.Fields) < manyColumns {
		return 0
	}
	return min(bytesForEachColumn*int64(len(c.Fields))*min(c.Rows/(p.Catalogs[p.Surveyed()].Rows+1), 64), (b.Lane-c.ReaderMemory)/5)
}

// Setting returns what a lane with this budget must know to choose the pairs of these blocks.
func (p *Plan) Setting(blocks *Blocks, b budget.Budget) find.Setting {
	s := find.Setting{Choice: p.Choice, Rule: p.Rule, Layout: &blocks.Layout, WindowBytes: p.windowBytes(b), CellOrder: p.CellOrder}
	for catalogue := range p.Catalogs {
		s.Fields = append(s.Fields, p.Fields(catalogue))
	}
	return s
}

// Known is what the stages before Match have worked out.
type Known struct {
	*Plan
	Blocks *Blocks
	Census *Census
	// Model is that of the probabilities: the one that was given, or else the one that is learnt before Match.
	Model *bayes.Model
}

// Known returns what is known before any stage has run.
func (p *Plan) Known() *Known {
	return &Known{Plan: p, Model: cmp.Or(p.Given, &bayes.Model{Completeness: p.Completeness})}
}
