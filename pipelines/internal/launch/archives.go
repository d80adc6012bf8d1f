package launch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/skybeam-project/skybeam/internal/match/plan"
	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/internal/source/tap"
	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/pipelines"
	"github.com/skybeam-project/skybeam/schema/option"
)

// MostWhole is the rows of the largest table that is fetched whole without a region that asks for it.
const MostWhole = 2_000_000

var errTooLarge = fmt.Errorf("it has more than %s rows", humanize.Comma(MostWhole))

// archives fetches what a job needs of the inputs that are tables of TAP services.
type archives struct {
	ctx   context.Context
	specs []source.Spec
	// request is nil for a job that reads all the rows of its inputs.
	request *plan.Request
	// waiting has, in the places of their specs, the tables that have not been fetched.
	waiting  []*source.Archive
	pathOf   func(*source.Spec) string
	progress func(pipelines.Progress)
}

func (a *archives) isSelf() bool { return a.request != nil && a.request.Self }

func (a *archives) fetchAll() (err error) {
	a.waiting = make([]*source.Archive, len(a.specs))
	for i := range a.specs {
		if a.specs[i].IsArchive && (i == 0 || !a.isSelf()) {
			if a.waiting[i], err = a.specs[i].OpenArchive(a.ctx); err != nil {
				return err
			}
		}
	}
	for err == nil && slices.ContainsFunc(a.waiting, func(w *source.Archive) bool { return w != nil }) {
		err = a.fetchOne()
	}
	return err
}

// fetchOne fetches the first table that it can. One that is too large may be within reach once another is here.
func (a *archives) fetchOne() (refusal error) {
	planned, p, err := a.plan()
	if err != nil {
		return err
	}
	for i, archive := range a.waiting {
		if archive == nil {
			continue
		}
		sky, err := a.skyOf(i, planned[i], p)
		if errors.Is(err, errTooLarge) {
			refusal = cmp.Or(refusal, err)
			continue
		} else if err != nil {
			return err
		}
		a.waiting[i] = nil
		err = archive.Fetch(a.ctx, planned[i], sky, a.pathOf(archive.Spec), a.report)
		a.shareWithSelf()
		return err
	}
	return refusal
}

// plan opens the catalogues as they are now. The plan is nil if there is no request.
func (a *archives) plan() (planned []*source.Catalog, _ *plan.Plan, err error) {
	if a.request == nil {
		planned = make([]*source.Catalog, len(a.specs))
		for i := 0; i < len(a.specs) && err == nil; i++ {
			planned[i], err = source.Open(a.ctx, a.specs[i], 1)
		}
		return planned, nil, err
	}
	a.shareWithSelf()
	trial := *a.request
	trial.Rule = a.request.Rule.Fresh()
	p, err := trial.Open(a.ctx, a.specs, 1)
	if err != nil {
		return nil, nil, err
	}
	return p.Catalogs, p, nil
}

// shareWithSelf gives both sides of a match with itself the same rows, since a row is known by its number.
func (a *archives) shareWithSelf() {
	if a.isSelf() {
		a.specs = append(a.specs[:0], a.request.Inputs(a.specs[:1])...)
	}
}

func (a *archives) report(done, all int) {
	if a.progress != nil {
		a.progress(pipelines.Progress{Stage: fmt.Sprintf("fetching %d/%d", done, all)})
	}
}

// skyOf returns the least that can be fetched of a table: what is within reach of other rows, or else its region, or else all of it.
func (a *archives) skyOf(i int, c *source.Catalog, p *plan.Plan) (tap.Sky, error) {
	archive := a.waiting[i]
	why := errors.New("the job reads every row")
	if !c.CanSearch() {
		why = errors.New("a service can be searched only by positions in ICRS degrees")
	} else if p != nil && len(p.Catalogs) > 1 {
		sky, err := a.withinReach(i, p)
		unbounded, is := errors.AsType[unboundedError](err)
		if !is {
			archive.Spec.IsPartial = true
			return sky, err
		}
		why = unbounded.error
	}
	takesRegion := c.CanSearch() && !a.isSelf() // with itself, partners may lie outside the region
	if takesRegion && !c.Region.IsSky() {
		return tap.Near(c.Region, 0), nil
	}
	if rows, err := archive.Count(a.ctx, MostWhole+1); err != nil || rows <= MostWhole {
		return tap.Everything(), err
	}
	remedy := option.Sprintf("download what you need of it")
	if takesRegion || errors.Is(why, errNoRegion) {
		remedy = option.Sprintf("select a region of it with %s, %s or %s", option.Cone, option.Box, option.MOC)
		if i > 0 {
			remedy = option.Sprintf("make it the first catalogue, and %s", remedy)
		}
	}
	return tap.Sky{}, option.Errorf("%s: %w, and all of them would have to be fetched, because %w; %s", storage.Redact(c.Path), errTooLarge, why, remedy)
}
