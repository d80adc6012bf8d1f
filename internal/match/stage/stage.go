// Package stage is the steps of a match, each as the work of one lane and, for some, a merge of what all the lanes found:
//
//	Dates → Survey → Partition → Propose → Resolve → Match → Sort
//
// They take and return plain values. A Beam graph carries those between its workers, and package catalog between goroutines.
package stage

import (
	"github.com/skybeam-project/skybeam/internal/engine"
	"github.com/skybeam-project/skybeam/internal/match/plan"
	"github.com/skybeam-project/skybeam/internal/match/rule"
	"github.com/skybeam-project/skybeam/internal/source"
)

// The stages, as a job's progress names them. The first two count rows, and the others up to AllBlocks.
const (
	Surveying    = "surveying"
	Partitioning = "partitioning"
	Proposing    = "selecting"
	Matching     = "matching"
	AllBlocks    = 1 << 40
)

// scanners reads a match's splits in one lane, and measures their rows.
type scanners struct {
	work *engine.Workspace
	plan *plan.Plan
	of   []scanner
}

type scanner struct {
	*source.Scanner
	catalogue int
	measured  *rule.Measurer
}

func newScanners(work *engine.Workspace, p *plan.Plan, dates rule.Span) scanners {
	s := scanners{work: work, plan: p}
	for i, c := range p.Catalogs {
		s.of = append(s.of, scanner{c.NewScanner(), i, p.Rule.NewMeasurer(i, dates)})
	}
	return s
}

// scan calls visit for each batch of a split.
func (s *scanners) scan(split int64, visit func(*scanner) error) error {
	catalogue, within := s.plan.Catalogs.Locate(split)
	in := &s.of[catalogue]
	return in.Scan(s.work.Context, within, func() error {
		if err := in.measured.Measure(in.Scanner); err != nil {
			return err
		}
		return visit(in)
	})
}

// Close releases the files that were read last.
func (s *scanners) Close() {
	for _, in := range s.of {
		in.Close()
	}
}
