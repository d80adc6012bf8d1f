package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/match/bayes"
	"github.com/skybeam-project/skybeam/internal/match/find"
	"github.com/skybeam-project/skybeam/internal/match/rule"
	"github.com/skybeam-project/skybeam/schema/option"
)

// Limits of a match.
const (
	MaxCatalogs   = 16
	MaxNeighbours = 10_000
)

// Options is those of a match, from any interface. catalog.Options says what each means.
type Options struct {
	Radius              healpix.Angle
	Sigma               float64
	Epoch               string
	Find                find.Name
	Neighbours          int
	Join                string
	Counts, Probability bool
	Completeness        float64
	Suffixes            []string
	Diagnose            bool
	Where, Score        string
	RadiusKpc           float64
	AutoRadius          bool
	Hubble, OmegaM      float64
	Calibrate           bool
}

// joins has the joins by STILTS's names and by SQL's.
var joins = map[string]find.Join{
	"1and2": {Pairs: true}, "all1": {Pairs: true, A: true}, "all2": {Pairs: true, B: true}, "1or2": {Pairs: true, A: true, B: true},
	"inner": {Pairs: true}, "left": {Pairs: true, A: true}, "right": {Pairs: true, B: true}, "outer": {Pairs: true, A: true, B: true},
	"1not2": {A: true}, "2not1": {B: true}, "1xor2": {A: true, B: true},
}

// probableSigma takes in all but 4 in a million true pairs.
const probableSigma = 5

// Check fills in the defaults, and checks all that can be checked before a file is read. It is given the
// astrometry of A, B and any more catalogues, or only that of A, which is then matched with itself.
func (o *Options) Check(astrometry []rule.Options) (*Request, error) {
	result, err := o.result(len(astrometry))
	if err == nil {
		err = result.checkProbability(astrometry)
	}
	if err != nil {
		return nil, option.Usage(err)
	}
	if result.Self {
		astrometry = []rule.Options{astrometry[0], astrometry[0]}
	}
	settings := rule.Rule{
		Radius: o.Radius, IsChosen: o.AutoRadius, RadiusKpc: o.RadiusKpc, Cosmology: rule.Cosmology{Hubble: o.Hubble, OmegaM: o.OmegaM},
		Sigma: o.Sigma, Where: o.Where, Score: o.Score,
	}
	if o.Probability {
		settings.Sigma = cmp.Or(o.Sigma, probableSigma)
	}
	builder, err := rule.NewBuilder(settings, o.Epoch, astrometry)
	return &Request{Result: result, Rule: builder}, option.Usage(err)
}

