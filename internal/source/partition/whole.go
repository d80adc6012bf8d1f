package partition

import (
	"slices"

	"github.com/skybeam-project/skybeam/internal/engine"
	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/table/textvalue"
	"github.com/skybeam-project/skybeam/schema"
)

// Whole is a catalogue's chosen columns in memory.
type Whole struct {
	Fields  []schema.Field
	Batches []schema.Batch
	Faults  schema.Faults
}

// ReadWhole reads a catalogue's splits side by side.
func ReadWhole(work *engine.Workspace, c *source.Catalog) (Whole, error) {
	packed, splits := c.Packed(), make([][]schema.Batch, len(c.Splits))
	numbers := make([]int, len(splits))
	for i := range numbers {
		numbers[i] = i
	}
	lanes, err := engine.RunStage(work, numbers, func() engine.Worker[int, *source.Scanner] {
		return &wholeReader{c.NewScanner(), work, packed.Fields, splits}
	})
	if err != nil {
		return Whole{}, err
	}
	kinds := make([]textvalue.Kinds, len(packed.Fields))
	var tally schema.Tally
	for _, lane := range lanes {
		tally.CountFaults(0, lane.Faults, lane.FirstBad)
		for i := range kinds {
			kinds[i] |= lane.Kinds[i]
		}
	}
	t := typer{work: work, splits: splits}
	for _, column := range packed.Chosen {
		field, from := Carry(packed.Fields, kinds, column)
		t.fields, t.from = append(t.fields, field), append(t.from, from)
	}
	_, err = engine.RunStage(work, numbers, func() engine.Worker[int, struct{}] { return t })
	return Whole{t.fields, slices.Concat(splits...), tally.FaultsOf(0)}, err
}

// wholeReader keeps the packed rows of the splits that it reads.
type wholeReader struct {
	*source.Scanner
	work   *engine.Workspace
	fields []schema.Field
	splits [][]schema.Batch
}

func (r *wholeReader) Do(split int) error {
	return r.Scan(r.work.Context, split, func() error {
		rows := schema.NewBatch(r.fields)
		err := r.Take(rows, r.Rows)
		if rows.Len() > 0 {
			r.splits[split] = append(r.splits[split], rows)
		}
		return err
	})
}

func (r *wholeReader) Finish() (*source.Scanner, error) { return r.Scanner, nil }

// typer replaces packed rows by their chosen columns, with text parsed as its inferred type.
type typer struct {
	work   *engine.Workspace
	fields []schema.Field
	from   []Carried
	splits [][]schema.Batch
}

func (t typer) Do(split int) error {
	for at, packed := range t.splits[split] {
		rows := schema.NewBatch(t.fields)
		for i, from := range t.from {
			if !from.Text {
				rows[i] = packed[from.Column]
			} else if err := from.Gather(&rows[i], &t.fields[i], packed, table.AllRows(nil, packed.Len())); err != nil {
				return err
			}
		}
		t.splits[split][at] = rows
	}
	return t.work.Err()
}

func (typer) Finish() (struct{}, error) { return struct{}{}, nil }

func (typer) Close() {}
