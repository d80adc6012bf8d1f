// Package outcome says what a finished match came to, and whether it can be trusted.
package outcome

import (
	"context"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/match/diagnosis"
	"github.com/skybeam-project/skybeam/internal/match/plan"
	"github.com/skybeam-project/skybeam/internal/match/rule"
	"github.com/skybeam-project/skybeam/internal/match/stage"
	"github.com/skybeam-project/skybeam/schema"
	"github.com/skybeam-project/skybeam/schema/option"
)

// Finished is a match whose stages have all run.
type Finished struct {
	*plan.Known
	Tally *schema.Tally
	// Diagnosis is set by Judge, if the match is Diagnosed.
	Diagnosis *diagnosis.Diagnosis

	hints        []option.Message
	reused       int64
	cuts         []schema.Cut
	suggestedCut *schema.Cut
}

// Judge draws what it can from the sample of all the lanes. The builder is the one that made the rule.
func (f *Finished) Judge(ctx context.Context, sample *stage.Sample, builder *rule.Builder) (err error) {
	f.reused = sample.Uses.Reused()
	f.Diagnosis, err = sample.Diagnose(ctx, f.Plan, f.Tally)
	if f.Diagnosis == nil || err != nil {
		return err
	}
	var unusedMotion []option.Message
	if !f.Self {
		unusedMotion = builder.UnusedMotion(ctx, f.Catalogs, f.radius())
	}
	f.hints = f.Diagnosis.Hints(unusedMotion)
	const fewestSources = 10
	if f.EstimatesPrior() && f.Completeness == 0 && f.Model.Sources < fewestSources {
		f.hints = append(f.hints, option.Sprintf("too few rows of A lie where another catalogue has rows, so the share that has a counterpart is a guess; give it with %s", option.Completeness))
	}
	return nil
}

// radius returns a separation that nearly all the pairs are within.
func (f *Finished) radius() healpix.Angle {
	if f.Diagnosis != nil {
		return healpix.Angle(f.Diagnosis.Radius) * healpix.Arcsec
	}
	return max(f.Rule.LimitOfReaches(f.Usual[0], f.Usual[1]), healpix.Mas)
}
