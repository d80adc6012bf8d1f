package match

import (
	"github.com/skybeam-project/skybeam/internal/engine"
	"github.com/skybeam-project/skybeam/internal/match/diagnosis"
	"github.com/skybeam-project/skybeam/internal/match/report"
	"github.com/skybeam-project/skybeam/internal/storage/publish"
)

func (j *Job) stageReport(commit *publish.Commit, r *Result, d *diagnosis.Diagnosis) error {
	page := report.Page{Diagnosis: d, Rule: r.Rule, Hints: r.Hints, MatchedRows: r.MatchedRows, MatchedShare: r.MatchedShare(), Command: j.Command, Version: engine.Version()}
	for _, in := range r.Inputs {
		page.Inputs = append(page.Inputs, report.Input{Path: in.Path, Format: in.Format, Position: in.Position, Rows: in.Rows, WithoutPosition: in.RowsWithoutPosition})
	}
	return commit.Companion(publish.Target{Path: j.Report, Overwrite: j.Overwrite}, "", page.Write)
}
