package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/match/find"
	"github.com/skybeam-project/skybeam/internal/match/rule"
	"github.com/skybeam-project/skybeam/schema/option"
)

// GroupOptions is those of a group, from any interface. catalog.GroupOptions says what each means.
type GroupOptions struct {
	Radius             healpix.Angle
	Keep, SourceColumn string
	Where              string
	Aggregate, ID      string
}

// Check is as that of Options.
func (o *GroupOptions) Check() (*Request, error) {
	word, rank, _ := strings.Cut(cmp.Or(o.Keep, string(find.KeepAll)), ":")
	keep := find.Keep(word)
	ranked := keep == find.KeepMin || keep == find.KeepMax
	if ranked != (rank != "") || !ranked && !slices.Contains([]find.Keep{find.KeepAll, find.KeepSingles, find.KeepFirst, find.KeepMean}, keep) {
		return nil, option.Usage(option.Errorf("%s is %q; it must be all, singles, first, mean, min:COLUMN or max:COLUMN", option.Keep, o.Keep))
	}
	builder, err := rule.NewBuilder(rule.Rule{Radius: o.Radius, Where: o.Where}, "", make([]rule.Options, 1))
	if err == nil {
		err = builder.Summarise(o.ID, o.Aggregate)
	}
	if err == nil {
		err = checkAddedNames(builder.Catalogues[0].Statistics, keep, o.SourceColumn)
	}
	choice := find.Choice{Find: find.Friends, Join: find.Join{A: true}, Keep: keep}
	return &Request{Result: Result{Choice: choice, Suffixes: []string{"_1"}, SourceColumn: o.SourceColumn}, Rule: builder, rank: rank}, option.Usage(err)
}

// checkAddedNames refuses an aggregate that has the name of another column which the job adds.
func checkAddedNames(statistics []rule.Statistic, keep find.Keep, sourceColumn string) error {
	names := []string{"group_id", "group_size", strings.ToLower(sourceColumn)}
	if keep == find.KeepMean {
		names = append(names, "ra", "dec", "scatter_arcsec")
	}
	for _, s := range statistics {
		name := strings.ToLower(s.Field.Name)
		if s.Function != rule.First && slices.Contains(names, name) {
			return option.Errorf("%s would make a second column %s; give it another name, as in NAME=%s(%s)", option.Aggregate, s.Field.Name, s.Function, s.Of.Name)
		}
		names = append(names, name)
	}
	return nil
}

// MergeOptions is those of a merge, from any interface. catalog.MergeOptions says what each means.
type MergeOptions struct {
	Radius   healpix.Angle
	Sigma    float64
	Epoch    string
	Suffixes []string
}

// Check is as that of Options.
func (o *MergeOptions) Check(astrometry []rule.Options) (*Request, error) {
	r := Result{Choice: find.Choice{Find: find.Merge, Join: find.Join{A: true, B: true}}}
	if len(astrometry) < 2 || len(astrometry) > MaxCatalogs {
		return nil, option.Usage(fmt.Errorf("a merge takes from 2 to %d catalogues", MaxCatalogs))
	}
	if err := cmp.Or(r.setSuffixes(o.Suffixes, len(astrometry)), o.checkAstrometry(astrometry)); err != nil {
		return nil, option.Usage(err)
	}
	builder, err := rule.NewBuilder(rule.Rule{Radius: o.Radius, Sigma: o.Sigma, OnlyWeighs: o.Sigma == 0}, o.Epoch, astrometry)
	return &Request{Result: r, Rule: builder}, option.Usage(err)
}

func (o *MergeOptions) checkAstrometry(astrometry []rule.Options) error {
	for i, a := range astrometry {
		switch {
		case (a.Error == "") != (astrometry[0].Error == ""):
			return option.Errorf("a merge weighs positions by their errors, so it needs those of all the catalogues or of none; give both %s and %s",
				option.PositionError.Of(1), option.PositionError.Of(i+1))
		case a.Prior != "":
			return option.Errorf("a merge takes no %s", option.Prior.Of(i+1))
		case a.Radius+a.Redshift != "":
			return option.Errorf("a merge has one radius for all the rows, and takes neither %s nor %s", option.Radius.Of(i+1), option.Redshift.Of(i+1))
		}
	}
	if o.Sigma > 0 && o.Radius == 0 {
		return option.Errorf("in a merge, %s also needs %s, the greatest separation whatever the errors", option.Sigma, option.Radius)
	}
	return nil
}

// MergeReach returns how far a row of an object can be from its anchor: the length of a chain through all the catalogues.
func (p *Plan) MergeReach() healpix.Angle {
	return min(healpix.Angle(len(p.Catalogs)-1)*p.Rule.Radius*(1+1e-9), 180)
}
