package textvalue

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/skybeam-project/skybeam/internal/testkit"
)

func TestNumbersAreWrittenAsStrconvWritesThem(t *testing.T) {
	r, accepted := rand.New(rand.NewPCG(1, 2)), 0
	check := func(f float64, size int) {
		float, fraction, exponent := math.Float64bits(f), 52, 11
		if size == 32 {
			f = float64(float32(f))
			float, fraction, exponent = uint64(math.Float32bits(float32(f))), 23, 8
		}
		got, ok := appendShortest([]byte("x"), float, fraction, exponent)
		want := "x" + strconv.FormatFloat(f, 'f', -1, size)
		if !strings.Contains(want, ".") {
			want += ".0"
		}
		if ok && string(got) != want || !ok && string(got) != "x" {
			t.Fatalf("the float%d %v is written %s, want %s", size, f, got, want)
		}
		if ok {
			accepted++
		}
	}
	rounds := testkit.Size(100_000, 2_000_000)
	for range rounds {
		// Few bits give the ties, and few decimals the short texts.
		sparse := math.Ldexp(float64(r.Uint64()>>(11+r.IntN(53))), r.IntN(60)-60)
		short := math.Round(r.NormFloat64()*math.Pow10(r.IntN(12))) / math.Pow10(r.IntN(12))
		for _, f := range []float64{math.Ldexp(r.NormFloat64(), r.IntN(80)-25), sparse, short, math.Nextafter(short, 0)} {
			check(f, 64)
			check(f, 32)
		}
		n := r.Uint64() >> r.IntN(65)
		if got, want := string(appendWhole([]byte("x"), n)), "x"+strconv.FormatUint(n, 10); got != want {
			t.Fatalf("%s is written %s", want, got)
		}
	}
	if accepted < 3*rounds {
		t.Errorf("only %d of %d floats were written", accepted, 8*rounds)
	}
}
