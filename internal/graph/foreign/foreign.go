// Package foreign lets the rows of another pipeline be matched. They cannot be read twice, so they
// are staged as a catalogue of positions and encoded rows. The match is then like any other.
package foreign

import (
	"cmp"
	"errors"
	"io"
	"io/fs"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/engine/staging"
	"github.com/skybeam-project/skybeam/internal/engine/store"
	"github.com/skybeam-project/skybeam/internal/match/diagnosis"
	"github.com/skybeam-project/skybeam/internal/match/find"
	"github.com/skybeam-project/skybeam/internal/match/plan"
	"github.com/skybeam-project/skybeam/internal/match/rule"
	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/table/format"
	"github.com/skybeam-project/skybeam/internal/table/format/parquet"
	"github.com/skybeam-project/skybeam/internal/table/output"
	"github.com/skybeam-project/skybeam/schema"
)

var fields = []schema.Field{{Name: "ra", Type: schema.Float64}, {Name: "dec", Type: schema.Float64}, {Name: "row", Type: schema.Bytes}}

// Job is a match of another pipeline's rows.
type Job struct {
	Radius  healpix.Angle
	Find    find.Name
	Workers int
}

// Check returns the job's request.
func (j *Job) Check() (*plan.Request, error) {
	return (&plan.Options{Radius: j.Radius, Find: j.Find}).Check(make([]rule.Options, 2))
}

// Writer stages rows.
type Writer struct {
	*output.Sink
	digest int64
}

// digestName counts the checksums of the positions, which tells a restart from a run on other rows.
const digestName = "digest"

// NewWriter returns a writer for one bundle.
func NewWriter(area *staging.Area) Writer {
	return Writer{Sink: output.NewSink(&area.Workspace, format.Parquet, fields, area.Lane/4)}
}

// Add stages one row.
func (w *Writer) Add(p healpix.Point, row []byte) error {
	schema.Append(&w.Rows[0], p.RA)
	schema.Append(&w.Rows[1], p.Dec)
	w.Rows[2].AppendValue(row)
	w.digest += int64(diagnosis.KeyOf(p)) + int64(len(row))
	return w.Added()
}

// Finish adds the bundle's piece to a tally.
func (w *Writer) Finish(catalogue int64, tally *schema.Tally) error {
	tally.Count(digestName, w.digest*(2*catalogue+1))
	return w.EndPiece(catalogue, tally)
}

// Plan stages the plan for the staged pieces, and reports whether both catalogues have any.
func (j *Job) Plan(area *staging.Area, staged schema.Tally) (bool, error) {
	// After a restart the pieces have other names, but workers may hold on to the first plan, whose pieces are still there.
	digest := staged.Counts[digestName]
	if old, err := store.Get[int64](area.Store, digestName); err == nil && *old != digest {
		return false, errors.New("a CrossMatch serves one run of a pipeline, and this one has already matched other rows")
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err == nil, err
	}
	specs := make([]source.Spec, 2)
	for _, piece := range staged.Pieces {
		spec := &specs[piece.Sequence]
		spec.Input = source.Input{RA: "ra", Dec: "dec", Unit: "deg", Columns: []string{"row"}}
		spec.Files = append(spec.Files, storage.Entry{Path: area.Store.Path(piece.Object), Size: piece.Bytes})
	}
	request, err := j.Check()
	if err != nil || specs[0].Files == nil || specs[1].Files == nil {
		return false, err
	}
	p, err := request.Open(area.Context, request.Inputs(specs), j.Workers)
	if err != nil {
		return false, err
	}
	p.Format = format.Parquet
	if err := cmp.Or(p.Prepare(area.Context, area.Budget), area.Store.Put(staging.PlanName, p)); err != nil {
		return false, err
	}
	return true, area.Store.Put(digestName, &digest)
}

// EachPair visits the two encoded rows of each pair in a piece of the output.
func EachPair(area *staging.Area, piece schema.Piece, visit func(a, b []byte) error) error {
	file, err := storage.Open(area.Context, area.Store.Path(piece.Object))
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
		_, err = reader.Next()
		if err == io.EOF { //nolint:errorlint // a wrapped one is a lost connection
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