func (o *Options) result(given int) (Result, error) {
	n := max(given, 2)
	join, known := joins[cmp.Or(o.Join, "1and2")]
	r := Result{
		Choice: find.Choice{Find: cmp.Or(o.Find, find.All), Neighbours: max(o.Neighbours, 1), Join: join, Self: given == 1},
		Counts: o.Counts, Probability: o.Probability, Completeness: o.Completeness, Diagnosed: o.Diagnose, Calibrated: o.Calibrate && o.Diagnose && o.Probability,
	}
	r.CutsOff = o.Probability && (o.Radius > 0 || o.Sigma > 0 && o.Sigma < probableSigma)
	if o.Find == "" && (n > 2 || o.Neighbours > 0) {
		r.Find = find.Best1
	}
	switch {
	case given == 0 || n > MaxCatalogs:
		return r, fmt.Errorf("a match takes from 1 to %d catalogues", MaxCatalogs)
	case !slices.Contains(find.OfPairs(), r.Find):
		return r, option.Errorf("%s is %q; it must be %s", option.Find, o.Find, either(find.OfPairs()))
	case !known:
		return r, option.Errorf("%s is %q; it must be 1and2, all1, all2, 1or2, 1not2, 2not1 or 1xor2, or inner, left, right or outer", option.Join, o.Join)
	case o.Neighbours < 0 || o.Neighbours > MaxNeighbours:
		return r, option.Errorf("%s must be from 1 to %d; for more, use %s", option.Neighbours, MaxNeighbours, option.Find.As(find.All))
	case o.Neighbours > 0 && !r.Traits().NearestOfEach():
		return r, option.Errorf("%s keeps the best partners of each row of A, so it goes only with %s", option.Neighbours, option.Find.As(find.Best1))
	case n > 2 && (!join.Pairs || join.B || o.Counts):
		return r, option.Errorf("three or more catalogues take only an inner or left join, without %s", option.Counts)
	case n > 2 && !o.Probability && (!r.Traits().NearestOfEach() || r.Neighbours > 1):
		return r, option.Errorf("three or more catalogues take only %s, without %s, unless they have %s", option.Find.As(find.Best1), option.Neighbours, option.Probability)
	case o.Probability && o.Score != "":
		return r, option.Errorf("%s ranks the candidates by itself, so it does not go with %s", option.Probability, option.Score)
	case o.Probability && o.Where != "":
		return r, option.Errorf("%s weighs the candidates against all the rows around them, so it does not go with %s; select rows with %s or %s, or weigh a column with %s",
			option.Probability, option.Where, option.Where.Of(1), option.Where.Of(2), option.Prior.Of(2))
	case o.Probability && o.RadiusKpc > 0:
		return r, option.Errorf("%s cannot tell how many counterparts lie beyond %s; give the radius as an angle, or none", option.Probability, option.Radius.As(rule.LengthText(o.RadiusKpc)))
	case !(o.Completeness >= 0 && o.Completeness < 1) || (o.Completeness > 0 && !o.Probability):
		return r, option.Errorf("%s goes with %s, and must be between 0 and 1", option.Completeness, option.Probability)
	}
	err := r.setSuffixes(o.Suffixes, n)
	return r, err
}

// checkProbability also decides whether the choice Weighs.
func (r *Result) checkProbability(astrometry []rule.Options) error {
	r.Weighs = r.Probability && len(astrometry) > 2
	for i, a := range astrometry {
		switch {
		case a.Prior != "" && !r.Probability:
			return option.Errorf("%s goes with %s", option.Prior.Of(i+1), option.Probability)
		case a.Prior != "" && i == 0:
			return option.Errorf("a prior tells counterparts from other rows, so it is for the catalogues after the first; give %s, not %s", option.Prior.Of(2), option.Prior.Of(1))
		case r.Probability && i == bayes.MaxCatalogs:
			return option.Errorf("%s takes at most %d catalogues", option.Probability, bayes.MaxCatalogs)
		case r.Probability && len(astrometry) > 2 && a.Error == "":
			return option.Errorf("with three or more catalogues, %s needs the errors of them all; give %s", option.Probability, option.PositionError.Of(i+1))
		}
		r.Weighs = r.Weighs || a.Prior != ""
	}
	if r.Weighs && r.CrossesBlocks() {
		return option.Errorf("with priors or three catalogues, each row of A is weighed by itself, so %s must be all or best1, and %s must keep no unmatched rows of B",
			option.Find, option.Join)
	}
	return nil
}

func (r *Result) setSuffixes(given []string, catalogues int) error {
	r.Suffixes = given
	for i := 0; i < catalogues && given == nil; i++ {
		r.Suffixes = append(r.Suffixes, fmt.Sprint("_", i+1))
	}
	if len(r.Suffixes) != catalogues || len(slices.Compact(slices.Sorted(slices.Values(r.Suffixes)))) != catalogues {
		return option.Errorf("%s needs a different one for each of the %d catalogues", option.Suffixes, catalogues)
	}
	return nil
}

// either lists names as a, b or c.
func either(names []find.Name) string {
	words := make([]string, len(names))
	for i, name := range names {
		words[i] = string(name)
	}
	return strings.Join(words[:len(words)-1], ", ") + " or " + words[len(words)-1]
}
