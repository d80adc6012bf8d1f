package xmatch

import (
	"github.com/skybeam-project/skybeam/internal/engine/staging"
	"github.com/skybeam-project/skybeam/internal/match/rule"
	"github.com/skybeam-project/skybeam/schema"
)

const spanName = "span"

// dater finds the span of a catalogue's dates, which says how far the other's rows can have moved.
type dater struct {
	scanners
	span rule.Span
}

// NewDater returns one lane of the stage that reads the splits of the rule's Dated catalogue.
func NewDater(area *staging.Area) (Worker[int64], error) {
	s, err := newScanners(area, false)
	return &dater{scanners: s}, err
}

func (d *dater) Do(split int64) error {
	return d.scan(split, func(in *scanner) error {
		addDates(&d.span, in.measured)
		return nil
	})
}

func addDates(span *rule.Span, rows *rule.Measurer) {
	for row, date := range rows.Date {
		if !rows.At(row).IsNaN() {
			span.Add(date)
		}
	}
}

func (d *dater) Finish() ([]schema.Pack, schema.Tally, error) {
	report, err := stageValue(d.area, "dates", &d.span)
	return nil, report, err
}

// MergeDates stages the span that the named ones make together.
func MergeDates(area *staging.Area, names []string) (schema.Tally, error) {
	var all rule.Span
	for _, name := range names {
		span, err := staging.Take[rule.Span](area, name)
		if err != nil {
			return schema.Tally{}, err
		}
		all.Merge(*span)
	}
	return schema.Tally{}, area.Put(spanName, &all)
}
