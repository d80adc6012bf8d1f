package outcome

import (
	"github.com/skybeam-project/skybeam/internal/engine/pack"
	"github.com/skybeam-project/skybeam/internal/match/plan"
	"github.com/skybeam-project/skybeam/internal/match/stage"
	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/internal/source/partition"
	"github.com/skybeam-project/skybeam/internal/storage"
)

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

// Summary returns what any job on catalogues says.
func (f *Finished) Summary() Summary {
	n := f.Tally.Counts
	s := Summary{Blocks: n[plan.BlockCount], Packs: n[partition.Packs], CopiedRows: n[partition.CopiedRows], SpilledBytes: n[pack.SpilledBytes]}
	s.RowsWritten = f.Tally.Rows()
	for i, c := range f.Catalogs {
		in := InputSummary{
			Path: storage.Redact(c.Path), Format: c.Format, Files: len(c.Files),
			RA: c.Fields[c.Position.RA.Field].Name, Dec: c.Fields[c.Position.Dec.Field].Name, Position: c.DescribePosition(),
			Rows: n[partition.Read.Of(i)], RowsLeftOut: n[partition.LeftOut.Of(i)], RowsWithoutPosition: n[partition.NoPosition.Of(i)],
			RowsWithoutError: n[stage.NoError.Of(i)], RowsWithZeroError: n[stage.ZeroError.Of(i)],
			RowsWithoutMotion: n[stage.NoMotion.Of(i)], RowsWithoutEpoch: n[stage.NoDate.Of(i)], RowsOfTotals: n[partition.Totals.Of(i)],
		}
		in.RowsRead = in.Rows
		if c.Index != nil {
			describeIndex(&in, c, n[partition.Kept.Of(i)])
		}
		in.Errors, in.Motion, in.Epoch = f.Rule.Words(i)
		dates := stage.RangesOf(f.Tally, i).Dates
		in.FirstDate, in.LastDate = dates.From, dates.To
		s.Inputs = append(s.Inputs, in)
	}
	if f.Self {
		s.Inputs = s.Inputs[:1]
	}
	return s
}

// describeIndex completes the summary of a catalogue that may have been read only in part.
func describeIndex(in *InputSummary, c *source.Catalog, kept int64) {
	in.Files, in.Rows = len(c.Index.Leaves), c.Index.AllRows()
	if lost := c.Index.NoPosition; lost != nil && c.Indexed.Placed && c.Region.IsSky() {
		in.RowsWithoutPosition = lost.Rows
	}
	if !c.Region.IsSky() {
		in.RowsLeftOut = max(in.Rows-kept, 0)
	}
}
