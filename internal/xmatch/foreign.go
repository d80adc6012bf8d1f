package xmatch

import (
	"errors"
	"io"
	"io/fs"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/catalog"
	"github.com/skybeam-project/skybeam/internal/format/parquet"
	"github.com/skybeam-project/skybeam/internal/output"
	"github.com/skybeam-project/skybeam/internal/rule"
	"github.com/skybeam-project/skybeam/internal/staging"
	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/schema"
)

// The rows of another pipeline cannot be read twice, so they are staged as a
// catalogue of positions and encoded rows. The match is then like any other.
var foreignFields = []schema.Field{{Name: "ra", Type: schema.Float64}, {Name: "dec", Type: schema.Float64}, {Name: "row", Type: schema.Bytes}}

// ForeignJob is a match of another pipeline's rows.
type ForeignJob struct {
	Radius     healpix.Angle
	Find       Find
	Neighbours int
	Workers    int
}

// Mode returns the job's mode.
func (j *ForeignJob) Mode() *Mode {
	return &Mode{Find: j.Find, Neighbours: j.Neighbours, Join: Joins["inner"], Suffixes: []string{"_1", "_2"}}
}

// ForeignWriter stages rows.
type ForeignWriter struct{ *output.Sink }

// NewForeignWriter returns a writer, whose pieces must have their catalogue as their order.
func NewForeignWriter(area *staging.Area) ForeignWriter {
	return ForeignWriter{output.NewSink(area, output.Parquet, foreignFields, sinkBytes(area.Budget))}
}

// Add stages one row.
func (w ForeignWriter) Add(p healpix.Point, row []byte) error {
	schema.Append(&w.Rows[0], p.RA)
	schema.Append(&w.Rows[1], p.Dec)
	w.Rows[2].AppendValue(row)
	return w.Added()
}

// Plan shares the plan for the staged pieces, and reports whether both catalogues have any.
func (j *ForeignJob) Plan(area *staging.Area, pieces []schema.Piece) (bool, error) {
	// After a restart the pieces have other names, but workers may hold on to the first plan, whose pieces are still there.
	if _, err := planOf(area); !errors.Is(err, fs.ErrNotExist) {
		return err == nil, err
	}
	plan := &Plan{Mode: *j.Mode(), Format: output.Parquet, Workers: j.Workers, Rule: &rule.Rule{Radius: j.Radius, Sides: make([]rule.Side, 2)}}
	for catalogue := range 2 {
		spec := catalog.Spec{Input: catalog.Input{RA: "ra", Dec: "dec", Unit: "deg", Columns: []string{"row"}}, Number: catalogue + 1}
		for _, piece := range pieces {
			if piece.Order == int64(catalogue) {
				spec.Files = append(spec.Files, storage.Entry{Path: area.Path(piece.Object), Size: piece.Bytes})
			}
		}
		if len(spec.Files) == 0 {
			return false, nil
		}
		c, err := catalog.Open(area.Context(), spec, j.Workers)
		if err != nil {
			return false, err
		}
		plan.Catalogs = append(plan.Catalogs, c)
	}
	return true, plan.Share(area)
}

// EachForeignPair visits the two encoded rows of each pair in a piece of the output.
func EachForeignPair(area *staging.Area, piece schema.Piece, visit func(a, b []byte) error) error {
	file, err := storage.Open(area.Context(), area.Path(piece.Object))
	if err != nil {
		return err
	}
	defer file.Close()
	src, err := table.NewSource(file, piece.Bytes)
	if err != nil {
		return err
	}
	pairs, err := parquet.Open(src, nil)
	if err != nil {
		return err
	}
	reader, err := pairs.Read(table.Part{End: piece.Rows}, []int{0, 1})
	if err != nil {
		return err
	}
	defer reader.Close()
	for rows := schema.NewBatch(pairs.Info().Fields[:2]); err == nil; rows.Reset() {
		if _, err = reader.Next(); err == io.EOF { //nolint:errorlint // a wrapped one is a lost connection
			return nil
		}
		for i := 0; i < len(rows) && err == nil; i++ {
			err = reader.Append(&rows[i], i, schema.Bytes, nil)
		}
		for row := 0; err == nil && row < rows.Len(); row++ {
			err = visit(rows[0].Value(row), rows[1].Value(row))
		}
	}
	return err
}
