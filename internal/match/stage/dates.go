package stage

import (
	"github.com/skybeam-project/skybeam/internal/engine"
	"github.com/skybeam-project/skybeam/internal/match/plan"
	"github.com/skybeam-project/skybeam/internal/match/rule"
	"github.com/skybeam-project/skybeam/schema"
)

// Dater is one lane of the stage that finds the span of a catalogue's dates, which says how far the other's rows can have moved.
type Dater struct {
	scanners
	span rule.Span
}

// NewDater returns a lane for the plan's DatedSplits.
func NewDater(work *engine.Workspace, p *plan.Plan) *Dater {
	return &Dater{scanners: newScanners(work, p, rule.Span{})}
}

// Do reads a split.
func (d *Dater) Do(split schema.Task) error {
	return d.scan(split.Number, func(in *scanner) error {
		d.span.AddRows(&in.measured.Rows)
		return nil
	})
}

// Finish returns the span of the lane's splits.
func (d *Dater) Finish() (rule.Span, error) { return d.span, nil }
