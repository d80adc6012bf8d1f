package output

import (
	"cmp"
	"io"

	"github.com/skybeam-project/skybeam/internal/engine"
	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/table/format"
	"github.com/skybeam-project/skybeam/schema"
)

// CanFeed reports whether a file can be begun before all its pieces are made.
func CanFeed(extension format.Extension) bool {
	_, can := extension.Writer("").(table.Appender)
	return can
}

// JoinFed is Join for the pieces that some tasks give to the workspace's Feed. Each is dropped once it is written.
func (t Table) JoinFed(work *engine.Workspace, w io.Writer, tasks []schema.Task) error {
	var failure error
	pieces := func(yield func(table.Piece) bool) {
		more := true
		write := func(piece schema.Piece) error {
			tasks = tasks[1:]
			if piece.Object == "" {
				return nil
			}
			more = yield(Readable(work, piece))
			work.Store.Free(piece.Object, 0, piece.Bytes)
			return work.Store.Remove(piece.Object)
		}
		for more && failure == nil && len(tasks) > 0 {
			var piece schema.Piece
			if piece, failure = work.Feed.Piece(work.Context, tasks[0]); failure != nil {
				return
			}
			// Only one worker can write, so it keeps its turn until it has caught up. Else the others would finish first, and leave it working alone.
			failure = work.Do(func() error {
				err := write(piece)
				for err == nil && more && len(tasks) > 0 && work.Feed.IsReady(tasks[0]) {
					if piece, err = work.Feed.Piece(work.Context, tasks[0]); err == nil {
						err = write(piece)
					}
				}
				return err
			})
		}
	}
	err := t.Format.Writer(work.Provenance).(table.Appender).JoinEach(w, t.Fields, pieces)
	return cmp.Or(failure, err)
}
