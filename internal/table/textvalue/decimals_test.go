package textvalue

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestManyValuesHaveTheSortsThatEachHasAlone(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	parts := []string{"", "", "-", "+", "0", "00", "7", "12", ".", ".", "5", "4295806720000000001", "1234567890123456", "e3", " "}
	for range 20_000 {
		value := ""
		for range 1 + random.IntN(5) {
			value += parts[random.IntN(len(parts))]
		}
		text := []byte(strings.Repeat(",", 40) + value)
		trimmed := func(s Span) []byte { return bytes.TrimSpace(text[s.Start:s.End]) }
		span := Span{40, uint32(len(text))}
		if got, want := ClassifyAll(KindFloat, text, []Span{span}, '.', trimmed), KindFloat|Classify(trimmed(span), '.'); got != want {
			t.Fatalf("%q is %b, not %b", value, got, want)
		}
	}
}
