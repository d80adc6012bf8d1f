package output

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/skybeam-project/skybeam/internal/engine"
	"github.com/skybeam-project/skybeam/internal/storage/publish"
	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/table/format"
	"github.com/skybeam-project/skybeam/schema"
)

// Stage names the commit in a job's progress, which counts its bytes.
const Stage = "writing"

// Table is a table in staged pieces.
type Table struct {
	Format format.Extension
	Fields []schema.Field
	Pieces []schema.Piece
}

func (t Table) ordered() []schema.Piece {
	return slices.SortedFunc(slices.Values(t.Pieces), func(a, b schema.Piece) int { return cmp.Compare(a.Sequence, b.Sequence) })
}

// Join joins the pieces into one file.
func (t Table) Join(work *engine.Workspace, w io.Writer) error {
	var pieces []table.Piece
	for _, p := range t.ordered() {
		pieces = append(pieces, Readable(work, p))
	}
	return t.Format.Writer(work.Provenance).Join(w, t.Fields, pieces)
}

func copier(work *engine.Workspace, piece schema.Piece) func(w io.Writer, offset, size int64) error {
	return func(w io.Writer, offset, size int64) error {
		object, err := work.Store.Open(piece.Object)
		if err != nil {
			return err
		}
		defer object.Close()
		const step = 64 << 20 // between looks at whether the job was interrupted
		for end := offset + size; offset < end && work.Err() == nil; offset += step {
			if err := object.CopyTo(w, offset, min(step, end-offset)); err != nil {
				return err
			}
			work.Progress.Advance(Stage, min(step, end-offset))
		}
		return work.Err()
	}
}

// StageIn adds the table to a commit, as its output.
func (t Table) StageIn(commit *publish.Commit, work *engine.Workspace, target publish.Target, fingerprint string) error {
	join := func(w io.Writer) error { return t.Join(work, w) }
	if !target.IsFolder() {
		return commit.File(target, fingerprint, join)
	}
	name := func(i int) string { return fmt.Sprintf("part-%07d%s", i, t.Format) }
	shards := t.Shards(work, name)
	if len(shards) == 0 { // readers need one file to learn the columns from
		shards = []publish.Shard{{Shard: schema.Shard{Name: name(0)}, Write: join}}
	}
	return commit.Folder(target, fingerprint, shards)
}

// Shards makes each piece, in order, a file of a folder.
func (t Table) Shards(work *engine.Workspace, name func(int) string) (shards []publish.Shard) {
	for i, p := range t.ordered() {
		shards = append(shards, ShardOf(work, p, name(i)))
	}
	return shards
}

// ShardOf returns a piece as a file to publish.
func ShardOf(work *engine.Workspace, p schema.Piece, name string) publish.Shard {
	return publish.Shard{
		Shard: schema.Shard{Name: name, Rows: p.Rows, Bytes: p.Bytes}, Staged: work.Store.Path(p.Object),
		Write: func(w io.Writer) error { return copier(work, p)(w, 0, p.Bytes) },
	}
}

// Readable returns a piece whose bytes can be read.
func Readable(work *engine.Workspace, p schema.Piece) table.Piece {
	return table.Piece{Rows: p.Rows, Size: p.Bytes, CopyTo: copier(work, p)}
}
