package catalog

import (
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/match/diagnosis"
	"github.com/skybeam-project/skybeam/internal/match/find"
	"github.com/skybeam-project/skybeam/internal/match/outcome"
	"github.com/skybeam-project/skybeam/internal/match/plan"
	"github.com/skybeam-project/skybeam/internal/match/report"
	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/schema"
	"github.com/skybeam-project/skybeam/schema/option"
)

// Find says which of the pairs that meet the rule are kept. "Best" is the lowest
// score, which without errors is the separation; a tie goes to the earlier row.
type Find = find.Name

// The ways to choose pairs.
const (
	All    = find.All    // every pair
	Best1  = find.Best1  // for each row of A, the best row of B
	Best2  = find.Best2  // for each row of B, the best row of A
	Mutual = find.Mutual // the pairs that both of those keep
	Best   = find.Best   // one to one: pairs by rising score, skipping rows that are used
)

// Options says which rows make a pair, which pairs are kept, and what the result has. The zero value keeps every pair within 1 arcsecond.
type Options struct {
	// Radius is the greatest separation: by default 1 arcsecond or, with errors or radii for each row, no limit.
	Radius healpix.Angle
	// Sigma makes the errors Gaussian, and is the greatest Mahalanobis distance.
	Sigma float64
	// Epoch is the date that positions with proper motions are moved to.
	Epoch string
	// Find is by default All, or Best1 where only that is possible.
	Find Find
	// Neighbours makes Best1 keep so many partners.
	Neighbours int
	// Join is 1and2 (the default), all1, all2, 1or2, 1not2, 2not1 or 1xor2; or inner, left, right or outer.
	Join string
	// Counts adds the column n_candidates, and Probability p_any and p_i.
	Counts, Probability bool
	// Completeness is the prior share of A's rows that have a counterpart. By default it is estimated.
	Completeness float64
	// Suffixes, one for each catalogue, are added to names that clash. By default they are _1, _2 and so on.
	Suffixes []string
	// Diagnose adds to the summary the median separation, the offsets, the false and the missed pairs, and the hints.
	// It reads the rows around the partners too, so a small match against an index takes many times as long.
	Diagnose bool
	// Where is a condition that a pair must meet. It may name a.COLUMN, b.COLUMN, sep_arcsec and sep_kpc.
	// Score is a number made of the same, by which the candidates are ranked: the lowest is the best.
	Where, Score string
	// RadiusKpc is the greatest projected distance, at the Redshift of either catalogue. There is then no default Radius.
	RadiusKpc float64
	// AutoRadius takes the radius that the report would suggest.
	AutoRadius bool
	// Hubble, in km/s/Mpc, and OmegaM give another flat cosmology than Planck 2018.
	Hubble, OmegaM float64
	// Calibrate, with Probability and Diagnose, matches again at shifted positions, for the purity and completeness that the report shows.
	Calibrate bool
}

// Summary is what a match came to. It is the Result of a job of package match.
type Summary = schema.MatchSummary

// Match matches the first catalogue, A, with each of the others, or with itself if there are none. The rows
// come in A's order. It uses the Resources of the first of the catalogues that was given any.
func Match(ctx context.Context, o Options, catalogs ...*Catalog) (*Table, Summary, error) {
	m, err := Examine(ctx, o, catalogs...)
	if err != nil {
		return nil, Summary{}, err
	}
	return m.Rows, m.Summary(option.Fields), nil
}

// Matched is a match that has been made, of which the summary and the report can be had in the words of any interface.
type Matched struct {
	Rows *Table

	finished outcome.Finished
	seconds  float64
}

// Examine is Match, for a caller that wants more than the summary in Go's terms.
func Examine(ctx context.Context, o Options, catalogs ...*Catalog) (_ *Matched, err error) {
	defer inGoTerms(&err)
	astrometry, err := astrometryOf(catalogs)
	if err != nil {
		return nil, err
	}
	request, err := (*plan.Options)(&o).Check(astrometry)
	if err != nil {
		return nil, err
	}
	start := time.Now()
	rows, finished, err := answer(ctx, request, catalogs)
	if err != nil {
		return nil, err
	}
	return &Matched{rows, *finished, time.Since(start).Seconds()}, nil
}

