package crossmatch

import (
	"context"
	"fmt"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/engine/staging"
	"github.com/skybeam-project/skybeam/internal/match/diagnosis"
	"github.com/skybeam-project/skybeam/internal/match/rule"
	"github.com/skybeam-project/skybeam/internal/match/xmatch"
	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/internal/table/format"
	"github.com/skybeam-project/skybeam/pipelines/internal/launch"
	"github.com/skybeam-project/skybeam/runners"
	"github.com/skybeam-project/skybeam/schema"
)

// A small field in hours or radians looks like one in degrees. If a catalogue gives no unit,
// its values fit another, and it has no more partners than chance gives, it is matched again in that other unit.

// doubt is a unit that a catalogue's positions may really be in.
type doubt struct {
	catalogue  int
	flag, unit string
	// unseen says that a region left out every row, so that their range is not known.
	unseen bool
}

// doubtsOf returns the doubts that a finished job leaves.
func doubtsOf(plan *xmatch.Plan, report *schema.Tally) (doubts []doubt) {
	if plan.Self || len(plan.Catalogs) == 1 {
		return nil
	}
	for i, c := range plan.Catalogs {
		ra, ranges := c.Position.RA, xmatch.RangesOf(report, i)
		unseen := ranges.MostRA == 0
		if !ra.Assumed || ra.Sexagesimal || c.Index != nil || (unseen && c.Region.IsSky()) {
			continue
		}
		if ranges.FitsHours() && !ra.Galactic {
			doubts = append(doubts, doubt{i, "hour", "hours", unseen})
		}
		if ranges.FitsRadians() {
			doubts = append(doubts, doubt{i, "rad", "radians", unseen})
		}
	}
	return doubts
}

// checkUnits fails if one of the doubts gives far more true pairs than the job found.
func (j *Job) checkUnits(ctx context.Context, runner runners.Runner, plan *xmatch.Plan, found *diagnosis.Diagnosis, doubts []doubt) error {
	radius := healpix.Angle(found.Radius) * healpix.Arcsec
	for _, d := range doubts {
		suspect, other := plan.Catalogs[d.catalogue], plan.Catalogs[0]
		if d.catalogue == 0 {
			other = plan.Catalogs[1]
		}
		asRead := found
		if len(plan.Catalogs) > 2 {
			var err error
			if asRead, err = j.try(ctx, runner, radius, suspect, other, "deg"); err != nil {
				return err
			}
		}
		if asRead.TruePairs() > 0 {
			continue
		}
		tried, err := j.try(ctx, runner, radius, suspect, other, d.flag)
		if err != nil && d.unseen && ctx.Err() == nil {
			continue // most likely its positions are impossible in that unit
		} else if err != nil {
			return err
		}
		if pairs := tried.TruePairs(); pairs > 2*float64(asRead.Pairs) {
			return fmt.Errorf("%s: it gives no unit for %s. In degrees it has no more partners in %s than chance would give, but in %s it has about %.0f; "+
				"pass --unit%d %s, or --unit%[6]d deg if it is in degrees",
				storage.Redact(suspect.Path), suspect.Fields[suspect.Position.RA.Field].Name, storage.Redact(other.Path), d.unit, pairs, suspect.Number, d.flag)
		}
	}
	return nil
}

// try matches the positions of suspect, in a unit, with those of other. It writes nothing.
// No mode keeps fewer pairs than Mutual, so none can make the other unit look better than it is.
func (j *Job) try(ctx context.Context, runner runners.Runner, radius healpix.Angle, suspect, other *source.Catalog, unit string) (*diagnosis.Diagnosis, error) {
	plan := &xmatch.Plan{
		Mode: xmatch.Mode{Find: xmatch.Mutual, Neighbours: 1, Join: xmatch.Joins["inner"], Suffixes: []string{"_1", "_2"}},
		Rule: &rule.Rule{Radius: radius, Catalogues: make([]rule.Terms, 2)}, Format: format.Parquet, Workers: runner.Capacity().Workers,
	}
	for _, c := range []*source.Catalog{suspect, other} {
		spec := c.Spec
		spec.Columns = []string{c.Fields[c.Position.RA.Field].Name}
		if c == suspect {
			spec.Unit = unit
		}
		opened, err := source.Open(ctx, spec, plan.Workers)
		if err != nil {
			return nil, err
		}
		plan.Catalogs = append(plan.Catalogs, opened)
	}
	options := j.Options
	if options.Memory == 0 {
		options.Memory = staging.DefaultMemory()
	}
	options.Memory /= 3 // the job's own rows still hold the rest
	options.Progress = nil
	l, err := launch.Start(ctx, options, runner, launchJob(plan, j.Output, ""))
	if err != nil {
		return nil, err
	}
	defer l.Close()
	report, err := j.runGraph(l, plan)
	if err != nil {
		return nil, err
	}
	return xmatch.Diagnose(l.Area, plan, report)
}
