package schema

// Find names a way to choose among the pairs that meet a rule.
type Find string

// Summary is what any job on catalogues came to.
type Summary struct {
	// Skipped says that the output was up to date, so that nothing else is set.
	Skipped bool `json:"skipped"`

	Inputs      []InputSummary `json:"inputs"`
	RowsWritten int64          `json:"rows_written"`

	Blocks       int64   `json:"blocks"`
	Packs        int64   `json:"packs"`
	CopiedRows   int64   `json:"copied_rows"`
	SpilledBytes int64   `json:"spilled_bytes"`
	Seconds      float64 `json:"seconds"`
}

// InputSummary is how a catalogue was read.
type InputSummary struct {
	Path   string `json:"path"`
	Format string `json:"format"`
	Files  int    `json:"files"`
	RA     string `json:"ra"`
	Dec    string `json:"dec"`
	// Position says in words how those columns were read, and which others could have been.
	Position string `json:"position"`
	// These name the columns or constants that were used, if any.
	Errors   string `json:"errors,omitempty"`
	Motion   string `json:"proper_motion,omitempty"`
	Epoch    string `json:"epoch,omitempty"`
	Radius   string `json:"radius,omitempty"`
	Redshift string `json:"redshift,omitempty"`
	// These are the earliest and the latest date that was read from a column, as Julian years.
	FirstDate float64 `json:"first_date,omitempty"`
	LastDate  float64 `json:"last_date,omitempty"`

	Rows int64 `json:"rows"`
	// RowsRead differs from Rows for an indexed catalogue, of which only these were looked at.
	RowsRead            int64 `json:"rows_read"`
	RowsLeftOut         int64 `json:"rows_left_out"`
	RowsWithoutPosition int64 `json:"rows_without_position"`
	RowsWithoutError    int64 `json:"rows_without_error"`
	RowsWithZeroError   int64 `json:"rows_with_zero_error"`
	RowsWithoutMotion   int64 `json:"rows_without_proper_motion"`
	RowsWithoutEpoch    int64 `json:"rows_without_epoch"`
	// These had a radius that was missing or negative, and a redshift that was missing, not over 0, or over 30.
	RowsWithoutRadius   int64 `json:"rows_without_radius,omitempty"`
	RowsWithoutRedshift int64 `json:"rows_without_redshift,omitempty"`
	// RowsOfTotals end a spreadsheet, and are not among its Rows.
	RowsOfTotals int64 `json:"rows_of_totals,omitempty"`
	// Faults has bad rows, which are among RowsLeftOut too.
	Faults
}

// MatchSummary is what a cross-match came to.
type MatchSummary struct {
	Summary
	// Rule says in words what made a pair.
	Rule  string `json:"rule"`
	Find  Find   `json:"find"`
	Pairs int64  `json:"pairs"`
	// ChosenRadius is the radius in arcseconds, if it was chosen from the data.
	ChosenRadius float64 `json:"chosen_radius_arcsec,omitempty"`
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
	// Cuts and SuggestedCut are set in a match with probabilities that has a report.
	Cuts         []Cut `json:"cuts,omitempty"`
	SuggestedCut *Cut  `json:"suggested_cut,omitempty"`
	// With a HEALPix order, CellCopies were made of B's rows, and so many pairs were compared.
	CellCopies  int64 `json:"cell_copies,omitempty"`
	Comparisons int64 `json:"comparisons,omitempty"`
}

// Cut is what keeping the rows of A whose p_any is at least PAny is expected to give.
type Cut struct {
	PAny float64 `json:"p_any"`
	// Purity is the share of those rows that have a counterpart, and Completeness the share of all such rows that are kept.
	Purity       float64 `json:"purity"`
	Completeness float64 `json:"completeness"`
}

// MatchedShare returns the share of A's rows that are in a pair, of those that were not left out.
func (r *MatchSummary) MatchedShare() float64 { return r.ShareOfA(r.MatchedRows) }

// ShareOfA returns what share so many rows are of those of A that were not left out.
func (r *MatchSummary) ShareOfA(rows int64) float64 {
	return float64(rows) / float64(max(r.Inputs[0].Rows-r.Inputs[0].RowsLeftOut, 1))
}

// GroupSummary is what putting a catalogue's rows in groups came to.
type GroupSummary struct {
	Summary
	// Groups have two rows or more. Singles are the rows in none.
	Groups  int64 `json:"groups"`
	Singles int64 `json:"singles"`
	// Largest is the rows of the largest group.
	Largest int64 `json:"largest_group"`
}

// MergeSummary is what merging catalogues came to.
type MergeSummary struct {
	Summary
	// Rule says in words what linked two rows.
	Rule    string `json:"rule"`
	Objects int64  `json:"objects"`
	// SeenBy has the objects that have a row from one catalogue, from two, and so on.
	SeenBy []int64 `json:"objects_by_catalogues_seen"`
	// Crowded is the objects that were split from groups which had two rows of one catalogue.
	Crowded int64 `json:"crowded_objects"`
}
