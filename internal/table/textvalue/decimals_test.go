package textvalue

import (
	"bytes"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/skybeam-project/skybeam/schema"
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
		mark := ".,"[random.IntN(2)]
		if got, want := ClassifyAll(0, text, []Span{span}, mark, trimmed), Classify(trimmed(span), mark); got != want {
			t.Fatalf("%q is %b, not %b", value, got, want)
		}
	}
}

func TestManyNumbersAreParsedAsStrconvParsesEach(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for _, as := range []schema.Type{schema.Float64, schema.Int64} {
		src, dst := schema.NewColumn(&schema.Field{Type: schema.Text}), schema.Column{Width: 8}
		var rows []int32
		for row := range int32(300_000) {
			n := random.Uint64() >> (1 + random.IntN(64))
			if random.IntN(4) == 0 { // halfway between two floats, or just beside that
				n = (1<<53+random.Uint64N(1<<53)|1)<<random.IntN(6) + random.Uint64N(3) - 1
			}
			value := strconv.FormatUint(n, 10)
			if at := random.IntN(len(value) + 1); as == schema.Float64 && random.IntN(4) > 0 {
				value = value[:at] + "." + []string{"", "00"}[random.IntN(2)] + value[at:]
			}
			src.AppendValue([]byte([]string{"", "-"}[random.IntN(2)] + value))
			rows = append(rows, row)
		}
		if err := AppendRows(&dst, as, &src, rows); err != nil {
			t.Fatal(err)
		}
		for row, got := range schema.Values[uint64](&dst) {
			value := string(src.Value(row))
			float, _ := strconv.ParseFloat(value, 64)
			integer, _ := strconv.ParseInt(value, 10, 64)
			if as == schema.Float64 && got != math.Float64bits(float) || as == schema.Int64 && got != uint64(integer) {
				t.Fatalf("%s is read as %#x", value, got)
			}
		}
	}
}