// Summary returns what the match came to, with the options that its hints name spelt in a wording.
func (m *Matched) Summary(wording option.Wording) Summary {
	summary := m.finished.Match(wording)
	summary.Seconds = m.seconds
	return summary
}

// WriteReport writes the HTML page of a match that was made with Diagnose.
func (m *Matched) WriteReport(w io.Writer, wording option.Wording) error {
	if !m.finished.Diagnosed {
		return option.Usage(errors.New("only a match that was made with Diagnose has a report"))
	}
	return report.NewPage(new(m.Summary(wording)), m.finished.Diagnosis, "").Write(w)
}

// GroupOptions says how a catalogue's rows are put in groups. Two rows are in one
// group if steps of at most Radius lead from one to the other.
type GroupOptions struct {
	Radius healpix.Angle // by default 1 arcsecond
	// Keep is the rows to return: all (the default), singles, or of each group the first, min:COLUMN or max:COLUMN.
	// With mean, each group gives a row of its mean position.
	Keep string
	// SourceColumn, if set, names a column to add with each row's file.
	SourceColumn string
	// Where is a condition that each step must meet, either way round. It may name a.COLUMN, b.COLUMN and sep_arcsec.
	Where string
	// Aggregate lists statistics to add, as in mean(mag),std(mag): count, mean, median, std, min or max.
	Aggregate string
	// ID names a column whose value in a group's first row becomes its group_id.
	ID string
}

// GroupSummary is what Group came to. It is the Result of a job of package group.
type GroupSummary = schema.GroupSummary

// Group returns a catalogue's rows, in their order, with the columns group_id and group_size.
func Group(ctx context.Context, o GroupOptions, c *Catalog) (_ *Table, _ GroupSummary, err error) {
	defer inGoTerms(&err)
	request, err := (*plan.GroupOptions)(&o).Check()
	if err = cmp.Or(c.usable(), err); err != nil {
		return nil, GroupSummary{}, err
	}
	start := time.Now()
	rows, finished, err := answer(ctx, request, []*Catalog{c})
	if err != nil {
		return nil, GroupSummary{}, err
	}
	summary := finished.Group()
	summary.Seconds = time.Since(start).Seconds()
	return rows, summary, nil
}

func astrometryOf(catalogs []*Catalog) (astrometry []Astrometry, err error) {
	for _, c := range catalogs {
		if err := c.usable(); err != nil {
			return nil, err
		}
		astrometry = append(astrometry, c.astrometry)
	}
	return astrometry, nil
}

func answer(ctx context.Context, request *plan.Request, catalogs []*Catalog) (*Table, *outcome.Finished, error) {
	var specs []source.Spec
	var resources *Resources
	for _, c := range catalogs {
		specs, resources = append(specs, c.spec), cmp.Or(resources, c.resources)
	}
	resources = orDefault(resources)
	request.KeepOrder = true
	p, err := request.Open(ctx, request.Inputs(specs), resources.Workers())
	if err != nil {
		return nil, nil, err
	}
	try := func(trial *plan.Plan) (*diagnosis.Diagnosis, error) {
		r, err := run(ctx, resources, trial)
		if err != nil {
			return nil, err
		}
		return r.sample.Diagnose(ctx, trial, r.Tally)
	}
	if err := outcome.ChooseRadius(ctx, request, p, try); err != nil {
		return nil, nil, err
	}
	r, err := run(ctx, resources, p)
	if err != nil {
		return nil, nil, err
	}
	if err := r.Judge(ctx, r.sample, request.Rule); err != nil {
		return nil, nil, err
	}
	if err := r.CheckUnits(ctx, try); err != nil {
		return nil, nil, err
	}
	return r.rows, &r.Finished, r.Calibrate(try)
}
