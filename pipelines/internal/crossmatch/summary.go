package crossmatch

import (
	"github.com/skybeam-project/skybeam/internal/match/xmatch"
	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/pipelines"
	"github.com/skybeam-project/skybeam/schema"
)

func summaryOf(plan *xmatch.Plan, report *schema.Tally) pipelines.Summary {
	n := report.Counts
	s := pipelines.Summary{Blocks: n[xmatch.Blocks], Packs: n[xmatch.Packs], CopiedRows: n[xmatch.CopiedRows], SpilledBytes: n[xmatch.SpilledBytes]}
	for _, piece := range report.Pieces {
		s.RowsWritten += piece.Rows
	}
	for i, c := range plan.Catalogs {
		in := pipelines.InputSummary{
			Path: storage.Redact(c.Path), Format: c.Format, Files: len(c.Files),
			RA: c.Fields[c.Position.RA.Field].Name, Dec: c.Fields[c.Position.Dec.Field].Name, Position: c.DescribePosition(),
			Rows: n[xmatch.Read.Of(i)], RowsLeftOut: n[xmatch.LeftOut.Of(i)], RowsWithoutPosition: n[xmatch.NoPosition.Of(i)],
			RowsWithoutError: n[xmatch.NoError.Of(i)], RowsWithZeroError: n[xmatch.ZeroError.Of(i)],
			RowsWithoutMotion: n[xmatch.NoMotion.Of(i)], RowsWithoutEpoch: n[xmatch.NoDate.Of(i)], RowsOfTotals: n[xmatch.Totals.Of(i)],
		}
		if in.RowsRead = in.Rows; c.Index != nil {
			describeIndex(&in, c, n[xmatch.Kept.Of(i)])
		}
		in.Errors, in.Motion, in.Epoch = plan.Rule.Words(i)
		dates := xmatch.RangesOf(report, i).Dates
		in.FirstDate, in.LastDate = dates.From, dates.To
		s.Inputs = append(s.Inputs, in)
	}
	return s
}

// describeIndex completes the summary of a catalogue that may have been read only in part.
func describeIndex(in *pipelines.InputSummary, c *source.Catalog, kept int64) {
	in.Files, in.Rows = len(c.Index.Leaves), c.Index.AllRows()
	if lost := c.Index.NoPosition; lost != nil && c.Indexed.Placed && c.Region.IsSky() {
		in.RowsWithoutPosition = lost.Rows
	}
	if !c.Region.IsSky() {
		in.RowsLeftOut = max(in.Rows-kept, 0)
	}
}
