package outcome

import (
	"context"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/match/diagnosis"
	"github.com/skybeam-project/skybeam/internal/match/find"
	"github.com/skybeam-project/skybeam/internal/match/plan"
	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/schema/option"
)

// ChooseRadius sets the radius of a rule that IsChosen: to what the report would suggest or, with
// several catalogues, the largest of those. p is the request's plan.
func ChooseRadius(ctx context.Context, request *plan.Request, p *plan.Plan, run Trial) error {
	if !p.Rule.IsChosen {
		return nil
	}
	var widest healpix.Angle
	for other := 1; other < len(p.Catalogs); other++ {
		radius, err := suggestRadius(ctx, request, p, other, run)
		if err != nil {
			return err
		}
		widest = max(widest, radius)
	}
	p.Rule.Radius = widest
	return nil
}

// suggestRadius widens a trial until the true pairs end within it.
func suggestRadius(ctx context.Context, request *plan.Request, p *plan.Plan, other int, run Trial) (healpix.Angle, error) {
	const first, last = 3 * healpix.Arcsec, 2 * healpix.Degree
	for radius := first; radius <= last; {
		trial := plan.Request{Result: plan.Result{Choice: p.Choice, Suffixes: []string{"_1", "_2"}, Diagnosed: true}, Rule: request.Rule.WithRadius(radius, other)}
		trial.Join = find.Join{Pairs: true}
		tried, err := trial.Open(ctx, positionsOf(p.Catalogs[0], p.Catalogs[other]), p.Workers)
		if err != nil {
			return 0, err
		}
		d, err := run(tried)
		if err != nil {
			return 0, err
		}
		suggested, larger := d.Suggestion()
		if suggested == 0 {
			break
		} else if !larger {
			return healpix.ParseAngle(diagnosis.Arcsec(suggested))
		}
		radius = max(2*radius, 1.5*healpix.Angle(suggested)*healpix.Arcsec)
	}
	return 0, option.Errorf("%s finds no radius at which the pairs with %s stand out from chance; give one",
		option.Radius.As("auto"), storage.Redact(p.Catalogs[other].Path))
}

// positionsOf returns the specs of catalogues, with as few columns to carry as can be.
func positionsOf(catalogs ...*source.Catalog) (specs []source.Spec) {
	for _, c := range catalogs {
		spec := c.Spec
		spec.Columns = []string{c.Fields[c.Position.RA.Field].Name}
		specs = append(specs, spec)
	}
	return specs
}
