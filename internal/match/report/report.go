// Package report writes a match's diagnosis as one HTML page that needs no script and no network.
package report

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"slices"

	"github.com/dustin/go-humanize"
	"golang.org/x/sync/errgroup"

	"github.com/skybeam-project/skybeam/internal/engine"
	"github.com/skybeam-project/skybeam/internal/match/diagnosis"
	"github.com/skybeam-project/skybeam/schema"
)

// Page is what a report shows.
type Page struct {
	*diagnosis.Diagnosis
	Rule             string
	Hints            []string
	Inputs           []Input
	MatchedRows      int64
	MatchedShare     float64
	Cuts             []schema.Cut
	SuggestedCut     *schema.Cut
	Command, Version string
}

// Input is one catalogue's line in the report.
type Input struct {
	Path, Format, Position string
	Rows, WithoutPosition  int64
}

// NewPage returns the report of a match. The command, which may be empty, is shown as what started it.
func NewPage(s *schema.MatchSummary, d *diagnosis.Diagnosis, command string) *Page {
	page := &Page{Diagnosis: d, Rule: s.Rule, Hints: s.Hints, MatchedRows: s.MatchedRows, MatchedShare: s.MatchedShare(), Cuts: s.Cuts, SuggestedCut: s.SuggestedCut, Command: command, Version: engine.Version()}
	for _, in := range s.Inputs {
		page.Inputs = append(page.Inputs, Input{Path: in.Path, Format: in.Format, Position: in.Position, Rows: in.Rows, WithoutPosition: in.RowsWithoutPosition})
	}
	return page
}

type figure struct {
	Title, Caption string
	SVG            template.HTML
}

//go:embed page.html
var pageText string

// Write writes the page.
func (p *Page) Write(w io.Writer) error {
	page, err := template.New("page").Funcs(template.FuncMap{
		"count": humanize.Comma, "letter": func(i int) string { return string(rune('A' + i)) },
	}).Parse(pageText)
	if err != nil {
		return err
	}
	figures, err := p.figures()
	if err != nil {
		return err
	}
	return page.Execute(w, struct {
		*Page
		Statistics [][2]string
		Figures    []figure
	}{p, p.statistics(), figures})
}

func (p *Page) statistics() [][2]string {
	statistics := [][2]string{
		{"Pairs", humanize.Comma(p.Pairs)},
		{"Rows of A matched", fmt.Sprintf("%s (%.1f%%)", humanize.Comma(p.MatchedRows), 100*p.MatchedShare)},
	}
	if missed, known := p.MissedPairs(); known {
		statistics = append(statistics, [2]string{"Estimated missed pairs", humanize.Comma(missed)})
	}
	if p.Pairs == 0 {
		return statistics
	}
	statistics = append(statistics,
		[2]string{"Median separation", diagnosis.Rounded(p.Median, 3) + " arcsec"},
		[2]string{"Median offset in RA, Dec", diagnosis.Signed(p.East) + ", " + diagnosis.Signed(p.North) + " arcsec"})
	if cut := p.SuggestedCut; cut != nil {
		statistics = append(statistics, [2]string{"Suggested cut", fmt.Sprintf("p_any ≥ %g", cut.PAny)},
			[2]string{"Purity, completeness at that cut", fmt.Sprintf("%.1f%%, %.1f%%", 100*cut.Purity, 100*cut.Completeness)})
	}
	share, known := p.FalseShare()
	if !known {
		return statistics
	}
	advice := "none: chance explains the pairs"
	if radius, larger := p.Suggestion(); larger && radius <= p.Radius {
		advice = "over " + diagnosis.Arcsec(p.Radius) + " arcsec"
	} else if radius > 0 {
		advice = diagnosis.Arcsec(radius) + " arcsec"
	}
	return append(statistics, [2]string{"Estimated false pairs", diagnosis.Percent(share)}, [2]string{"Suggested radius", advice})
}

func (p *Page) figures() ([]figure, error) {
	type wish struct {
		title, caption string
		wanted         bool
		draw           func(*chart) error
	}
	sky, separations := newFrame(p.Rows[0].Points, p.Rows[1].Points), "True pairs make a peak near zero."
	if p.Chance != nil {
		separations = "True pairs make a peak above the curve expected by chance, and the radius should end where the two meet."
	}
	charts := []wish{
		{"Separations", separations, p.Pairs > 0, p.drawSeparations},
		{"Separations, logarithmic", "The same pairs in bins of equal ratio, which show a narrow peak and a long tail together.", len(p.Separations) > 0, p.drawLogSeparations},
		{"Purity and completeness", "Of the rows of A at or above a cut, the share that have a counterpart; and of all such rows, the share that is kept. From a match at shifted positions.", p.SuggestedCut != nil, p.drawCuts},
		{"False pairs against radius", "The share of the pairs within a radius that is expected by chance, from the density of rows around them.", p.Pairs > 0 && p.Chance != nil, p.drawFalseShare},
		{"Offsets", "Where B's row lies from A's. The cross is the median, which should be at the centre.", p.Pairs > 0, p.drawOffsets},
		{"Match rate", "The share of A's rows that are in a pair. A patch that stands out is a gap in B, or a fault in its positions.", p.Rows[0].Len() > 0, p.drawMatchRate(newFrame(p.Rows[0].Points))},
		{"Coverage of A", "From a sample of the rows.", p.Rows[0].Len() > 0, p.drawCoverage(sky, 0)},
		{"Coverage of B", "From a sample of the rows.", p.Rows[1].Len() > 0, p.drawCoverage(sky, 1)},
	}
	charts = slices.DeleteFunc(charts, func(c wish) bool { return !c.wanted })
	figures := make([]figure, len(charts))
	var drawing errgroup.Group
	for i, c := range charts {
		drawing.Go(func() error {
			svg, err := render(c.draw)
			if err != nil {
				return fmt.Errorf("cannot draw %q: %w", c.title, err)
			}
			figures[i] = figure{c.title, c.caption, svg}
			return nil
		})
	}
	return figures, drawing.Wait()
}
