package plan

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/match/bayes"
	"github.com/skybeam-project/skybeam/internal/match/find"
	"github.com/skybeam-project/skybeam/internal/match/rule"
	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/schema/option"
)

// Result is what a job makes of the pairs that its rule finds.
type Result struct {
	find.Choice
	KeepOrder bool
	// Diagnosed says that the stages take the samples from which the match is judged.
	Diagnosed bool
	Placed    bool     // every row must have a position in degrees, by which it can be indexed
	Suffixes  []string // for names that clash, one for each catalogue

	Counts      bool
	Probability bool
	// Completeness is the prior share of rows that have a counterpart, or 0 to estimate it.
	Completeness float64
	// CutsOff says that the probabilities must allow for counterparts which are too far away to be candidates.
	CutsOff bool
	// Given is the model of a trial, which learns none.
	Given *bayes.Model
	// Calibrated says that a trial with shifted positions is to show what cuts in the probability give.
	Calibrated bool

	SourceColumn string
}

// Suffix returns what sets a catalogue's names apart where they must be, even if the user gave it none.
func (r *Result) Suffix(catalogue int) string {
	return cmp.Or(r.Suffixes[catalogue], fmt.Sprint("_", catalogue+1))
}

// EstimatesPrior reports whether a model must be learnt from all the blocks before any row is written.
func (r *Result) EstimatesPrior() bool {
	return r.Probability && r.Given == nil && (r.Completeness == 0 || r.Weighs || r.CutsOff)
}

// NeedsNumbers reports whether rows must be told apart, or ties broken.
func (r *Result) NeedsNumbers() bool {
	return r.Traits().LimitsA || r.Self || r.KeepOrder || r.Shape().Proposes
}

// Reserve returns the most memory that a lane of a job of so many rows may need to borrow.
func (r *Result) Reserve(rows int64) int64 {
	if r.Resolves() {
		return math.MaxInt64
	}
	return r.Traits().RowBytes * rows
}

// Request is a match or a group whose options have been checked.
type Request struct {
	Result
	Rule *rule.Builder
	rank string // the column by which a group picks a row
}

// Inputs returns the catalogues to read, given the user's. One that is matched with itself is read twice.
func (r *Request) Inputs(given []source.Spec) []source.Spec {
	specs := slices.Clone(given)
	if r.Self {
		specs = append(specs, specs[0])
		specs[1].Region = healpix.Region{} // partners may lie outside it
	}
	for i := range specs {
		specs[i].Number = i + 1
	}
	return specs
}

// Open reads the headers of the Inputs, whose files have been found, and plans for so many workers.
func (r *Request) Open(ctx context.Context, specs []source.Spec, workers int) (_ *Plan, err error) {
	p := &Plan{Result: r.Result, Workers: workers}
	for i, spec := range specs {
		c, err := source.Open(ctx, spec, workers, r.Rule.Needs(i, r.rank))
		if err != nil {
			return nil, err
		}
		p.Catalogs = append(p.Catalogs, c)
	}
	p.Rule, err = r.Rule.Finish()
	if err != nil {
		return nil, option.Usage(err)
	} else if dated := p.Rule.Dated(); dated >= 0 && r.Traits().Merges {
		return nil, option.Usage(option.Errorf("a merge compares all the positions at one date; give %s, and not %s", option.Epoch, option.Epoch.Of(dated+1)))
	}
	if r.Keep == find.KeepMean {
		p.Catalogs[0].Chosen = nil
	}
	for i, c := range p.Catalogs {
		p.Unwritten = append(p.Unwritten, p.Rule.Catalogues[i].Carry(c))
	}
	return p, nil
}
