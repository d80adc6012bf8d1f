package pipelines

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
	Errors string `json:"errors,omitempty"`
	Motion string `json:"proper_motion,omitempty"`
	Epoch  string `json:"epoch,omitempty"`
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
	// RowsOfTotals end a spreadsheet, and are not among its Rows.
	RowsOfTotals int64 `json:"rows_of_totals,omitempty"`
}
