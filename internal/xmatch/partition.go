package xmatch

import (
	"slices"

	"github.com/skybeam-project/skybeam/internal/catalog"
	"github.com/skybeam-project/skybeam/internal/cell"
	"github.com/skybeam-project/skybeam/internal/grid"
	"github.com/skybeam-project/skybeam/internal/shuffle"
	"github.com/skybeam-project/skybeam/internal/staging"
	"github.com/skybeam-project/skybeam/schema"
)

// Partitioner sends rows to blocks. A row of the first catalogue goes to its own
// block, which therefore owns all its pairs. A row of the second is also copied
// to each block within reach.
type Partitioner struct {
	area     *staging.Area
	plan     *Plan
	blocks   *blocks
	filter   *grid.Occupancy
	scanners [2]*catalog.Scanner
	runs     [2]shuffle.Run
	writer   *shuffle.Writer
	report   schema.Report

	scratch grid.Scratch
	kept    []int32
}

// NewPartitioner returns one lane's partitioner.
func NewPartitioner(area *staging.Area) (*Partitioner, error) {
	plan, err := planOf(area)
	if err != nil {
		return nil, err
	}
	p := &Partitioner{area: area, plan: plan, writer: shuffle.NewWriter(area)}
	for i, c := range plan.Catalogs {
		fields := c.Packed().Fields
		p.scanners[i] = c.NewScanner()
		p.runs[i] = shuffle.Run{Catalogue: i, Rows: schema.NewBatch(fields), Scratch: schema.NewBatch(fields), Numbers: catalog.NumberColumn}
	}
	if p.blocks, err = staging.Get[blocks](area, blocksName); err != nil {
		return nil, err
	}
	p.filter, err = filterOf(area)
	return p, err
}

// Do partitions a split.
func (p *Partitioner) Do(split int64) error {
	catalogue, within := p.plan.splitOf(split)
	scanner, run := p.scanners[catalogue], &p.runs[catalogue]
	// A run is sorted by block in the cache, and must give each block more rows than it has columns to describe.
	runBytes := int(min(max(1<<20, int64(p.blocks.Blocks()*len(run.Rows))<<9), p.area.Lane/12))
	err := scanner.Scan(p.area.Context(), within, func() error {
		if err := p.take(catalogue); err != nil || run.Rows.Size() < runBytes {
			return err
		}
		return p.flush(run)
	})
	if err != nil {
		return err
	}
	p.report.Count(SplitsRead, 1)
	return p.flush(run)
}

// take adds to the run those rows of the scanner's batch that could have a partner.
func (p *Partitioner) take(catalogue int) error {
	scanner, run := p.scanners[catalogue], &p.runs[catalogue]
	points := scanner.Points
	if catalogue == p.plan.Surveyed() {
		p.kept = append(p.kept[:0], scanner.Rows...)
	} else {
		p.kept = p.filter.Select(p.kept[:0], points, &p.scratch)
	}
	if len(scanner.Rows)-scanner.Missing < points.Len() {
		p.kept = slices.DeleteFunc(p.kept, func(row int32) bool { return points.At(int(row)).IsNaN() })
	}
	first := run.Rows.Len()
	if err := scanner.Take(run.Rows, p.kept); err != nil {
		return err
	}
	taken := catalog.PointsOf(run.Rows).Slice(first, run.Rows.Len())
	if catalogue == 0 {
		run.Placements = p.blocks.Place(run.Placements, taken, int32(first))
	} else {
		run.Placements = p.blocks.Replicate(run.Placements, taken, int32(first))
	}
	p.report.Count(RowsRead(catalogue), int64(points.Len()))
	p.report.Count(RowsMissing(catalogue), int64(scanner.Missing))
	p.area.Advance(Partitioning, int64(points.Len()))
	return nil
}

func (p *Partitioner) flush(run *shuffle.Run) error {
	p.report.Count(CopiedRows, int64(len(run.Placements)-run.Rows.Len()))
	err := p.writer.Add(run, p.blocks.Blocks())
	run.Rows.Reset()
	run.Placements = run.Placements[:0]
	return err
}

// findings is what the Text columns of each catalogue's packed fields have held.
type findings [2][]cell.Findings

// Finish returns all the lane's packs.
func (p *Partitioner) Finish() ([]schema.Pack, schema.Report, error) {
	if err := p.writer.Finish(); err != nil {
		return nil, p.report, err
	}
	p.report.Count(Packs, int64(len(p.writer.Packs)))
	p.report.Count(SpilledBytes, p.writer.Spilled)
	// These go through staging, because every block needs those of every split. A retry only repeats them.
	err := p.area.Put(p.area.NewName(findingsPrefix), &findings{p.scanners[0].Findings, p.scanners[1].Findings})
	return p.writer.Packs, p.report, err
}

// Close releases the partitioner's files and memory.
func (p *Partitioner) Close() {
	p.scanners[0].Close()
	p.scanners[1].Close()
	p.writer.Release()
}
