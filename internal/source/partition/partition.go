// Package partition brings catalogues' rows to blocks: from their splits through packs, or straight from an index.
package partition

import (
	"github.com/skybeam-project/skybeam/internal/engine"
	"github.com/skybeam-project/skybeam/internal/engine/pack"
	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/schema"
)

// The counters of each catalogue's rows, in a job's tally.
const (
	Read       schema.Counter = "read"
	Kept       schema.Counter = "kept"
	LeftOut    schema.Counter = "left_out"
	NoPosition schema.Counter = "no_position"
	Totals     schema.Counter = "totals"
)

// The counters of the whole job.
const (
	CopiedRows = "copied_rows"
	Packs      = "packs"
)

// Router decides, for one kind of job, which rows go to which blocks.
type Router interface {
	// Route adds to run the rows of the scanner's batch that go anywhere, with their placements.
	Route(s *source.Scanner, split *Split, run *pack.Run) error
}

// Partitioner is one lane of the stage that reads all the splits of a job.
type Partitioner struct {
	// Scanners has that of each catalogue.
	Scanners []*source.Scanner
	// Stage is the name under which the job's progress counts the rows that were read.
	Stage string

	work     *engine.Workspace
	catalogs Catalogs
	blocks   int
	router   Router
	runs     []*pack.Run
	writer   *pack.Writer
	census   Census
	tally    schema.Tally
}

// Result is what a lane's splits came to.
type Result struct {
	Packs  []schema.Pack
	Census *Census
	Tally  schema.Tally
}

// New returns a partitioner for so many blocks, and one after them. Each catalogue's rows travel with the given fields.
func New(work *engine.Workspace, catalogs Catalogs, fields func(catalogue int) []schema.Field, blocks int, router Router) *Partitioner {
	p := &Partitioner{Stage: Reading, work: work, catalogs: catalogs, blocks: blocks, router: router, writer: pack.NewWriter(work)}
	p.census.Splits = map[int64]*Split{}
	for i, c := range catalogs {
		p.Scanners, p.runs = append(p.Scanners, c.NewScanner()), append(p.runs, pack.NewRun(i, fields(i), source.NumberColumn))
	}
	return p
}

// Do reads a split.
func (p *Partitioner) Do(task schema.Task) error {
	catalogue, within := p.catalogs.Locate(task.Number)
	s, run, split := p.Scanners[catalogue], p.runs[catalogue], &Split{Number: task.Number, Catalogue: catalogue}
	run.Beyond, p.census.Splits[task.Number] = int64(p.blocks), split
	var read, kept, missing, copies int
	err := s.Scan(p.work.Context, within, func() error {
		split.count(s)
		read, kept, missing = read+s.Points.Len(), kept+len(s.Rows), missing+s.Missing
		p.work.Progress.Advance(p.Stage, int64(s.Points.Len()))
		copies -= len(run.Placements) - run.Rows.Len()
		if err := p.router.Route(s, split, run); err != nil {
			return err
		}
		copies += len(run.Placements) - run.Rows.Len()
		return p.writer.AddIfFull(run, p.blocks)
	})
	if err != nil || read == 0 {
		return err
	}
	p.tally.Count(Read.Of(catalogue), int64(read))
	p.tally.Count(Kept.Of(catalogue), int64(kept))
	p.tally.Count(LeftOut.Of(catalogue), int64(read-kept))
	p.tally.Count(NoPosition.Of(catalogue), int64(missing))
	p.tally.Count(CopiedRows, int64(copies))
	return p.writer.Add(run, p.blocks)
}

// Finish returns all the lane's packs.
func (p *Partitioner) Finish() (Result, error) {
	for catalogue, s := range p.Scanners {
		p.census.Kinds = append(p.census.Kinds, s.Kinds)
		p.tally.Count(Totals.Of(catalogue), s.Totals)
		p.tally.CountFaults(catalogue, s.Faults, s.FirstBad)
	}
	packs, err := p.writer.Finish(&p.tally, p.blocks)
	p.tally.Count(Packs, int64(len(packs)))
	return Result{packs, new(p.census), p.tally}, err
}

// Close releases the partitioner's files and memory.
func (p *Partitioner) Close() {
	for _, s := range p.Scanners {
		s.Close()
	}
	p.writer.Release()
}
