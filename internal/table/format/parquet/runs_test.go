package parquet

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/parquet-go/parquet-go/encoding/rle"
)

func TestBitsComeBackFromRunsOfAnyLength(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 6))
	for range 2000 {
		var want []byte
		for range random.IntN(30) {
			ones := []float64{0, 1, 0.1, 0.5, 0.9}[random.IntN(5)]
			for range random.IntN(1 << random.IntN(10)) {
				want = append(want, 0)
				if random.Float64() < ones {
					want[len(want)-1] = 1
				}
			}
		}
		encoded, err := (&rle.Encoding{BitWidth: 1}).EncodeLevels(nil, want)
		if err != nil {
			t.Fatal(err)
		}
		got := bytes.Repeat([]byte{0xff}, len(want)+slack)[:len(want)]
		if err := decodeBits(encoded, got); err != nil || !bytes.Equal(got, want) {
			t.Fatalf("%x gives %v, not %v: %v", encoded, got, want, err)
		}
		if len(want) > 0 && decodeBits(encoded[:random.IntN(len(encoded))], got) == nil {
			t.Fatalf("a part of %x is taken for the whole", encoded)
		}
	}
}
