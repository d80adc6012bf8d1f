package text

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/skybeam-project/skybeam/internal/table/tabletest"
	"github.com/skybeam-project/skybeam/schema"
)

func TestLongRowsComeInSmallBatchesAndAreBudgetedFor(t *testing.T) {
	r := rand.New(rand.NewPCG(8, 8))
	var usual int64
	for _, length := range []int{1000, 3<<20 + r.IntN(1<<20)} {
		data, written := []byte("text,ra,dec\nshort,1,2\n"), 1
		for ; len(data) < 66<<20; written++ {
			data = append(append(data, bytes.Repeat([]byte("x"), length)...), ",1,2\n"...)
		}
		opened, err := tabletest.Open(Open, data)
		if err != nil {
			t.Fatal(err)
		}
		rows := tabletest.EachBatch(t, opened, 2*length+chunkSize, func() bool { return false }, func(int, *schema.Column) {})
		memory := opened.ReaderMemory([]int{0})
		if usual == 0 {
			usual = memory
		} else if memory < usual+4*int64(length) {
			t.Errorf("rows of %d bytes are said to take %d, and short ones %d", length, memory, usual)
		}
		if rows != written {
			t.Errorf("read %d of %d rows", rows, written)
		}
	}
}
