package outcome

import (
	"github.com/skybeam-project/skybeam/internal/match/find"
	"github.com/skybeam-project/skybeam/internal/match/join"
	"github.com/skybeam-project/skybeam/schema/option"
)

// Match is what a cross-match came to.
type Match struct {
	Summary
	// Rule says in words what made a pair.
	Rule  string    `json:"rule"`
	Find  find.Name `json:"find"`
	Pairs int64     `json:"pairs"`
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
	// With a HEALPix order, CellCopies were made of B's rows, and so many pairs were compared.
	CellCopies  int64 `json:"cell_copies,omitempty"`
	Comparisons int64 `json:"comparisons,omitempty"`
}

// Match returns the summary of a match, with its hints in the words of an interface.
func (f *Finished) Match(wording option.Wording) Match {
	n := f.Tally.Counts
	m := Match{
		Summary: f.Summary(), Rule: f.Rule.String(), Find: f.Find, Completeness: f.Prior, Hints: wording.Texts(f.hints),
		Pairs: n[join.Pairs], MatchedRows: n[join.MatchedRows], RowsWithSeveral: n[join.SeveralRows], ReusedPartners: n[join.ReusedPartners] + f.reused,
		CellCopies: n[find.CellCopies], Comparisons: n[find.Comparisons],
	}
	for i := 1; i < len(f.Catalogs) && len(f.Catalogs) > 2; i++ {
		m.MatchedRowsByCatalog = append(m.MatchedRowsByCatalog, n[find.MatchedBy.Of(i)])
	}
	if len(m.Hints) > 0 {
		m.Hint = m.Hints[0]
	}
	if d := f.Diagnosis; d != nil {
		m.MedianSeparation, m.OffsetRA, m.OffsetDec = d.Median, d.East, d.North
		if share, known := d.FalseShare(); known {
			m.FalseShare = &share
		}
		if missed, known := d.MissedPairs(); known {
			m.MissedPairs = &missed
		}
	}
	return m
}

// MatchedShare returns the share of A's rows that are in a pair, of those that were not left out.
func (r *Match) MatchedShare() float64 { return r.ShareOfA(r.MatchedRows) }

// ShareOfA returns what share so many rows are of those of A that were not left out.
func (r *Match) ShareOfA(rows int64) float64 {
	return float64(rows) / float64(max(r.Inputs[0].Rows-r.Inputs[0].RowsLeftOut, 1))
}

// Group is what putting a catalogue's rows in groups came to.
type Group struct {
	Summary
	// Groups have two rows or more. Singles are the rows in none.
	Groups  int64 `json:"groups"`
	Singles int64 `json:"singles"`
	// Largest is the rows of the largest group.
	Largest int64 `json:"largest_group"`
}

// Group returns the summary of a job that found groups.
func (f *Finished) Group() Group {
	return Group{f.Summary(), f.Tally.Counts[find.Groups], f.Tally.Counts[find.Singles], int64(f.Tally.Maxima[find.LargestGroup])}
}
