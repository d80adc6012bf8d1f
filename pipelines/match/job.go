// Package match is the cross-match of catalogues.
package match

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/match/rule"
	"github.com/skybeam-project/skybeam/internal/match/xmatch"
	"github.com/skybeam-project/skybeam/pipelines"
)

// Find says which of the pairs that meet the rule are kept. "Best" is the lowest
// score, which without errors is the separation; a tie goes to the earlier row.
type Find = xmatch.Find

// The ways to choose pairs.
const (
	All    = xmatch.All    // every pair
	Best1  = xmatch.Best1  // for each row of A, the best row of B
	Best2  = xmatch.Best2  // for each row of B, the best row of A
	Mutual = xmatch.Mutual // the pairs that both of those keep
	Best   = xmatch.Best   // one to one: pairs by rising score, skipping rows that are used
)

// Limits of a job.
const (
	MaxCatalogs   = 16
	MaxNeighbours = 10_000
)

// Astrometry is a catalogue's Error, ErrorLevel, ErrorFloor, Epoch and Motion, written as their flags are.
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
	// Radius is the greatest separation: by default 1 arcsecond or, with errors, no limit.
	Radius healpix.Angle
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
	// BlockRows overrides the planned size of a block, in rows of all the catalogues together.
	BlockRows int64 `json:"-"`
	// Order, unless it is 0, makes the match compare all the pairs within HEALPix cells of that order.
	Order int `json:"-"`

	pipelines.Options `json:"-"`
}

// mode fills in the defaults, and checks that the options fit together.
func (j *Job) mode() (xmatch.Mode, error) {
	n := max(len(j.Catalogs), 2)
	join, known := xmatch.Joins[cmp.Or(j.Join, "1and2")]
	m := xmatch.Mode{
		Find: cmp.Or(j.Find, All), Neighbours: max(j.Neighbours, 1), Join: join, Self: len(j.Catalogs) == 1,
		Suffixes: j.Suffixes, Counts: j.Counts, Probability: j.Probability, Completeness: j.Completeness,
	}
	if j.Find == "" && (n > 2 || j.Neighbours > 0) {
		m.Find = Best1
	}
	for i := 0; i < n && j.Suffixes == nil; i++ {
		m.Suffixes = append(m.Suffixes, fmt.Sprint("_", i+1))
	}
	var err error
	switch {
	case len(j.Catalogs) == 0 || n > MaxCatalogs:
		err = fmt.Errorf("a match takes from 1 to %d catalogues", MaxCatalogs)
	case !slices.Contains(xmatch.Finds, m.Find):
		err = fmt.Errorf("--find is %q; it must be all, best1, best2, mutual or best", j.Find)
	case j.Report != "" && !strings.HasSuffix(strings.TrimSuffix(strings.ToLower(j.Report), "l"), ".htm"):
		err = errors.New("--report must name a file that ends in .html")
	case !known:
		err = fmt.Errorf("--join is %q; it must be 1and2, all1, all2, 1or2, 1not2, 2not1 or 1xor2, or inner, left, right or outer", j.Join)
	case j.Neighbours < 0 || j.Neighbours > MaxNeighbours:
		err = fmt.Errorf("--neighbours must be from 1 to %d; for more, use --find all", MaxNeighbours)
	case j.Neighbours > 0 && m.Find != Best1:
		err = errors.New("--neighbours keeps the best partners of each row of A, so it goes only with --find best1")
	case n > 2 && (m.Find != Best1 || m.Neighbours > 1 || !join.Pairs || join.B || j.Counts || j.Probability):
		err = errors.New("three or more catalogues take only --find best1 and an inner or left join, without --neighbours, --counts or --probability")
	case len(m.Suffixes) != n || len(slices.Compact(slices.Sorted(slices.Values(m.Suffixes)))) != n:
		err = fmt.Errorf("--suffixes needs a different one for each of the %d catalogues", n)
	case !(j.Completeness >= 0 && j.Completeness < 1) || (j.Completeness > 0 && !j.Probability):
		err = errors.New("--completeness goes with --probability, and must be between 0 and 1")
	}
	return m, err
}
