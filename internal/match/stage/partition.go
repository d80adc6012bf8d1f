package stage

import (
	"math"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/engine"
	"github.com/skybeam-project/skybeam/internal/engine/pack"
	"github.com/skybeam-project/skybeam/internal/match/bayes"
	"github.com/skybeam-project/skybeam/internal/match/grid"
	"github.com/skybeam-project/skybeam/internal/match/plan"
	"github.com/skybeam-project/skybeam/internal/match/rule"
	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/internal/source/partition"
)

// Partitioner is one lane of the stage that sends rows to blocks. A row that can have no partner is
// dropped or, if the join keeps it, goes to a block of its split's own, after those of the sky.
type Partitioner struct {
	*partition.Partitioner
	plan   *plan.Plan
	blocks *plan.Blocks
	filter *grid.Occupancy
	sample *Sample
	inputs []routed

	scratch grid.Scratch
	alone   []uint32 // for each row of the batch, 0 if it may have a partner
	kept    []int32
	ra      []float64
}

// routed is what a lane has for one catalogue.
type routed struct {
	scanner
	ranges  Ranges
	lacking [rule.Lacks]int64
}

// Partitioned is what a lane's splits came to.
type Partitioned struct {
	partition.Result
	Sample *Sample
}

// NewPartitioner returns a lane for all the splits. The filter is that of the whole survey.
func NewPartitioner(work *engine.Workspace, p *plan.Plan, blocks *plan.Blocks, filter *grid.Occupancy) *Partitioner {
	lane := &Partitioner{plan: p, blocks: blocks, filter: filter, sample: NewSample(p)}
	lane.Partitioner = partition.New(work, p.Catalogs, p.Fields, blocks.Blocks(), lane)
	lane.Stage = Partitioning
	for i, s := range lane.Scanners {
		lane.inputs = append(lane.inputs, routed{scanner: scanner{s, i, p.Rule.NewMeasurer(i, blocks.Dates)}})
		s.LongBatch = p.LongBatch(i, work.Budget)
		if p.CanSkip(i) && blocks.Footprint != nil {
			blocks.Footprint.Narrow(s)
		}
	}
	if estimates(p) {
		lane.sample.Surroundings = blocks.Surroundings.Fork()
	}
	return lane
}

// Route implements partition.Router.
func (p *Partitioner) Route(_ *source.Scanner, split *partition.Split, run *pack.Run) error {
	in := &p.inputs[split.Catalogue]
	m := in.measured
	if err := m.Measure(in.Scanner); err != nil {
		return err
	}
	p.sample.addRows(p.plan, in.catalogue, &m.Rows, nil)
	in.ranges.add(&in.scanner)
	for i, n := range m.Lacking {
		in.lacking[i] += n
	}
	if p.plan.Probability && in.catalogue > 0 {
		split.Sample = bayes.Sample(split.Sample, m.Points, p.plan.SampleRate(in.catalogue))
	}
	run.Beyond = int64(p.blocks.Blocks()) + split.Number
	return p.take(&in.scanner, run, split)
}

// findAlone marks the rows of the batch that can have no partner.
func (p *Partitioner) findAlone(in *scanner) []uint32 {
	m := in.measured
	var alone []uint32
	if in.catalogue != p.plan.Surveyed() && p.plan.Thins() {
		alone = p.filter.Absent(m.Points, &p.scratch)
		// The filter was made for rows of the usual reach.
		for row, usual := 0, p.plan.UsualBeside(p.plan.Surveyed()).Degrees(); row < len(m.Reach); row++ {
			if m.Reach[row] > usual {
				alone[row] = 0
			}
		}
	} else {
		p.alone = append(p.alone[:0], make([]uint32, m.Len())...)
		alone = p.alone
	}
	if routes := p.blocks.Routes; routes != nil && routes.RulesOutMany && in.catalogue == 1 {
		for row, fineCell := range m.FineCells() {
			if fineCell != healpix.FineCells && len(routes.Of(fineCell)) == 0 {
				alone[row] = 1
			}
		}
	}
	if len(in.Rows) < m.Len() || in.Missing > 0 || m.MayHaveDropped() {
		for row := range alone {
			if m.At(row).IsNaN() {
				alone[row] = 1
			}
		}
	}
	return alone
}

// take adds the batch's rows to the run.
func (p *Partitioner) take(in *scanner, run *pack.Run, split *partition.Split) error {
	alone, rows, keepsAll := p.findAlone(in), in.Rows, p.plan.Join.Keeps(in.catalogue)
	if !keepsAll {
		p.kept = grid.Zeros(p.kept, alone)
		rows = p.kept
	}
	first := run.Rows.Len()
	if err := in.Take(run.Rows, rows); err != nil {
		return err
	}
	in.measured.AppendTraits(run.Rows, rows)

	all := p.plan.Rule.View(in.catalogue, run.Rows)
	points, reaches := all.Slice(first, all.Len()), all.Reach
	if reaches != nil {
		reaches = reaches[first:]
	}
	split.Matchable += int64(len(rows))
	if keepsAll {
		p.ra = append(p.ra[:0], points.RA...)
		for i, row := range rows {
			if alone[row] != 0 {
				p.ra[i] = math.NaN()
				split.Matchable--
			}
		}
		points.RA = p.ra
	}
	if p.plan.IsCopied(in.catalogue) {
		run.Placements = p.blocks.Replicate(run.Placements, points, reaches, int32(first))
	} else {
		run.Placements = p.blocks.Place(run.Placements, points, int32(first))
	}
	return nil
}

// Finish returns all the lane's packs.
func (p *Partitioner) Finish() (Partitioned, error) {
	result, err := p.Partitioner.Finish()
	for catalogue := range p.inputs {
		in := &p.inputs[catalogue]
		in.ranges.addTo(&result.Tally, catalogue)
		for lack := range rule.Lacks {
			result.Tally.Count(lack.Counter().Of(catalogue), in.lacking[lack])
		}
	}
	if estimates(p.plan) {
		p.sample.Surroundings.DropProbes()
	}
	return Partitioned{result, p.sample}, err
}
