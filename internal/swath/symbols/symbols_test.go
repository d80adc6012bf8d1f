package symbols

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/skybeam-project/skybeam/internal/swath/meteor/meteortest"
	"github.com/skybeam-project/skybeam/internal/testkit"
)

func randomBytes(seed uint64, n int) []byte {
	data := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{byte(seed)}).Read(data) // it does not fail
	return data
}

func TestTheVectorCodeAgreesToTheBit(t *testing.T) {
	for seed := range uint64(20) {
		values, table := randomBytes(seed, 4000), branchesOf(seed%2 == 0)
		if seed%4 == 0 { // the widest values, with many ties
			for i, v := range values {
				values[i] = []byte{0x80, 0x7F, 0}[v%3]
			}
		}
		var got, want costs
		gotChoices, wantChoices := make([]uint64, 1990), make([]uint64, 1990)
		advance(&got, &table, values, values[3:], gotChoices)
		advancePortable(&want, &table, values, values[3:], wantChoices)
		if got != want || !slices.Equal(gotChoices, wantChoices) {
			t.Fatalf("seed %d: the costs are %v, want %v", seed, got, want)
		}
	}
}

// unionBound is the code's rate of wrong bits with unquantised values, from its spectrum of distances, 10 to 20.
// It lies above the true curve, and meets it from about 3 dB on.
func unionBound(decibels float64) (rate float64) {
	for i, weight := range []float64{36, 211, 1404, 11633, 77433, 502690} {
		rate += weight * math.Erfc(math.Sqrt(float64(10+2*i)/2*math.Pow(10, decibels/10))) / 2
	}
	return rate
}

func TestTheErrorRateIsTheCodes(t *testing.T) {
	size := testkit.Size(1<<18, 1<<23)
	for _, decibels := range testkit.Size([]float64{3, 3.5}, []float64{3, 3.5, 4, 4.5}) {
		sent := randomBytes(1, size)
		values := meteortest.Link{Decibels: decibels, Seed: 1}.Send(sent)
		wrong := 0
		for i, b := range new(viterbi).decode(values, values[1:], 8*size, false) {
			wrong += bits.OnesCount8(b ^ sent[i])
		}
		rate := float64(wrong) / float64(8*size)
		t.Logf("%.1f dB: %.2e, where the bound is %.2e", decibels, rate, unionBound(decibels))
		if rate > unionBound(decibels-0.2) || rate < unionBound(decibels+0.5) {
			t.Errorf("at %.1f dB the rate of wrong bits is %.2e, where the code's is %.2e", decibels, rate, unionBound(decibels))
		}
	}
}

func TestNoiseAndTextGiveFewRuns(t *testing.T) {
	for name, values := range map[string][]byte{"noise": randomBytes(2, 1<<21), "zeros": make([]byte, 1<<18), "text": slices.Repeat([]byte("ra,dec\n1"), 1<<15)} {
		if spans := findSpans(values); len(spans) > 4 || IsInterleaved(values) {
			t.Errorf("%s has the spans %v, or is taken to be interleaved", name, spans)
		}
	}
}

func BenchmarkDecode(b *testing.B) {
	values := meteortest.Link{Decibels: 4}.Send(randomBytes(1, 1<<18))
	b.SetBytes(int64(len(values)))
	var d Decoder
	for b.Loop() {
		for range d.Decode(Plain, values, 0, len(values)) { //nolint:revive // the decoding is the work
		}
	}
}
