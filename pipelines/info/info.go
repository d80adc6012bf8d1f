// Package info describes a catalogue as a job would read it.
package info

import (
	"context"
	"runtime"

	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/pipelines"
	"github.com/skybeam-project/skybeam/schema/option"
)

// Result describes a catalogue.
type Result struct {
	Path   string `json:"path"`
	Format string `json:"format"`
	Table  string `json:"table,omitempty"`
	Files  int    `json:"files"`
	Rows   int64  `json:"rows"`
	// Estimated says that Rows and the types of text columns are from the first rows only.
	Estimated bool `json:"estimated"`
	// HasMore says that a service stopped counting at Rows.
	HasMore bool     `json:"has_more,omitempty"`
	Columns []Column `json:"columns"`

	// Position is the columns that a job would use. If there are none, Problem says why.
	Position string `json:"position,omitempty"`
	Problem  string `json:"problem,omitempty"`
	// Cause is the Problem as an error, for an interface that has other words for the options.
	Cause error `json:"-"`
	// First is the first position, as ICRS degrees.
	First []float64 `json:"first_position,omitempty"`
}

// Column describes one column.
type Column struct {
	Name        string `json:"name"`
	Type        string `json:"type"`
	Unit        string `json:"unit,omitempty"`
	UCD         string `json:"ucd,omitempty"`
	Description string `json:"description,omitempty"`
}

// Run describes an input. It reads all the rows of text only if the input is small, or if count is set.
// A table without positions is described too.
func Run(ctx context.Context, input pipelines.Input, count bool) (Result, error) {
	r, err := describe(ctx, input, count)
	return r, option.Flags.Wrap(err)
}

func describe(ctx context.Context, input pipelines.Input, count bool) (Result, error) {
	if err := input.Check(1); err != nil {
		return Result{}, pipelines.Usage(err)
	}
	specs := []source.Spec{{Input: input, Number: 1}}
	if err := specs[0].FindFiles(ctx); err != nil {
		return Result{}, err
	}
	archive, release, err := makeReadable(ctx, specs)
	defer release()
	if err != nil {
		return Result{}, err
	}
	r := Result{Path: storage.Redact(input.Path)}
	c, err := source.Open(ctx, specs[0], runtime.NumCPU())
	if err == nil {
		r.Position = c.DescribePosition()
		r.First, err = firstPosition(ctx, c)
	}
	if err != nil {
		r.Problem, r.Cause = option.Flags.Text(err), err
	}
	contents, err := source.Inspect(ctx, specs[0], c, count)
	if err != nil {
		return Result{}, err
	}
	r.Format, r.Table, r.Files, r.Rows, r.Estimated = contents.Format, contents.Table, contents.Files, contents.Rows, contents.Estimated
	for _, f := range contents.Fields {
		r.Columns = append(r.Columns, Column{f.Name, f.TypeName(), f.Unit, f.UCD, f.Description})
	}
	if archive != nil {
		err = r.countRows(ctx, archive, count)
	}
	return r, err
}

func firstPosition(ctx context.Context, c *source.Catalog) (first []float64, err error) {
	s := c.NewScanner()
	defer s.Close()
	if len(c.Splits) == 0 {
		return nil, nil
	}
	scanning, stop := context.WithCancel(ctx)
	defer stop()
	err = s.Scan(scanning, 0, func() error {
		for row := 0; row < s.Points.Len() && first == nil; row++ {
			if p := s.Points.At(row); !p.IsNaN() {
				first = []float64{p.RA, p.Dec}
				stop()
			}
		}
		return nil
	})
	if first != nil {
		return first, nil
	}
	return nil, err
}
