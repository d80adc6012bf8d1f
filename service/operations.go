package service

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/spf13/pflag"

	"github.com/skybeam-project/skybeam/catalog"
	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/front/flags"
	"github.com/skybeam-project/skybeam/internal/front/words"
	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/pipelines"
	"github.com/skybeam-project/skybeam/pipelines/group"
	"github.com/skybeam-project/skybeam/pipelines/match"
	"github.com/skybeam-project/skybeam/pipelines/merge"
)

// operation is one of the command's jobs on catalogues, which can also be done in memory.
type operation interface {
	// finish gives it its catalogues, once its flags are set.
	finish(paths []string) error
	inputs() []*pipelines.Input
	radius() healpix.Angle
	answer(ctx context.Context, catalogs []*catalog.Catalog, how answering) (rows, error)
	// run writes the output, and any report beside it. It returns the summary, and the same in words.
	run(ctx context.Context, output string, options pipelines.Options) (summary any, text string, err error)
}

// answering is what the form of a reply asks of the work in memory.
type answering struct {
	// diagnose says that the summary and the report will be shown.
	diagnose bool
	// suffixes are for names that clash, where the client has given none.
	suffixes []string
}

// operations has the values of REQUEST.
var operations = map[string]func(*pflag.FlagSet) operation{
	"xmatch":    func(set *pflag.FlagSet) operation { return newMatching(set, false) },
	"selfmatch": func(set *pflag.FlagSet) operation { return newMatching(set, true) },
	"merge": func(set *pflag.FlagSet) operation {
		m := &merging{}
		m.flags = flags.NewMerge(set, &m.job)
		return m
	},
	"group": func(set *pflag.FlagSet) operation {
		g := &grouping{}
		flags.Group(set, &g.job)
		return g
	},
}

const (
	reportFile = "report.html"
	// theResult is where a summary says that the rows went.
	theResult = "the result"
)

func rowsOf(t *catalog.Table) rows {
	return rows{fields: t.Fields, count: int64(t.Len()), batches: slices.Values(t.Batches)}
}

func inputsOf(catalogs []match.Catalog) (inputs []*pipelines.Input) {
	for i := range catalogs {
		inputs = append(inputs, &catalogs[i].Input)
	}
	return inputs
}

type matching struct {
	job    match.Job
	flags  *flags.Match
	isSelf bool
}

func newMatching(set *pflag.FlagSet, isSelf bool) *matching {
	m := &matching{isSelf: isSelf}
	m.flags = flags.NewMatch(set, &m.job)
	return m
}

// keptAlone has the joins that have no pairs, with the one catalogue whose columns they have, or 0.
var keptAlone = map[string]int{"1not2": 1, "2not1": 2, "1xor2": 0}

func (m *matching) finish(paths []string) error {
	if m.isSelf != (len(paths) == 1) {
		return invalid("cat2", "a match needs cat2; to match cat1 with itself, give only that, with REQUEST=selfmatch")
	}
	if err := m.flags.Finish(paths); err != nil {
		return err
	}
	if kept := min(keptAlone[m.job.Join], len(paths)); kept > 0 && !slices.ContainsFunc(m.job.Catalogs[kept-1].Columns, isColumn) && m.job.Catalogs[kept-1].Columns != nil {
		return invalid(fmt.Sprint("cols", kept), "the result would have no columns; name one in cols%d", kept)
	}
	return nil
}

func isColumn(name string) bool { return name != source.NoColumn }

func (m *matching) inputs() []*pipelines.Input { return inputsOf(m.job.Catalogs) }

func (m *matching) radius() healpix.Angle { return m.job.Radius }

func (m *matching) answer(ctx context.Context, catalogs []*catalog.Catalog, how answering) (rows, error) {
	options := m.job.MatchOptions()
	options.Diagnose = how.diagnose
	if options.Suffixes == nil {
		options.Suffixes = how.suffixes
	}
	matched, err := catalog.Examine(ctx, options, flags.WithAstrometry(catalogs, m.job.Catalogs)...)
	if err != nil {
		return rows{}, err
	}
	result := rowsOf(matched.Rows)
	_, hasNoPairs := keptAlone[m.job.Join]
	result.isOfPairs = !hasNoPairs
	if how.diagnose {
		result.summary = m.describe(new(matched.Summary(asParameters)))
		result.report = func(w io.Writer) error { return matched.WriteReport(w, asParameters) }
	}
	return result, nil
}

func (m *matching) run(ctx context.Context, output string, options pipelines.Options) (any, string, error) {
	job := m.job
	job.Output, job.Report, job.Options, job.Wording = output, filepath.Join(filepath.Dir(output), reportFile), options, asParameters
	summary, err := match.Run(ctx, job)
	return summary, m.describe(&summary), err
}

func (m *matching) describe(summary *match.Result) string {
	return words.Job(&summary.Summary, theResult, words.Match(asParameters, &m.job, summary))
}

type merging struct {
	job   merge.Job
	flags *flags.Merge
}

func (m *merging) finish(paths []string) error { return m.flags.Finish(paths) }

func (m *merging) inputs() []*pipelines.Input { return inputsOf(m.job.Catalogs) }

func (m *merging) radius() healpix.Angle { return m.job.Radius }

func (m *merging) answer(ctx context.Context, catalogs []*catalog.Catalog, _ answering) (rows, error) {
	merged, summary, err := catalog.Merge(ctx, m.job.MergeOptions(), flags.WithAstrometry(catalogs, m.job.Catalogs)...)
	if err != nil {
		return rows{}, err
	}
	result := rowsOf(merged)
	result.summary = m.describe(&summary)
	return result, nil
}

func (m *merging) run(ctx context.Context, output string, options pipelines.Options) (any, string, error) {
	job := m.job
	job.Output, job.Options = output, options
	summary, err := merge.Run(ctx, job)
	return summary, m.describe(&summary), err
}

func (m *merging) describe(summary *merge.Result) string {
	return words.Job(&summary.Summary, theResult, words.Merge(summary))
}

type grouping struct{ job group.Job }

func (g *grouping) finish(paths []string) error {
	switch {
	case len(paths) != 1:
		return errors.New("a group takes one catalogue, as cat1")
	case g.job.SourceColumn != "":
		return errors.New("the service has no column of files; leave out source-column")
	}
	return nil
}

func (g *grouping) inputs() []*pipelines.Input { return []*pipelines.Input{&g.job.Input} }

func (g *grouping) radius() healpix.Angle { return g.job.Radius }

func (g *grouping) answer(ctx context.Context, catalogs []*catalog.Catalog, _ answering) (rows, error) {
	grouped, summary, err := catalog.Group(ctx, g.job.GroupOptions(), catalogs[0])
	if err != nil {
		return rows{}, err
	}
	result := rowsOf(grouped)
	result.summary = g.describe(&summary)
	return result, nil
}

func (g *grouping) run(ctx context.Context, output string, options pipelines.Options) (any, string, error) {
	job := g.job
	job.Output, job.Options = output, options
	summary, err := group.Run(ctx, job)
	return summary, g.describe(&summary), err
}

func (g *grouping) describe(summary *group.Result) string {
	return words.Job(&summary.Summary, theResult, words.Group(summary))
}
