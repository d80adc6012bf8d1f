package flags

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"github.com/skybeam-project/skybeam/catalog"
	"github.com/skybeam-project/skybeam/internal/front/words"
	"github.com/skybeam-project/skybeam/internal/match/rule"
	"github.com/skybeam-project/skybeam/pipelines/match"
	"github.com/skybeam-project/skybeam/schema/option"
)

// Match is the flags of a match.
type Match struct {
	catalogFlags
	job *match.Job
}

// NewMatch adds the flags that say what makes a pair, and what the result has. A stranger may
// set them, so none may name a file or a URL, or make the work larger than the match is.
func NewMatch(f *pflag.FlagSet, job *match.Job) *Match {
	f.Var(radiusFlag{job}, "radius", "greatest separation, in mas, arcsec, arcmin or deg; in kpc or Mpc, with a redshift; or auto (default 1arcsec, or none with errors or radii)")
	f.StringVar(&job.Where, "where", "", "keep only candidates for which this `expression` is true, as in 'abs(a.cz - b.cz) < 1000 and sep_arcsec > 0.1'")
	f.StringVar(&job.Score, "score", "", "rank the candidates by this `expression`, the lowest being the best (default the separation)")
	f.StringVar((*string)(&job.Find), "find", "", "pairs to keep: all; best1 or best2, the best for each row of A or B; mutual; best, one to one (default all)")
	f.IntVar(&job.Neighbours, "neighbours", 0, "keep the `K` best partners of each row of A")
	f.StringVar(&job.Join, "join", "1and2", "rows to write: 1and2, all1, all2, 1or2, 1not2, 2not1, 1xor2; or inner, left, right, outer")
	f.BoolVar(&job.Counts, "counts", false, "add n_candidates, the partners of A's row before any was chosen")
	f.StringSliceVar(&job.Suffixes, "suffixes", nil, "`endings` for names that clash, one for each catalogue (default _1,_2)")
	f.Float64Var(&job.Sigma, "sigma", 0, "take errors as Gaussian, and match within `N` standard deviations")
	f.BoolVar(&job.Probability, "probability", false, "add p_any and p_i, from Gaussian errors and the local density of the other catalogues, of which there may be three")
	f.Float64Var(&job.Completeness, "completeness", 0, "`share` of A that has a counterpart, for --probability (default estimated)")
	f.StringVar(&job.Epoch, "epoch", "", "move positions by their proper motions to this `date`: a Julian year, MJD, JD or ISO date")
	f.Float64Var(&job.Hubble, "hubble", 0, "Hubble constant in km/s/Mpc, `H0`, of a flat cosmology (default Planck 2018)")
	f.Float64Var(&job.OmegaM, "omega-m", 0, "`density` of matter in that cosmology")
	return &Match{addCatalogFlags(f, func(c *match.Catalog, name func(string) string, of string) {
		f.StringVar(&c.Radius, name("radius"), "", "`radius` of each of "+of+" rows: a column or expression, and its unit, as in D25/2:arcmin")
		if name("") != "1" { // A has the sources, and the others their counterparts
			f.StringVar(&c.Prior, name("prior"), "", of+" `columns`, such as magnitudes, whose priors --probability learns from the data")
		}
		f.StringVar(&c.Redshift, name("redshift"), "", "`column` of "+of+" redshifts, for radii in kpc and for sep_kpc")
	}), job}
}

// radiusFlag takes an angle, a length or auto.
type radiusFlag struct{ job *match.Job }

func (radiusFlag) Type() string { return "angle" }

func (r radiusFlag) Set(s string) error {
	kpc, isLength := rule.ParseLength(s)
	r.job.Radius, r.job.RadiusKpc, r.job.AutoRadius = 0, kpc, strings.EqualFold(strings.TrimSpace(s), "auto")
	switch {
	case isLength && !(kpc > 0):
		return errors.New("it must be more than 0")
	case isLength || r.job.AutoRadius:
		return nil
	}
	return Angle(&r.job.Radius).Set(s)
}

