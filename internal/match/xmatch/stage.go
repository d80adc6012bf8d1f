package xmatch

import (
	"fmt"

	"github.com/skybeam-project/skybeam/internal/engine/staging"
	"github.com/skybeam-project/skybeam/internal/match/rule"
	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/schema"
)

// Worker is one lane of a stage, whose elements are splits or block groups.
type Worker[In any] interface {
	Do(In) error
	// Finish returns what all the lane's elements came to.
	Finish() ([]schema.Pack, schema.Tally, error)
	Close()
}

// The counters in a job's report.
const (
	CopiedRows   = "copied_rows"
	Packs        = "packs"
	SpilledBytes = "spilled_bytes"
	CellCopies   = "cell_copies"
	Comparisons  = "comparisons"
	Blocks       = "blocks"
	Pairs        = "pairs"
	MatchedRows  = "matched_rows"
	SeveralRows  = "rows_with_several"
	Groups       = "groups"
	Singles      = "singles"
	// ReusedPartners is the rows of B that are the best partner of several rows of A. Diagnose completes it.
	ReusedPartners = "reused_partners"
)

// LargestGroup is one of the maxima in a job's report.
const LargestGroup = "largest_group"

// Counter is a counter of each catalogue's rows.
type Counter string

// The tallies.
const (
	Read       Counter = "read"
	Kept       Counter = "kept"
	LeftOut    Counter = "left_out"
	NoPosition Counter = "no_position"
	NoError    Counter = "no_error"
	ZeroError  Counter = "zero_error"
	NoMotion   Counter = "no_motion"
	NoDate     Counter = "no_date"
	Totals     Counter = "totals"
	MatchedBy  Counter = "matched_by" // rows of the first catalogue that have a partner in this one
)

// Of names a catalogue's counter in a job's report.
func (t Counter) Of(catalogue int) string { return fmt.Sprint(t, catalogue) }

// scanners reads the job's splits in one lane, and measures their rows.
type scanners struct {
	area *staging.Area
	plan *Plan
	of   []scanner
}

type scanner struct {
	*source.Scanner
	catalogue int
	measured  *rule.Measurer
}

func newScanners(area *staging.Area, afterDates bool) (s scanners, err error) {
	s.area = area
	if s.plan, err = planOf(area); err != nil {
		return s, err
	}
	span := &rule.Span{}
	if afterDates && s.plan.Rule.Dated() >= 0 {
		if span, err = staging.Get[rule.Span](area, spanName); err != nil {
			return s, err
		}
	}
	for i, c := range s.plan.Catalogs {
		s.of = append(s.of, scanner{c.NewScanner(), i, s.plan.Rule.NewMeasurer(i, *span)})
	}
	return s, nil
}

// scan calls visit for each batch of a split.
func (s *scanners) scan(split int64, visit func(*scanner) error) error {
	catalogue, within := s.plan.splitOf(split)
	in := &s.of[catalogue]
	return in.Scan(s.area.Context(), within, func() error {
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

// stageValue puts a lane's result in staging, and returns a report that names it.
func stageValue(area *staging.Area, prefix string, value any) (schema.Tally, error) {
	name := area.NewName(prefix)
	return schema.Tally{Values: []string{name}}, area.Put(name, value)
}
