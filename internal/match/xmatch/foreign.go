package xmatch

import (
	"errors"
	"io"
	"io/fs"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/engine/staging"
	"github.com/skybeam-project/skybeam/internal/match/diagnosis"
	"github.com/skybeam-project/skybeam/internal/match/rule"
	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/table/format"
	"github.com/skybeam-project/skybeam/internal/table/format/parquet"
	"github.com/skybeam-project/skybeam/internal/table/output"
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
type ForeignWriter struct {
	*output.Sink
	digest int64
}

// digestName counts the checksums of the positions, which tells a restart from a run on other rows.
const digestName = "digest"

// NewForeignWriter returns a writer for one bundle.
func NewForeignWriter(area *staging.Area) ForeignWriter {
	return ForeignWriter{Sink: output.NewSink(area, format.Parquet, foreignFields, sinkBytes(area.Budget))}
}

// Add stages one row.
func (w *ForeignWriter) Add(p healpix.Point, row []byte) error {
	schema.Append(&w.Rows[0], p.RA)
	schema.Append(&w.Rows[1], p.Dec)
	w.Rows[2].AppendValue(row)
	w.digest += int64(diagnosis.KeyOf(p)) + int64(len(row))
	return w.Added()
}

// Finish adds the bundle's piece to a report.
func (w *ForeignWriter) Finish(catalogue int64, report *schema.Tally) error {
	report.Count(digestName, w.digest*(2*catalogue+1))
	return w.EndPiece(catalogue, report)
}

// Plan shares the plan for the staged pieces, and reports whether both catalogues have any.
func (j *ForeignJob) Plan(area *staging.Area, staged schema.Tally) (bool, error) {
	// After a restart the pieces have other names, but workers may hold on to the first plan, whose pieces are still there.
	if old, err := planOf(area); err == nil && old.Digest != staged.Counts[digestName] {
		return false, errors.New("a CrossMatch serves one run of a pipeline, and this one has already matched other rows")
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err == nil, err
	}
	plan := &Plan{Mode: *j.Mode(), Digest: staged.Counts[digestName], Format: format.Parquet, Workers: j.Workers, Rule: &rule.Rule{Radius: j.Radius, Catalogues: make([]rule.Terms, 2)}}
	for catalogue := range 2 {
		spec := source.Spec{Input: source.Input{RA: "ra", Dec: "dec", Unit: "deg", Columns: []string{"row"}}, Number: catalogue + 1}
		for _, piece := range staged.Pieces {
			if piece.Sequence == int64(catalogue) {
				spec.Files = append(spec.Files, storage.Entry{Path: area.Path(piece.Object), Size: piece.Bytes})
			}
		}
		if len(spec.Files) == 0 {
			return false, nil
		}
		c, err := source.Open(area.Context(), spec, j.Workers)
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
