package table_test

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"testing"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/testkit"
	"github.com/skybeam-project/skybeam/schema"
)

func TestThePartsOfATableInMemoryGiveEachRowOnce(t *testing.T) {
	fields, rows := []schema.Field{{Name: "text", Type: schema.String}, {Name: "id", Type: schema.Int64}}, int64(0)
	var batches []schema.Batch
	for _, n := range []int{0, 3, 0, 0, 2*table.BatchRows + 1, 1, 0} {
		batch := schema.NewBatch(fields)
		for range n {
			batch[0].AppendValue(strconv.AppendInt(nil, rows, 10))
			schema.Append(&batch[1], rows)
			rows++
		}
		batches = append(batches, batch)
	}
	held := table.InMemory(table.Info{Fields: fields, Rows: rows}, batches)
	for _, size := range []int64{1 << 30, 5000} {
		next := 0
		for _, part := range held.Parts(size) {
			r, err := held.Read(part, []int{1, 0})
			testkit.Must(t, err)
			for n, err := r.Next(); !errors.Is(err, io.EOF); n, err = r.Next() {
				testkit.Must(t, err)
				ids, last := schema.NewColumn(&fields[1]), schema.NewColumn(&fields[0])
				testkit.Must(t, errors.Join(r.Append(&ids, 0, schema.Int64, nil), r.Append(&last, 1, schema.String, []int32{int32(n - 1)})))
				for _, id := range schema.Values[int64](&ids) {
					if next++; id != int64(next-1) {
						t.Fatalf("row %d has the id %d", next-1, id)
					}
				}
				if n > table.BatchRows || ids.Len() != n || string(last.Value(0)) != strconv.Itoa(next-1) || r.Where(n-1) != fmt.Sprint("row ", next) {
					t.Fatalf("a batch of %d rows up to %d ends with %s at %s", n, next, last.Value(0), r.Where(n-1))
				}
			}
		}
		if int64(next) != rows {
			t.Errorf("parts of %d bytes have %d of %d rows", size, next, rows)
		}
	}
}

func TestAnEmptyTableInMemoryHasOneEmptyPart(t *testing.T) {
	empty := table.InMemory(table.Info{}, nil)
	parts := empty.Parts(100)
	r, err := empty.Read(parts[0], nil)
	testkit.Must(t, err)
	if _, err := r.Next(); len(parts) != 1 || !errors.Is(err, io.EOF) {
		t.Errorf("%v gave %v", parts, err)
	}
}
