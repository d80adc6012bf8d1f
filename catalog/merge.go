package catalog

import (
	"context"
	"time"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/match/plan"
	"github.com/skybeam-project/skybeam/schema"
)

// MergeOptions says how the rows of several catalogues are put in objects.
type MergeOptions struct {
	// Radius is the greatest separation of two rows that are linked: by default 1 arcsecond.
	Radius healpix.Angle
	// Sigma, with a Radius, links only rows within so many standard deviations. Without it, errors only weigh the mean position.
	Sigma float64
	// Epoch is the date that positions with proper motions are moved to.
	Epoch string
	// Suffixes, one for each catalogue, are added to names that clash. By default they are _1, _2 and so on.
	Suffixes []string
}

// MergeSummary is what Merge came to. It is the Result of a job of package merge.
type MergeSummary = schema.MergeSummary

// Merge returns a row for each object, which has at most one row from each catalogue. No catalogue is the master.
// The objects that have a row of the first come in its order, then the others that have one of the second, and so on.
func Merge(ctx context.Context, o MergeOptions, catalogs ...*Catalog) (_ *Table, _ MergeSummary, err error) {
	defer inGoTerms(&err)
	astrometry, err := astrometryOf(catalogs)
	if err != nil {
		return nil, MergeSummary{}, err
	}
	request, err := (*plan.MergeOptions)(&o).Check(astrometry)
	if err != nil {
		return nil, MergeSummary{}, err
	}
	start := time.Now()
	rows, finished, err := answer(ctx, request, catalogs)
	if err != nil {
		return nil, MergeSummary{}, err
	}
	summary := finished.Merge()
	summary.Seconds = time.Since(start).Seconds()
	return rows, summary, nil
}
