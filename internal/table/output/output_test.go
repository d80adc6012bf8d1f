package output_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"strconv"
	"testing"

	"github.com/skybeam-project/skybeam/internal/engine"
	"github.com/skybeam-project/skybeam/internal/engine/budget"
	"github.com/skybeam-project/skybeam/internal/table/format"
	"github.com/skybeam-project/skybeam/internal/table/output"
	"github.com/skybeam-project/skybeam/internal/testkit"
	"github.com/skybeam-project/skybeam/internal/testkit/inmemory"
	"github.com/skybeam-project/skybeam/schema"
)

var fields = []schema.Field{{Name: "id", Type: schema.Int64}}

// write makes pieces of the ids from 0 up to 40,000, out of order. One is empty, and one has several batches.
func write(work *engine.Workspace, extension format.Extension) (output.Table, error) {
	sink, tally := output.NewSink(work, extension, fields, 1<<20), schema.Tally{}
	defer sink.Close()
	for _, piece := range [][2]int64{{39_990, 40_000}, {5, 5}, {0, 5}, {5, 39_990}} {
		for id := piece[0]; id < piece[1]; id++ {
			schema.Append(&sink.Rows[0], id)
			if err := sink.Added(); err != nil {
				return output.Table{}, err
			}
		}
		if err := sink.EndPiece(piece[0], &tally); err != nil {
			return output.Table{}, err
		}
	}
	return output.Table{Format: extension, Fields: fields, Pieces: tally.Pieces}, nil
}

func checkIDs(t *testing.T, rows testkit.Table, n int) {
	t.Helper()
	ids := rows.Column(t, "id")
	for i, id := range ids {
		if id != strconv.Itoa(i) {
			t.Fatalf("row %d has the id %s", i, id)
		}
	}
	if len(ids) != n {
		t.Errorf("it has %d rows, not %d", len(ids), n)
	}
}

func TestPiecesAreJoinedInTheirSequence(t *testing.T) {
	for _, dir := range []string{"", t.TempDir()} {
		work := inmemory.Workspace(t, dir)
		written, err := write(work, format.CSV)
		testkit.Must(t, err)
		checkIDs(t, inmemory.Read(t, work, fields, written.Pieces), 40_000)

		written, err = write(work, format.Parquet)
		testkit.Must(t, err)
		var joined bytes.Buffer
		testkit.Must(t, written.Join(work, &joined))
		checkIDs(t, testkit.ParseParquet(t, joined.Bytes()), 40_000)
		var shards []int64
		for _, shard := range written.Shards(work, strconv.Itoa) {
			var file bytes.Buffer
			testkit.Must(t, shard.Write(&file))
			shards = append(shards, shard.Rows, int64(len(testkit.ParseParquet(t, file.Bytes()).Rows)))
		}
		if !slices.Equal(shards, []int64{5, 5, 39_985, 39_985, 10, 10}) {
			t.Errorf("the shards claim and have %v rows", shards)
		}
	}
}

func TestUnencodedRowsCountAgainstThePoolAndCanBeEncodedLater(t *testing.T) {
	work := inmemory.Workspace(t, "")
	work.Slabs = budget.NewPool(500_000)
	written, err := write(work, output.Unencoded)
	testkit.Must(t, err)
	if _, err := write(work, output.Unencoded); !errors.Is(err, budget.ErrShort) {
		t.Errorf("twice 320,000 bytes gave %v", err)
	}
	batches, err := written.Batches(work)
	testkit.Must(t, err)
	for n, batches := range map[int][]schema.Batch{40_000: batches, 0: {schema.NewBatch(fields)}} {
		var file bytes.Buffer
		testkit.Must(t, output.Encode(&file, format.Parquet.Writer(""), fields, batches))
		checkIDs(t, testkit.ParseParquet(t, file.Bytes()), n)
	}
}

func TestAJoinStopsWithItsJob(t *testing.T) {
	work := inmemory.Workspace(t, "")
	written, err := write(work, format.CSV)
	testkit.Must(t, err)
	ctx, cancel := context.WithCancelCause(t.Context())
	cancel(io.ErrClosedPipe)
	work.Context = ctx
	if err := written.Join(work, io.Discard); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}
