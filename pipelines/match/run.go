package match

import (
	"cmp"
	"context"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/match/rule"
	"github.com/skybeam-project/skybeam/internal/match/xmatch"
	"github.com/skybeam-project/skybeam/internal/storage/publish"
	"github.com/skybeam-project/skybeam/pipelines"
	"github.com/skybeam-project/skybeam/pipelines/internal/crossmatch"
	"github.com/skybeam-project/skybeam/pipelines/internal/launch"
)

// Result is what a cross-match came to.
type Result struct {
	pipelines.Summary
	// Rule says in words what made a pair.
	Rule  string `json:"rule"`
	Find  Find   `json:"find"`
	Pairs int64  `json:"pairs"`
	// MatchedRows of A are in a pair, and RowsWithSeveral are in more than one.
	MatchedRows     int64 `json:"matched_rows"`
	RowsWithSeveral int64 `json:"rows_with_several_partners"`
	// ReusedPartners is the rows of B that Best1 paired with more than one row of A.
	ReusedPartners int64 `json:"reused_partners"`
	// MatchedRowsByCatalog has, with three or more catalogues, the rows of A that have a partner in B, in C and so on.
	MatchedRowsByCatalog []int64 `json:"matched_rows_by_catalogue,omitempty"`
	// These are in arcseconds, from a sample of the pairs of A and B. The offsets are medians of B less A.
	MedianSeparation float64 `json:"median_sep_arcsec"`
	OffsetRA         float64 `json:"offset_ra_arcsec"`
	OffsetDec        float64 `json:"offset_dec_arcsec"`
	// FalseShare is the share of the pairs that is expected by chance, where it can be estimated.
	FalseShare *float64 `json:"false_share"`
	// MissedPairs is about how many true pairs do not meet the rule, where that can be estimated.
	MissedPairs *int64 `json:"missed_pairs"`
	// Hints are what needs a look, and Hint is the most pressing of them.
	Hints []string `json:"hints,omitempty"`
	Hint  string   `json:"hint,omitempty"`
	// Completeness is the prior that probabilities were worked out with.
	Completeness float64 `json:"completeness,omitempty"`
	// With an Order, CellCopies were made of B's rows, and so many pairs were compared.
	CellCopies  int64 `json:"cell_copies,omitempty"`
	Comparisons int64 `json:"comparisons,omitempty"`
}

// probableSigma takes in all but 4 in a million true pairs.
const probableSigma = 5

// Run does a cross-match. Its output appears whole, or not at all.
func Run(ctx context.Context, job Job) (Result, error) {
	return launch.Committed(ctx, job, job.Options, stage)
}

func stage(ctx context.Context, commit *publish.Commit, job Job) (Result, error) {
	mode, err := job.mode()
	if err != nil {
		return Result{}, pipelines.Usage(err)
	}
	work := crossmatch.Job{
		Name: "match", Mode: mode, Recipe: job,
		KeepOrder: job.KeepOrder, AnyOrder: job.AnyOrder, Output: job.Output, Stdout: job.Stdout, BlockRows: job.BlockRows, Order: job.Order, Options: job.Options,
	}
	var astrometry []Astrometry
	for i := range mode.Suffixes {
		c := job.Catalogs[min(i, len(job.Catalogs)-1)]
		if i >= len(job.Catalogs) {
			c.Region = healpix.Region{} // partners may lie outside it
		}
		work.Inputs, astrometry = append(work.Inputs, c.Input), append(astrometry, c.Astrometry)
	}
	if job.Probability {
		job.Sigma = cmp.Or(job.Sigma, probableSigma)
	}
	if work.Rule, err = rule.NewBuilder(job.Radius, job.Sigma, job.Epoch, astrometry); err != nil {
		return Result{}, pipelines.Usage(err)
	}
	if job.Report != "" {
		work.Companions = []string{job.Report}
	}
	outcome, err := work.Stage(ctx, commit)
	if err != nil {
		return Result{}, err
	} else if outcome.Skipped {
		return Result{Summary: outcome.Summary}, nil
	}
	outcome.Inputs = outcome.Inputs[:len(job.Catalogs)]
	d := outcome.Diagnosis
	result := Result{
		MedianSeparation: d.Median, OffsetRA: d.East, OffsetDec: d.North, Hints: outcome.Hints, ReusedPartners: outcome.Counts[xmatch.ReusedPartners],
		Summary: outcome.Summary, Rule: outcome.Rule.String(), Find: mode.Find, Completeness: outcome.Completeness,
		Pairs: outcome.Counts[xmatch.Pairs], MatchedRows: outcome.Counts[xmatch.MatchedRows], RowsWithSeveral: outcome.Counts[xmatch.SeveralRows],
		CellCopies: outcome.Counts[xmatch.CellCopies], Comparisons: outcome.Counts[xmatch.Comparisons],
	}
	if share, known := d.FalseShare(); known {
		result.FalseShare = &share
	}
	if missed, known := d.MissedPairs(); known {
		result.MissedPairs = &missed
	}
	if len(result.Hints) > 0 {
		result.Hint = result.Hints[0]
	}
	for i := 1; i < len(job.Catalogs) && len(job.Catalogs) > 2; i++ {
		result.MatchedRowsByCatalog = append(result.MatchedRowsByCatalog, outcome.Counts[xmatch.MatchedBy.Of(i)])
	}
	if job.Report == "" {
		return result, nil
	}
	return result, job.stageReport(commit, &result, d)
}

// MatchedShare returns the share of A's rows that are in a pair, of those that were not left out.
func (r *Result) MatchedShare() float64 { return r.ShareOfA(r.MatchedRows) }

// ShareOfA returns what share so many rows are of those of A that were not left out.
func (r *Result) ShareOfA(rows int64) float64 {
	return float64(rows) / float64(max(r.Inputs[0].Rows-r.Inputs[0].RowsLeftOut, 1))
}