func (r radiusFlag) String() string {
	switch {
	case r.job.AutoRadius:
		return "auto"
	case r.job.RadiusKpc > 0:
		return rule.LengthText(r.job.RadiusKpc)
	}
	return Angle(&r.job.Radius).String()
}

// AddFiles adds the other flags of a match, which are for the owner of the machine.
func (m *Match) AddFiles() {
	f, job := m.set, m.job
	MOC(f, &m.catalogs[0].Region)
	f.IntVar(&job.Order, "order", 0, "compare all pairs within HEALPix cells of order `M`, from 1, as Zhao et al. 2010 do (default a faster way)")
	f.StringVar(&job.Report, "report", "", "also write this HTML `file`, with plots that show whether the match can be trusted")
}

// Finish gives the job its catalogues, once the flags are set.
func (m *Match) Finish(paths []string) (err error) {
	switch {
	case len(paths) > match.MaxCatalogs:
		err = fmt.Errorf("a match takes from 1 to %d catalogues", match.MaxCatalogs)
	case m.set.Changed(string(option.Neighbours)) && m.job.Neighbours == 0:
		err = option.Errorf("%s must be 1 or more", option.Neighbours)
	case m.set.Changed(string(option.OmegaM)) && m.job.OmegaM == 0:
		err = option.Errorf("%s must be more than 0", option.OmegaM)
	default:
		m.job.Catalogs, err = m.catalogsOf(paths)
	}
	return option.Usage(err)
}

// catalogFlags is the numbered flags.
type catalogFlags struct {
	set      *pflag.FlagSet
	catalogs []match.Catalog
}

// addCatalogFlags adds those that a match and a merge share, and calls more for any others. Help shows those of A and B.
func addCatalogFlags(f *pflag.FlagSet, more func(c *match.Catalog, name func(string) string, of string)) catalogFlags {
	catalogs := make([]match.Catalog, match.MaxCatalogs)
	for i := range catalogs {
		c, name, of := &catalogs[i], func(stem string) string { return fmt.Sprint(stem, i+1) }, fmt.Sprintf("%c's", 'A'+i)
		Input(f, i+1, &c.Input)
		f.StringVar(&c.Error, name("error"), "", of+" positional `error`: an angle, or COL[,COL[,COL]][:UNIT]")
		f.StringVar(&c.ErrorLevel, name("error-level"), "", "what "+of+" errors are: 1sigma, 90 or 95 (`level`)")
		f.Var(Angle(&c.ErrorFloor), name("error-floor"), "least error of "+of+" rows")
		f.StringVar(&c.Epoch, name("epoch"), "", "`date` of "+of+" positions, or its column (default found)")
		f.StringVar(&c.Motion, name("pm"), "", of+" proper motion `columns`: PMRA,PMDEC[,PARALLAX,RV][:UNIT] (default found)")
		if more != nil {
			more(c, name, of)
		}
	}
	f.VisitAll(func(flag *pflag.Flag) { flag.Hidden = Mention(flag.Name).Catalogue > 2 })
	return catalogFlags{f, catalogs}
}

// catalogsOf takes at most match.MaxCatalogs paths.
func (c catalogFlags) catalogsOf(paths []string) (_ []match.Catalog, err error) {
	for i, path := range paths {
		c.catalogs[i].Path = path
	}
	c.set.VisitAll(func(flag *pflag.Flag) {
		if named := Mention(flag.Name); flag.Changed && named.Catalogue > len(paths) {
			err = option.Errorf("%s is for catalogue %d, and only %s given", named, named.Catalogue, words.Counted(int64(len(paths)), "catalogue"))
		}
	})
	return c.catalogs[:len(paths)], err
}

// WithAstrometry returns views of open catalogues that have the errors, motions and dates that flags gave to a job's.
func WithAstrometry(catalogs []*catalog.Catalog, given []match.Catalog) (views []*catalog.Catalog) {
	for i, c := range catalogs {
		views = append(views, c.With(given[i].Astrometry))
	}
	return views
}
