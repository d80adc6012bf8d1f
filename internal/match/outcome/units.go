package outcome

import (
	"context"

	"github.com/skybeam-project/skybeam/internal/match/diagnosis"
	"github.com/skybeam-project/skybeam/internal/match/find"
	"github.com/skybeam-project/skybeam/internal/match/plan"
	"github.com/skybeam-project/skybeam/internal/match/rule"
	"github.com/skybeam-project/skybeam/internal/match/stage"
	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/schema/option"
)

// A small field in hours or radians looks like one in degrees. If a catalogue gives no unit,
// its values fit another, and it has no more partners than chance gives, it is matched again in that other unit.

// doubt is a unit that a catalogue's positions may really be in.
type doubt struct {
	catalogue    int
	value, words string // the unit as an option has it, and as a message does
	// unseen says that a region left out rows, whose range is not known.
	unseen bool
}

// HasDoubts reports whether CheckUnits has anything to try.
func (f *Finished) HasDoubts() bool { return f.doubts() != nil }

func (f *Finished) doubts() (doubts []doubt) {
	if f.Self || len(f.Catalogs) == 1 {
		return nil
	}
	for i, c := range f.Catalogs {
		ra, ranges := c.Position.RA, stage.RangesOf(f.Tally, i)
		unseen := !c.Region.IsSky()
		if !ra.Assumed || ra.Sexagesimal || c.Index != nil || (ranges.MostRA == 0 && !unseen) {
			continue
		}
		if ranges.FitsHours() && !ra.Longitudes {
			doubts = append(doubts, doubt{i, "hour", "hours", unseen})
		}
		if ranges.FitsRadians() {
			doubts = append(doubts, doubt{i, "rad", "radians", unseen})
		}
	}
	return doubts
}

// Trial runs a match only to judge it.
type Trial func(*plan.Plan) (*diagnosis.Diagnosis, error)

// CheckUnits follows Judge. It fails if another unit gives far more true pairs than the match found.
func (f *Finished) CheckUnits(ctx context.Context, run Trial) (err error) {
	asRead := make([]*diagnosis.Diagnosis, len(f.Catalogs))
	for _, d := range f.doubts() {
		suspect, other := f.Catalogs[d.catalogue], f.Catalogs[0]
		if d.catalogue == 0 {
			other = f.Catalogs[1]
		}
		if f.Diagnosis != nil && !f.Diagnosis.NoEstimates {
			asRead[d.catalogue] = f.Diagnosis
		} else if asRead[d.catalogue] == nil {
			if asRead[d.catalogue], err = f.try(ctx, run, suspect, other, "deg"); err != nil {
				return err
			}
		}
		if asRead[d.catalogue].TruePairs() > 0 {
			continue
		}
		tried, err := f.try(ctx, run, suspect, other, d.value)
		if err != nil && d.unseen && ctx.Err() == nil {
			continue // most likely its positions are impossible in that unit
		} else if err != nil {
			return err
		}
		if pairs, unit := tried.TruePairs(), option.Unit.Of(suspect.Number); pairs > 2*float64(asRead[d.catalogue].Pairs) {
			return option.Errorf("%s: it gives no unit for %s. In degrees it has no more partners in %s than chance would give, but in %s it has about %.0f; "+
				"pass %s, or %s if it is in degrees",
				storage.Redact(suspect.Path), suspect.Fields[suspect.Position.RA.Field].Name, storage.Redact(other.Path), d.words, pairs, unit.As(d.value), unit.As("deg"))
		}
	}
	return nil
}

// try matches the positions of suspect, in a unit, with those of other.
// No mode keeps fewer pairs than Mutual, so none can make the other unit look better than it is.
func (f *Finished) try(ctx context.Context, run Trial, suspect, other *source.Catalog, unit string) (*diagnosis.Diagnosis, error) {
	request, err := (&plan.Options{Radius: f.radius(), Find: find.Mutual, Diagnose: true}).Check(make([]rule.Options, 2))
	if err != nil {
		return nil, err
	}
	specs := positionsOf(suspect, other)
	specs[0].Unit = unit
	p, err := request.Open(ctx, specs, f.Workers)
	if err != nil {
		return nil, err
	}
	return run(p)
}
