package parquet

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/table/tabletest"
	"github.com/skybeam-project/skybeam/schema"
)

// unevenWords returns short words and nulls, with a run of long words somewhere.
func unevenWords(r *rand.Rand, longBytes int) [][]byte {
	words := make([][]byte, 30_000+r.IntN(30_000))
	for i := range words {
		if r.IntN(10) > 0 {
			words[i] = []byte{byte('a' + r.IntN(26))}
		}
	}
	long := bytes.Repeat([]byte("L"), 50_000+r.IntN(500_000))
	count := longBytes/len(long) + 1
	for i, start := 0, r.IntN(len(words)-count); i < count; i++ {
		words[start+i] = long
	}
	return words
}

// writeWords writes one column, in pages of so many rows. If it repeats, each row is a list of one word or none.
func writeWords(t *testing.T, node parquet.Node, words [][]byte, pageRows, version int) table.Table {
	t.Helper()
	var file bytes.Buffer
	w := parquet.NewWriter(&file, parquet.NewSchema("words", parquet.Group{"text": node}),
		parquet.Compression(&parquet.Snappy), parquet.DataPageVersion(version), parquet.PageBufferSize(1<<30), parquet.SkipPageBounds("text"))
	column := w.ColumnWriters()[0]
	for i, word := range words {
		value := parquet.NullValue().Level(0, 0, 0)
		if word != nil {
			value = parquet.ByteArrayValue(word).Level(0, 1, 0)
		}
		_, err := column.WriteRowValues([]parquet.Value{value})
		if err == nil && (i+1)%pageRows == 0 {
			err = column.Flush()
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	opened, err := tabletest.Open(Open, file.Bytes())
	if err != nil {
		t.Fatal(err)
	}
	return opened
}

var wordEncodings = []parquet.Node{
	parquet.Encoded(parquet.String(), &parquet.Plain),
	parquet.Encoded(parquet.String(), &parquet.RLEDictionary),
	parquet.Encoded(parquet.String(), &parquet.DeltaByteArray),
}

func TestBatchesAreBoundedInBytes(t *testing.T) {
	for seed := range 4 * len(wordEncodings) {
		r := rand.New(rand.NewPCG(uint64(seed), 4))
		node, repeats := wordEncodings[seed/4], seed%2 == 1
		node = parquet.Optional(node)
		if repeats {
			node = parquet.Repeated(wordEncodings[seed/4])
		}
		words := unevenWords(r, 24<<20)
		opened := writeWords(t, node, words, []int{7, 20_000}[seed/2%2], 1+r.IntN(2))
		rows := tabletest.EachBatch(t, opened, 9<<20, func() bool { return r.IntN(3) == 0 }, func(first int, batch *schema.Column) {
			for row := range batch.Len() {
				got, want := batch.Value(row), words[first+row]
				if !bytes.HasSuffix(got, want) || len(got) > len(want)+5 || !repeats && batch.IsNull(row) != (want == nil) {
					t.Fatalf("seed %d: row %d is %.20q, want %.20q", seed, first+row, got, want)
				}
			}
		})
		if rows != len(words) {
			t.Errorf("seed %d: read %d of %d rows", seed, rows, len(words))
		}
	}
}

func TestReaderMemoryKnowsTheLargestPage(t *testing.T) {
	const longBytes = 40 << 20
	for seed, node := range []parquet.Node{wordEncodings[0], wordEncodings[2], wordEncodings[0], wordEncodings[2]} {
		words := unevenWords(rand.New(rand.NewPCG(uint64(seed), 5)), longBytes)
		// The long words lie in one or two of the large pages.
		large, small := writeWords(t, parquet.Optional(node), words, 1000, 1+seed/2), writeWords(t, parquet.Optional(node), words, 4, 1+seed/2)
		if got := large.ReaderMemory([]int{0}); got < longBytes*3/4 {
			t.Errorf("seed %d: large pages are said to take %d bytes", seed, got)
		}
		if got := large.(table.Burdened).Burden([]int{0}); !strings.Contains(got, "column text has a Parquet page of") {
			t.Errorf("seed %d: the burden is %q", seed, got)
		}
		if got := small.ReaderMemory([]int{0}); got > longBytes/2 {
			t.Errorf("seed %d: small pages are said to take %d bytes", seed, got)
		}
	}
}

func TestReaderMemoryKnowsALongValueAmongShortOnes(t *testing.T) {
	for version := 1; version <= 2; version++ {
		r := rand.New(rand.NewPCG(uint64(version), 6))
		words := unevenWords(r, 0)
		words[r.IntN(len(words))] = make([]byte, 20<<20)
		opened := writeWords(t, parquet.Optional(wordEncodings[0]), words, 1000, version)
		if got := opened.(table.Burdened).Burden([]int{0}); !strings.Contains(got, "a value of 20 MiB") {
			t.Errorf("version %d: the burden is %q", version, got)
		}
	}
}
