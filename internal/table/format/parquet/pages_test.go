package parquet

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/format"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/table/tabletest"
	"github.com/skybeam-project/skybeam/schema"
)

type encodedRow struct {
	Delta  int64    `parquet:"delta,delta"`
	Split  float64  `parquet:"split,split"`
	Few    *int32   `parquet:"few,optional,dict"`
	Word   string   `parquet:"word,dict"`
	Prefix string   `parquet:"prefix,delta"`
	Flag   *bool    `parquet:"flag,optional"`
	Late   *float32 `parquet:"late,optional"`
}

func TestPagesOfEveryEncodingAreReadWholeOrInPart(t *testing.T) {
	const n = 70_000
	rows, want := make([]encodedRow, n), make([]string, n)
	for i := range rows {
		r := encodedRow{Delta: int64(i * i), Split: float64(i) + 0.5, Word: fmt.Sprint("w", i/40%9), Prefix: fmt.Sprint("star", i)}
		few, flag, late := "~", "~", "~"
		if i%3 > 0 || i/100%2 == 0 {
			r.Few, r.Flag = new(int32(i%11)), new(i%7 == 0)
			few, flag = fmt.Sprint(*r.Few), fmt.Sprint(*r.Flag)
		}
		if i > n/2 {
			r.Late, late = new(float32(0.25)), "0.25"
		}
		rows[i], want[i] = r, fmt.Sprintf("%d|%v|%s|%s|%s|%s|%s", r.Delta, r.Split, few, r.Word, r.Prefix, flag, late)
	}
	for i, codec := range []compress.Codec{&parquet.Snappy, &parquet.Zstd, &parquet.Uncompressed} {
		var file bytes.Buffer
		if err := parquet.Write(&file, rows, parquet.Compression(codec), parquet.DataPageVersion(1+i%2), parquet.PageBufferSize(4<<10)); err != nil {
			t.Fatal(err)
		}
		opened, err := tabletest.Open(Open, file.Bytes())
		if err != nil {
			t.Fatal(err)
		}
		for _, every := range []int{1, 7, 9000} {
			got, err := tabletest.Read(opened, 1<<30, func(row int) bool { return row%every == 0 })
			var kept []string
			for row := 0; row < n; row += every {
				kept = append(kept, want[row])
			}
			if err != nil || !slices.Equal(got, kept) {
				t.Fatalf("%v, every %d: %v, or the rows differ, from %q for %q", codec, every, err, got[:min(len(got), 2)], kept[:2])
			}
		}
		// The start of a part is found by the index of the pages, and a long batch crosses many of them.
		r, _ := opened.Read(table.Part{Start: n - 3000, End: n, LongBatch: 1 << 30}, []int{0})
		if length, err := r.Next(); length != 3000 || err != nil {
			t.Fatalf("the batch has %d rows: %v", length, err)
		}
		deltas := schema.NewColumn(&opened.Info().Fields[0])
		if err := r.Append(&deltas, 0, schema.Int64, []int32{2999}); err != nil || schema.Values[int64](&deltas)[0] != rows[n-1].Delta {
			t.Errorf("the last row has %v: %v", deltas.Data, err)
		}
	}
}

func TestABufferGoesBackToThePoolOfItsSize(t *testing.T) {
	for n := 0; n <= mostPooled; n += n/7 + 1 {
		size, pool := sizeClass(n)
		if again, same := sizeClass(size); size < n || size > max(n+n/4, leastPooled) || again != size || same != pool {
			t.Fatalf("%d bytes get %d, and those get %d", n, size, again)
		}
	}
}

func TestDifferencesOf32BitIntegersMayBeTakenIn32Or64Bits(t *testing.T) {
	want := []int32{1000, math.MinInt32, math.MaxInt32, 1002, -1, math.MinInt32}
	var signed, unsigned []int64
	for _, n := range want {
		signed, unsigned = append(signed, int64(n)), append(unsigned, int64(uint32(n)))
	}
	wrapped, _ := parquet.DeltaBinaryPacked.EncodeInt32(nil, want)
	wide, _ := parquet.DeltaBinaryPacked.EncodeInt64(nil, signed)
	wideUnsigned, _ := parquet.DeltaBinaryPacked.EncodeInt64(nil, unsigned)
	for _, page := range [][]byte{wrapped, wide, wideUnsigned} {
		d := decoded{present: len(want)}
		if err := d.decodeValues(format.DeltaBinaryPacked, format.Int32, 4, page); err != nil || !slices.Equal(schema.Values[int32](&d.values), want) {
			t.Errorf("%v: %v", schema.Values[int32](&d.values), err)
		}
	}
}

func TestZeroedLevelsAreDamage(t *testing.T) {
	zeroed, levels := append(make([]byte, 64), 16, 1), make([]byte, 8, 8+slack)
	if !errors.Is(decodeBits(zeroed, levels), errDamaged) || !errors.Is(eachRun(zeroed, 2, levels, unpackLevels), errDamaged) {
		t.Error("runs of no values are passed over")
	}
}
