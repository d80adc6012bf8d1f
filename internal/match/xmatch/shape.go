package xmatch

import "github.com/skybeam-project/skybeam/internal/engine/staging"

// Shape says which stages a job's graph has. It is known before the inputs are.
type Shape struct{ Stored, Dated, Selects, Settles, KeepOrder bool }

// Shape returns that of a job of raw catalogues whose rule has no dates.
func (m *Mode) Shape() Shape {
	return Shape{Selects: m.selects(), Settles: m.settles(), KeepOrder: m.KeepOrder}
}

// Shape returns that of the job.
func (p *Plan) Shape() Shape {
	shape := p.Mode.Shape()
	shape.Stored, shape.Dated = p.Stored(), p.Rule.Dated() >= 0
	return shape
}

// The stages that read splits.
const (
	DatesStage     = "Dates"
	SurveyStage    = "Survey"
	PartitionStage = "Partition"
)

// SplitsOf returns the job's numbers for the splits that a stage reads: first up to end.
func SplitsOf(area *staging.Area, stage string) (first, end int64, err error) {
	p, err := planOf(area)
	switch {
	case err != nil:
	case stage == DatesStage:
		first, end = p.Splits(p.Rule.Dated(), p.Rule.Dated())
	case stage == PartitionStage || p.surveysBoth():
		first, end = p.Splits(0, len(p.Catalogs)-1)
	case p.Rule.Varies(): // the survey also needs the first catalogue's reaches
		first, end = p.Splits(0, p.Surveyed())
	default:
		first, end = p.Splits(p.Surveyed(), p.Surveyed())
	}
	return first, end, err
}
