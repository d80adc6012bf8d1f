package words

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/skybeam-project/skybeam/internal/match/diagnosis"
	"github.com/skybeam-project/skybeam/pipelines/match"
	"github.com/skybeam-project/skybeam/schema/option"
)

// Match returns the lines of a match's summary that say what it found.
func Match(w option.Wording, job *match.Job, r *match.Result) string {
	if len(r.Inputs) == 0 {
		return ""
	}
	lines := []string{describeCounts(r)}
	if r.Find == match.All && r.RowsWithSeveral > 0 {
		lines = append(lines, w(option.Find.As(match.Best1))+" keeps only the best partner of each")
	}
	if r.ReusedPartners > 0 {
		line := Counted(r.ReusedPartners, "row") + " of B used more than once"
		hasPriors := slices.ContainsFunc(job.Catalogs, func(c match.Catalog) bool { return c.Prior != "" })
		if job.Neighbours <= 1 && !hasPriors {
			line += "; " + w(option.Find.As(match.Best)) + " uses each only once"
		}
		lines = append(lines, line)
	}
	var rates []string
	for i, rows := range r.MatchedRowsByCatalog {
		rates = append(rates, fmt.Sprintf("%s in %c (%.1f%%)", humanize.Comma(rows), 'B'+i, 100*r.ShareOfA(rows)))
	}
	if rates != nil {
		lines = append(lines, "Rows of A with a partner: "+strings.Join(rates, ", "))
	}
	if r.Pairs > 0 {
		lines = append(lines, describeEstimates(r))
	}
	for _, hint := range r.Hints {
		lines = append(lines, "Hint: "+hint)
	}
	if job.Probability {
		lines = append(lines, fmt.Sprintf("Probabilities take %.1f%% of A to have a counterpart", 100*r.Completeness))
	}
	if cut := r.SuggestedCut; cut != nil {
		lines = append(lines, fmt.Sprintf("Suggested cut: p_any >= %g, for a purity of %.1f%% and a completeness of %.1f%%", cut.PAny, 100*cut.Purity, 100*cut.Completeness))
	}
	return strings.Join(lines, "\n")
}

func describeCounts(r *match.Result) string {
	text := fmt.Sprintf("%s %s; %s of A matched (%.1f%%)", Counted(r.Pairs, "pair"), r.Rule, Counted(r.MatchedRows, "row"), 100*r.MatchedShare())
	if r.Find == match.All || r.RowsWithSeveral > 0 {
		text += fmt.Sprintf(", %s with several partners", humanize.Comma(r.RowsWithSeveral))
	}
	return text
}

func describeEstimates(r *match.Result) string {
	text := "Median separation " + diagnosis.Arcsec(r.MedianSeparation) + " arcsec"
	if r.FalseShare != nil {
		text += "; estimated false pairs " + diagnosis.Percent(*r.FalseShare)
	}
	if r.MissedPairs != nil && *r.MissedPairs > 0 {
		text += "; estimated missed pairs " + humanize.Comma(*r.MissedPairs)
	}
	return text
}
