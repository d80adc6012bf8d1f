package tabletest

import (
	"errors"
	"io"
	"math"
	"testing"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/schema"
)

// EachBatch reads a table's first column, and fails the test if a batch of several rows is over most bytes.
// The batches that pass says to pass over are asked for with no rows. visit gets the others, with their first row.
func EachBatch(t *testing.T, opened table.Table, most int, pass func() bool, visit func(first int, batch *schema.Column)) (rows int) {
	t.Helper()
	field := &opened.Info().Fields[0]
	r, err := opened.Read(opened.Parts(math.MaxInt32)[0], []int{0})
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	for batch := schema.NewColumn(field); ; batch.Reset() {
		n, err := r.Next()
		if errors.Is(err, io.EOF) {
			return rows
		}
		var chosen []int32
		if pass() {
			chosen = []int32{}
		}
		if err == nil {
			err = r.Append(&batch, 0, field.Type, chosen)
		}
		if err != nil {
			t.Fatal(err)
		}
		if n > 1 && batch.Size() > most {
			t.Fatalf("the batch of %d rows from row %d has %d bytes", n, rows, batch.Size())
		}
		visit(rows, &batch)
		rows += n
	}
}
