package match

import (
	"context"

	"github.com/skybeam-project/skybeam/internal/diagnosis"
	"github.com/skybeam-project/skybeam/internal/publish"
	"github.com/skybeam-project/skybeam/internal/report"
	"github.com/skybeam-project/skybeam/internal/version"
)

// reportTarget may replace a file as the output may. A job that is skipped leaves its report as it is.
func (j *Job) reportTarget() publish.Target {
	return publish.Target{Path: j.Report, Overwrite: j.Overwrite || j.IfChanged}
}

func (j *Job) writeReport(ctx context.Context, r *Result, d *diagnosis.Diagnosis) error {
	page := report.Page{Diagnosis: d, Rule: r.Rule, Hint: r.Hint, MatchedRows: r.MatchedRows, Command: j.Command, Version: version.String()}
	for _, in := range r.Inputs {
		page.Inputs = append(page.Inputs, report.Input{Path: in.Path, Format: in.Format, Position: in.Position, Rows: in.Rows, WithoutPosition: in.RowsWithoutPosition})
	}
	return j.reportTarget().File(ctx, "", page.Write)
}
