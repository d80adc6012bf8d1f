package outcome

import (
	"cmp"

	"github.com/skybeam-project/skybeam/internal/engine/pack"
	"github.com/skybeam-project/skybeam/internal/match/plan"
	"github.com/skybeam-project/skybeam/internal/match/rule"
	"github.com/skybeam-project/skybeam/internal/match/stage"
	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/internal/source/partition"
	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/schema"
)

// Summary returns what any job on catalogues says.
func (f *Finished) Summary() schema.Summary {
	n := f.Tally.Counts
	s := schema.Summary{Blocks: n[plan.BlockCount], Packs: n[partition.Packs], CopiedRows: n[partition.CopiedRows], SpilledBytes: n[pack.SpilledBytes]}
	s.RowsWritten = f.Tally.Rows()
	for i, c := range f.Catalogs {
		lacking := func(l rule.Lack) int64 { return n[l.Counter().Of(i)] }
		in := schema.InputSummary{
			Path: cmp.Or(c.Name, storage.Redact(c.Path)), Format: c.Format, Files: len(c.Files),
			RA: c.Fields[c.Position.RA.Field].Name, Dec: c.Fields[c.Position.Dec.Field].Name, Position: c.DescribePosition(),
			Rows: n[partition.Read.Of(i)], RowsLeftOut: n[partition.LeftOut.Of(i)], RowsWithoutPosition: n[partition.NoPosition.Of(i)],
			RowsWithoutError: lacking(rule.NoError), RowsWithZeroError: lacking(rule.ZeroError),
			RowsWithoutRadius: lacking(rule.NoRadius), RowsWithoutRedshift: lacking(rule.NoRedshift),
			RowsWithoutMotion: lacking(rule.NoMotion), RowsWithoutEpoch: lacking(rule.NoDate), RowsOfTotals: n[partition.Totals.Of(i)],
		}
		in.RowsRead, in.Faults = in.Rows, f.Tally.FaultsOf(i)
		if c.Index != nil {
			describeIndex(&in, c, n[partition.Kept.Of(i)])
		}
		in.Errors, in.Motion, in.Epoch = f.Rule.Words(i)
		if own := f.Rule.Catalogues[i].Radius; own != nil {
			in.Radius = own.Words
		}
		if z := f.Rule.Catalogues[i].Redshift; z != nil {
			in.Redshift = z.Name
		}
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
func describeIndex(in *schema.InputSummary, c *source.Catalog, kept int64) {
	in.Files, in.Rows = len(c.Index.Leaves), c.Index.AllRows()
	if lost := c.Index.NoPosition; lost != nil && c.Indexed.Placed && c.Region.IsSky() {
		in.RowsWithoutPosition = lost.Rows
	}
	if !c.Region.IsSky() {
		in.RowsLeftOut = max(in.Rows-kept, 0)
	}
}
