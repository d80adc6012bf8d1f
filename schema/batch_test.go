package schema_test

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/skybeam-project/skybeam/schema"
)

func randomBatch(r *rand.Rand, rows int) (b schema.Batch, model []values) {
	b = schema.NewBatch(everyWidth)
	for i := range b {
		model = append(model, fill(r, &b[i], rows))
	}
	return b, model
}

// encode writes over used memory, as the stages do.
func encode(b schema.Batch) []byte {
	encoded := bytes.Repeat([]byte{0xff}, b.EncodedSize())
	b.Encode(encoded)
	return encoded
}

func TestAViewHasTheEncodedRows(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	view := schema.NewBatch(everyWidth)
	for _, rows := range []int{300, 0, 1, 7, 8, 9, 64, 0, 3} {
		b, model := randomBatch(r, rows)
		encoded := encode(b)
		b.Reset()
		if err := view.View(encoded); err != nil || view.Len() != rows || b.Len() != 0 {
			t.Fatalf("%d rows are viewed as %d: %v", rows, view.Len(), err)
		}
		if len(encoded)%8 != 0 {
			t.Errorf("a batch that follows these %d bytes would not be aligned", len(encoded))
		}
		for i := range view {
			checkColumn(t, &view[i], model[i])
		}
	}
}

func TestABatchThatIsCutShortIsRefused(t *testing.T) {
	b, _ := randomBatch(rand.New(rand.NewPCG(3, 3)), 11)
	encoded := encode(b)
	for size := range encoded {
		if schema.NewBatch(everyWidth).View(encoded[:size]) == nil {
			t.Fatalf("%d bytes of %d are taken for a batch", size, len(encoded))
		}
	}
}

func TestBatchesCopyWholeRows(t *testing.T) {
	source, model := randomBatch(rand.New(rand.NewPCG(4, 4)), 40)
	b := schema.NewBatch(everyWidth)
	b.Grow(100)
	b.AppendRange(source, 5, 20)
	b.AppendRows(source, []int32{39, 0, 0})
	for i, column := range model {
		checkColumn(t, &b[i], slices.Concat(column[5:20], values{column[39], column[0], column[0]}))
	}
}

func TestSizesBoundWhatRowsTake(t *testing.T) {
	source, model := randomBatch(rand.New(rand.NewPCG(5, 5)), 200)
	b := schema.NewBatch(everyWidth)
	empty := b.Size()
	for row := range source.Len() {
		b.Reset()
		b.AppendRange(source, row, row+1)
		least := 0
		for _, column := range model {
			least += len(column[row])
		}
		if size := b.Size() - empty; size < least || size > source.MaxRowSize() {
			t.Fatalf("row %d has %d bytes of values and takes %d; the bound is %d", row, least, size, source.MaxRowSize())
		}
	}
}
