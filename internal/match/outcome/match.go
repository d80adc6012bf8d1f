package outcome

import (
	"math"

	"github.com/skybeam-project/skybeam/internal/match/find"
	"github.com/skybeam-project/skybeam/internal/match/join"
	"github.com/skybeam-project/skybeam/schema"
	"github.com/skybeam-project/skybeam/schema/option"
)

// Match returns the summary of a match, with its hints in the words of an interface.
func (f *Finished) Match(wording option.Wording) schema.MatchSummary {
	n := f.Tally.Counts
	m := schema.MatchSummary{
		Summary: f.Summary(), Rule: f.Rule.String(), Find: f.Find, Completeness: f.Model.Completeness, Cuts: f.cuts, SuggestedCut: f.suggestedCut, Hints: wording.Texts(f.hints),
		Pairs: n[join.Pairs], MatchedRows: n[join.MatchedRows], RowsWithSeveral: n[join.SeveralRows], ReusedPartners: n[join.ReusedPartners] + f.reused,
		CellCopies: n[find.CellCopies], Comparisons: n[find.Comparisons],
	}
	for i := 1; i < len(f.Catalogs) && len(f.Catalogs) > 2; i++ {
		m.MatchedRowsByCatalog = append(m.MatchedRowsByCatalog, n[find.MatchedBy.Of(i)])
	}
	if f.Rule.IsChosen {
		m.ChosenRadius = math.Round(f.Rule.Radius.Arcsec()*1e9) / 1e9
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

// Group returns the summary of a job that found groups.
func (f *Finished) Group() schema.GroupSummary {
	return schema.GroupSummary{Summary: f.Summary(), Groups: f.Tally.Counts[find.Groups], Singles: f.Tally.Counts[find.Singles], Largest: int64(f.Tally.Maxima[find.LargestGroup])}
}

// Merge returns the summary of a merge.
func (f *Finished) Merge() schema.MergeSummary {
	m := schema.MergeSummary{Summary: f.Summary(), Rule: f.Rule.String(), Crowded: f.Tally.Counts[find.Crowded]}
	for i := range f.Catalogs {
		m.SeenBy = append(m.SeenBy, f.Tally.Counts[find.SeenBy.Of(i+1)])
		m.Objects += m.SeenBy[i]
	}
	return m
}
