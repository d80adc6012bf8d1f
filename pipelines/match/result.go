package match

import (
	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/internal/xmatch"
	"github.com/skybeam-project/skybeam/schema"
)

// Result is what a cross-match came to.
type Result struct {
	// Skipped says that the output was up to date, so that nothing else is set.
	Skipped bool `json:"skipped"`

	Inputs []InputResult `json:"inputs"`
	Pairs  int64         `json:"pairs"`
	// MatchedRows of A are in a pair, and RowsWithSeveral are in more than one.
	MatchedRows     int64 `json:"matched_rows"`
	RowsWithSeveral int64 `json:"rows_with_several_partners"`

	Blocks       int64   `json:"blocks"`
	Packs        int64   `json:"packs"`
	CopiedRows   int64   `json:"copied_rows"`
	SpilledBytes int64   `json:"spilled_bytes"`
	Seconds      float64 `json:"seconds"`
}

// InputResult is how a catalogue was read.
type InputResult struct {
	Path   string `json:"path"`
	Format string `json:"format"`
	Files  int    `json:"files"`
	RA     string `json:"ra"`
	Dec    string `json:"dec"`
	// Position says in words how the columns were read, and which others could have been.
	Position string `json:"position"`

	Rows                int64 `json:"rows"`
	RowsWithoutPosition int64 `json:"rows_without_position"`
}

func resultOf(plan *xmatch.Plan, report *schema.Report) Result {
	n := report.Counts
	r := Result{
		MatchedRows: n[xmatch.MatchedRows], RowsWithSeveral: n[xmatch.SeveralRows],
		Blocks: n[xmatch.Blocks], Packs: n[xmatch.Packs], CopiedRows: n[xmatch.CopiedRows], SpilledBytes: n[xmatch.SpilledBytes],
	}
	for _, piece := range report.Pieces {
		r.Pairs += piece.Rows
	}
	for i, c := range plan.Catalogs {
		r.Inputs = append(r.Inputs, InputResult{
			Path: storage.Redact(c.Path), Format: c.Format, Files: len(c.Files),
			RA: c.Fields[c.Position.RA.Field].Name, Dec: c.Fields[c.Position.Dec.Field].Name,
			Position: c.DescribePosition(),
			Rows:     n[xmatch.RowsRead(i)], RowsWithoutPosition: n[xmatch.RowsMissing(i)],
		})
	}
	return r
}
