package plan

import (
	"github.com/skybeam-project/skybeam/internal/engine/pack"
	"github.com/skybeam-project/skybeam/internal/match/find"
)

// Shape says which stages a match has. It is known before the inputs are.
type Shape struct {
	Stored, Dated, Proposes, Resolves, EstimatesPrior, KeepOrder bool
	// InProcess is for the launcher to set, if the workers are its own process.
	InProcess bool
	// Workers and Rounds matter only where they are not.
	Workers int
	Rounds  pack.Rounds
}

// Shape returns that of a match of raw catalogues whose rule has no dates.
func (r *Result) Shape() Shape {
	return Shape{Proposes: r.CrossesBlocks() || r.EstimatesPrior(), Resolves: r.Resolves(), EstimatesPrior: r.EstimatesPrior(), KeepOrder: r.KeepOrder}
}

// Shape returns that of the match.
func (p *Plan) Shape() Shape {
	shape := p.Result.Shape()
	shape.Stored, shape.Dated = p.Stored(), p.Rule.Dated() >= 0
	shape.Workers, shape.Rounds = p.Workers, p.rounds()
	return shape
}

// Surveyed returns the catalogue that decides the blocks and thins the others: of two, the smaller.
func (p *Plan) Surveyed() int {
	// A prior needs to see the first catalogue's rows that have no candidate too.
	if len(p.Catalogs) != 2 || p.Probability || p.Traits().Merges {
		return 0
	}
	// How many of a raw catalogue's rows are in its region is not known, but they tell what to read of an index.
	if a, b := p.Catalogs[0], p.Catalogs[1]; b.Rows < a.Rows && (a.Region.IsSky() || a.Indexed.Placed || !b.Indexed.Placed) {
		return 1
	}
	return 0
}

// Thins reports whether the surveyed catalogue can rule out rows of another.
func (p *Plan) Thins() bool { return !p.Self && !p.Traits().Groups && !p.Routed() }

// SurveysAll reports whether blocks must be even in the rows of all the catalogues. Those
// that a Resolver holds whole could otherwise crowd into one that is too large.
func (p *Plan) SurveysAll() bool {
	return p.Traits().Merges || p.Routed() || p.Resolves() && p.Thins() && p.wholeBytes() > p.Budget.MostToBorrow()
}

// wholeBytes returns what it would take to hold all the job's rows whole.
func (p *Plan) wholeBytes() (bytes int64) {
	for catalogue, c := range p.Catalogs {
		bytes += find.WholeBytes(p.Rule, catalogue, c.Rows)
	}
	return bytes
}

// DatedSplits returns the splits whose dates are read first: from first up to end.
func (p *Plan) DatedSplits() (first, end int64) {
	return p.Catalogs.Splits(p.Rule.Dated(), p.Rule.Dated())
}

// SurveyedSplits returns those that the survey reads.
func (p *Plan) SurveyedSplits() (first, end int64) {
	switch {
	case p.SurveysAll():
		return p.Catalogs.AllSplits()
	case p.Rule.Varies() && !p.SkipsFirst(): // the survey also needs the first catalogue's reaches
		return p.Catalogs.Splits(0, p.Surveyed())
	}
	return p.Catalogs.Splits(p.Surveyed(), p.Surveyed())
}
