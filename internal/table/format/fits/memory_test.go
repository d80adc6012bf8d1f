package fits

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/table/tabletest"
	"github.com/skybeam-project/skybeam/schema"
)

func TestRowsThatShareAnArrayComeInSmallBatches(t *testing.T) {
	for seed := range uint64(4) {
		r := rand.New(rand.NewPCG(seed, 7))
		heap := make([]byte, 1<<20+r.IntN(2<<20))
		for i := range heap {
			heap[i] = byte('a' + r.IntN(26))
		}
		var descriptors []byte
		want := make([][]byte, 10_000+r.IntN(10_000))
		for row := range want {
			offset, size := r.IntN(100), r.IntN(10)
			if r.IntN(200) == 0 {
				size = len(heap) - offset
			}
			want[row] = heap[offset : offset+size]
			descriptors = big.AppendUint32(big.AppendUint32(descriptors, uint32(size)), uint32(offset))
		}
		form := []string{"PA", fmt.Sprintf("PA(%d)", len(heap))}[seed%2]
		header := fmt.Sprintf("NAXIS1=8 NAXIS2=%d PCOUNT=%d TFIELDS=1 TFORM1='%s'", len(want), len(heap), form)
		opened, err := tabletest.Open(Open, file(hdu(binaryStart+header, string(descriptors)+string(heap))))
		if err != nil {
			t.Fatal(err)
		}
		rows := tabletest.EachBatch(t, opened, 3<<20, func() bool { return r.IntN(3) == 0 }, func(first int, batch *schema.Column) {
			for row := range batch.Len() {
				if !bytes.Equal(batch.Value(row), want[first+row]) {
					t.Fatalf("seed %d: row %d is wrong", seed, first+row)
				}
			}
		})
		if memory := opened.ReaderMemory([]int{0}); rows != len(want) || memory < table.ValueCopies*int64(len(heap)) {
			t.Errorf("seed %d: read %d of %d rows, which are said to take %d bytes", seed, rows, len(want), memory)
		}
	}
}
