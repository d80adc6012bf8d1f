// Package xmatch is the work of each stage of the cross-match, in plain Go.
// Package transforms wraps the stages as Beam DoFns.
package xmatch

import (
	"fmt"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/catalog"
	"github.com/skybeam-project/skybeam/internal/output"
	"github.com/skybeam-project/skybeam/internal/staging"
)

// Find says which of the pairs within the radius are kept.
type Find string

// The ways to choose pairs.
const (
	All   Find = "all"
	Best1 Find = "best1" // for each row of the first catalogue, the nearest
)

// Plan is what the launcher knows of a job before any row is read.
type Plan struct {
	Catalogs  [2]*catalog.Catalog
	Radius    healpix.Angle
	Find      Find
	Format    output.Format
	BlockRows int64 // 0 to choose
	Workers   int
	Budget    staging.Budget // the launcher's idea of each worker's
}

// The stages, as a job's progress names them. The first two count rows, and Matching counts up to MatchingTotal.
const (
	Surveying     = "surveying"
	Partitioning  = "partitioning"
	Matching      = "matching"
	MatchingTotal = 1 << 40
)

// The counters in a job's report.
const (
	SplitsRead   = "splits"
	CopiedRows   = "copied_rows"
	Packs        = "packs"
	SpilledBytes = "spilled_bytes"
	Blocks       = "blocks"
	MatchedRows  = "matched_rows"
	SeveralRows  = "rows_with_several"
)

// RowsRead names the counter of a catalogue's rows.
func RowsRead(catalogue int) string { return fmt.Sprint("rows", catalogue) }

// RowsMissing names the counter of a catalogue's rows without a position.
func RowsMissing(catalogue int) string { return fmt.Sprint("missing", catalogue) }

// Names of the values that stages pass through staging.
const (
	planName       = "plan"
	blocksName     = "blocks"
	surveyPrefix   = "survey"
	findingsPrefix = "findings"
)

// Share makes the plan known to the workers.
func (p *Plan) Share(area *staging.Area) error { return area.Put(planName, p) }

func planOf(area *staging.Area) (*Plan, error) { return staging.Get[Plan](area, planName) }

// Surveyed returns the catalogue with fewer rows, which decides the blocks and thins the other.
func (p *Plan) Surveyed() int {
	if p.Catalogs[1].Rows < p.Catalogs[0].Rows {
		return 1
	}
	return 0
}

// Splits returns the job's numbers for a catalogue's splits: first up to end.
func (p *Plan) Splits(catalogue int) (first, end int64) {
	for _, c := range p.Catalogs[:catalogue+1] {
		first, end = end, end+int64(len(c.Splits))
	}
	return first, end
}

// splitOf returns the catalogue of one of the job's splits, and its number there.
func (p *Plan) splitOf(split int64) (catalogue, within int) {
	if first, _ := p.Splits(1); split >= first {
		return 1, int(split - first)
	}
	return 0, int(split)
}

// A lane that matches holds two tiles, each of which may have grown to twice
// its size and has its packs beside it, then an index and the sink.
func tileBytes(b staging.Budget) int64 { return min(b.Lane/12, 256<<20) }
func sinkBytes(b staging.Budget) int64 { return b.Lane / 4 }
