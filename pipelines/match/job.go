// Package match is the cross-match of catalogues.
package match

import (
	"io"
	"strings"

	"github.com/skybeam-project/skybeam/catalog"
	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/match/find"
	"github.com/skybeam-project/skybeam/internal/match/plan"
	"github.com/skybeam-project/skybeam/internal/match/rule"
	"github.com/skybeam-project/skybeam/pipelines"
	"github.com/skybeam-project/skybeam/schema/option"
)

// Find says which of the pairs that meet the rule are kept. "Best" is the lowest
// score, which without errors is the separation; a tie goes to the earlier row.
type Find = find.Name

// The ways to choose pairs.
const (
	All    = find.All    // every pair
	Best1  = find.Best1  // for each row of A, the best row of B
	Best2  = find.Best2  // for each row of B, the best row of A
	Mutual = find.Mutual // the pairs that both of those keep
	Best   = find.Best   // one to one: pairs by rising score, skipping rows that are used
)

// Limits of a job.
const (
	MaxCatalogs   = plan.MaxCatalogs
	MaxNeighbours = plan.MaxNeighbours
)

// Astrometry is a catalogue's Error, ErrorLevel, ErrorFloor, Epoch, Motion, Radius, Redshift and Prior, written as their flags are.
type Astrometry = rule.Options

// Catalog is one of a job's inputs.
type Catalog struct {
	pipelines.Input
	Astrometry
}

// File returns a catalogue that is read as it is.
func File(path string) Catalog { return Catalog{Input: pipelines.Input{Path: path}} }

// Job is a cross-match.
type Job struct {
	// Catalogs are A, B and any more, each of which is matched to A. A alone is matched with itself.
	Catalogs []Catalog
	// Radius is the greatest separation: by default 1 arcsecond or, with errors or radii for each row, no limit.
	Radius healpix.Angle
	// Where is a condition that a pair must meet. It may name a.COLUMN, b.COLUMN, sep_arcsec and sep_kpc.
	// Score is a number made of the same, by which the candidates are ranked: the lowest is the best.
	Where, Score string
	// RadiusKpc is the greatest projected distance, at the Redshift of either catalogue. There is then no default Radius.
	RadiusKpc float64
	// AutoRadius takes the radius that the report would suggest.
	AutoRadius bool
	// Hubble, in km/s/Mpc, and OmegaM give another flat cosmology than Planck 2018.
	Hubble, OmegaM float64
	// Sigma makes the errors Gaussian, and is the greatest Mahalanobis distance.
	Sigma float64
	// Epoch is the date that positions with proper motions are moved to.
	Epoch string

	// Find is by default All, or Best1 where only that is possible.
	Find Find
	// Neighbours makes Best1 keep so many partners.
	Neighbours int
	// Join is 1and2 (the default), all1, all2, 1or2, 1not2, 2not1 or 1xor2; or inner, left, right or outer.
	Join string

	// Counts adds the column n_candidates, and Probability p_any and p_i.
	Counts, Probability bool
	// Completeness is the prior share of A's rows that have a counterpart. By default it is estimated.
	Completeness float64
	// Suffixes, one for each catalogue, are added to names that clash. By default they are _1, _2 and so on.
	Suffixes []string
	// A single table comes in A's order, unless AnyOrder gives that up for speed.
	// A folder or a HATS output comes in no order, unless KeepOrder asks for A's.
	KeepOrder, AnyOrder bool

	// Output is a file, whose extension picks its format, or with a final slash a
	// folder of Parquet shards. If it is empty, CSV is written to Stdout.
	Output string    `json:"-"`
	Stdout io.Writer `json:"-"`
	// Report, if set, is an HTML file to write, with plots that show whether the match can be trusted.
	Report string `json:"-"`
	// Command is shown in the report as what started the job.
	Command string `json:"-"`
	// Wording spells the options that the hints name. By default they are the command's flags.
	Wording option.Wording `json:"-"`
	// BlockRows overrides the planned size of a block, in rows of all the catalogues together.
	BlockRows int64 `json:"-"`
	// Order, unless it is 0, makes the match compare all the pairs within HEALPix cells of that order.
	Order int `json:"-"`

	pipelines.Options `json:"-"`
}

// check returns the job's request.
func (j *Job) check() (*plan.Request, error) {
	if j.Report != "" && !strings.HasSuffix(strings.TrimSuffix(strings.ToLower(j.Report), "l"), ".htm") {
		return nil, option.Usage(option.Errorf("%s must name a file that ends in .html", option.Report))
	}
	var astrometry []Astrometry
	for _, c := range j.Catalogs {
		astrometry = append(astrometry, c.Astrometry)
	}
	options := plan.Options(j.MatchOptions())
	options.Calibrate = j.Report != "" // it reads the inputs again
	return options.Check(astrometry)
}

// MatchOptions returns the options with which package catalog makes the same match in memory.
func (j *Job) MatchOptions() catalog.Options {
	return catalog.Options{
		Radius: j.Radius, Sigma: j.Sigma, Epoch: j.Epoch, Find: j.Find, Neighbours: j.Neighbours, Join: j.Join,
		Counts: j.Counts, Probability: j.Probability, Completeness: j.Completeness, Suffixes: j.Suffixes, Diagnose: true,
		Where: j.Where, Score: j.Score, RadiusKpc: j.RadiusKpc, AutoRadius: j.AutoRadius, Hubble: j.Hubble, OmegaM: j.OmegaM, Calibrate: true,
	}
}
