package xmatch

import (
	"math"
	"slices"

	"github.com/skybeam-project/skybeam/internal/engine/shuffle"
	"github.com/skybeam-project/skybeam/internal/engine/staging"
	"github.com/skybeam-project/skybeam/internal/match/bayes"
	"github.com/skybeam-project/skybeam/internal/match/grid"
	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/schema"
)

// partitioner sends rows to blocks. A row that can have no partner is dropped
// or, if the join keeps it, goes to a block of its split's own, after those of the sky.
type partitioner struct {
	scanners
	blocks *blocks
	filter *grid.Occupancy
	runs   []*shuffle.Run
	writer *shuffle.Writer
	facts  laneFacts
	sample *laneSample
	ranges []Ranges // for each catalogue
	report schema.Tally

	scratch grid.Scratch
	alone   []uint32 // for each row of the batch, 0 if it may have a partner
	kept    []int32
	ra      []float64
}

// NewPartitioner returns one lane of the stage that reads all the splits.
func NewPartitioner(area *staging.Area) (Worker[int64], error) {
	scanners, err := newScanners(area, true)
	if err != nil {
		return nil, err
	}
	p := &partitioner{scanners: scanners, writer: shuffle.NewWriter(area), facts: laneFacts{Splits: map[int64]*splitFacts{}}}
	p.sample, p.ranges = newLaneSample(p.plan), make([]Ranges, len(p.of))
	for i := range p.of {
		p.runs = append(p.runs, shuffle.NewRun(i, p.plan.fields(i), source.NumberColumn))
	}
	if p.blocks, err = staging.Get[blocks](area, blocksName); err != nil {
		return nil, err
	}
	for i := range p.of {
		if p.plan.canPass(i) && p.blocks.Footprint != nil {
			p.of[i].Wanted = p.blocks.Footprint.Overlaps
		}
	}
	if p.plan.estimates() {
		p.sample.Surroundings = p.blocks.Surroundings.Fork()
	}
	p.filter, err = filterOf(area)
	return p, err
}

func (p *partitioner) Do(split int64) error {
	catalogue, _ := p.plan.splitOf(split)
	run, facts := p.runs[catalogue], &splitFacts{}
	run.Beyond, p.facts.Splits[split] = int64(p.blocks.Blocks())+split, facts
	err := p.scan(split, func(in *scanner) error {
		p.count(in, facts)
		if err := p.take(in, run, facts); err != nil || !p.writer.IsFull(run, p.blocks.Blocks()) {
			return err
		}
		return p.flush(run)
	})
	if err != nil {
		return err
	}
	return p.flush(run)
}

func (p *partitioner) count(in *scanner, facts *splitFacts) {
	rows, m := int64(in.Points.Len()), in.measured
	for len(facts.PartStarts) <= in.Part {
		facts.PartStarts = append(facts.PartStarts, facts.Rows)
	}
	facts.Rows = in.Passed()
	p.sample.addRows(p.plan, in.catalogue, &m.Rows, nil)
	p.ranges[in.catalogue].add(in)
	if p.plan.Probability && in.catalogue == 1 {
		facts.Sample = bayes.Sample(facts.Sample, m.Points, p.plan.sampleRate())
	}
	for tally, n := range map[Counter]int64{
		Read: rows, Kept: int64(len(in.Rows)), LeftOut: rows - int64(len(in.Rows)), NoPosition: int64(in.Missing),
		NoError: m.NoError, ZeroError: m.ZeroError, NoMotion: m.NoMotion, NoDate: m.NoDate,
	} {
		if n > 0 {
			p.report.Count(tally.Of(in.catalogue), n)
		}
	}
	p.area.Advance(Partitioning, rows)
}

// findAlone marks the rows of the batch that can have no partner.
func (p *partitioner) findAlone(in *scanner) []uint32 {
	m := in.measured
	var alone []uint32
	if in.catalogue != p.plan.Surveyed() && p.plan.thins() {
		alone = p.filter.Absent(m.Points, &p.scratch)
		// The filter was made for rows of the usual reach.
		for row, usual := 0, p.plan.usualBeside(p.plan.Surveyed()).Degrees(); row < len(m.Reach); row++ {
			if m.Reach[row] > usual {
				alone[row] = 0
			}
		}
	} else {
		p.alone = append(p.alone[:0], make([]uint32, m.Len())...)
		alone = p.alone
	}
	if len(in.Rows) < m.Len() || in.Missing > 0 || m.NoError > 0 {
		for row := range alone {
			if m.At(row).IsNaN() {
				alone[row] = 1
			}
		}
	}
	return alone
}

// take adds the batch's rows to the run.
func (p *partitioner) take(in *scanner, run *shuffle.Run, facts *splitFacts) error {
	alone, rows, keepsAll := p.findAlone(in), in.Rows, p.plan.Join.keeps(in.catalogue)
	if !keepsAll {
		p.kept = slices.Grow(p.kept[:0], len(alone))
		kept, n := p.kept[:len(alone)], uint64(0)
		for row, mark := range alone {
			kept[n] = int32(row)
			n += (uint64(mark) - 1) >> 63 // a branch here could not be predicted
		}
		rows = kept[:n]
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
	facts.SentToSky += int64(len(rows))
	if keepsAll {
		p.ra = append(p.ra[:0], points.RA...)
		for i, row := range rows {
			if alone[row] != 0 {
				p.ra[i] = math.NaN()
				facts.SentToSky--
			}
		}
		points.RA = p.ra
	}
	if p.plan.isCopied(in.catalogue) {
		run.Placements = p.blocks.Replicate(run.Placements, points, reaches, int32(first))
	} else {
		run.Placements = p.blocks.Place(run.Placements, points, int32(first))
	}
	return nil
}

func (p *partitioner) flush(run *shuffle.Run) error {
	p.report.Count(CopiedRows, int64(len(run.Placements)-run.Rows.Len()))
	return p.writer.Add(run, p.blocks.Blocks())
}

func (p *partitioner) Finish() ([]schema.Pack, schema.Tally, error) {
	for _, in := range p.of {
		p.facts.Kinds = append(p.facts.Kinds, in.Kinds)
		p.report.Count(Totals.Of(in.catalogue), in.Totals)
	}
	if _, err := stageValue(p.area, factsPrefix, &p.facts); err != nil {
		return nil, p.report, err
	}
	for catalogue := range p.ranges {
		p.ranges[catalogue].addTo(&p.report, catalogue)
	}
	if p.plan.estimates() {
		p.sample.Surroundings.DropProbes()
	}
	if err := p.sample.stage(p.area, &p.report); err != nil {
		return nil, p.report, err
	}
	return finishPacks(p.writer, p.report)
}

func finishPacks(w *shuffle.Writer, report schema.Tally) ([]schema.Pack, schema.Tally, error) {
	err := w.Finish()
	report.Count(Packs, int64(len(w.Packs)))
	report.Count(SpilledBytes, w.Spilled)
	return w.Packs, report, err
}

func (p *partitioner) Close() {
	p.scanners.Close()
	p.writer.Release()
}
