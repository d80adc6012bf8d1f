package textvalue

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/skybeam-project/skybeam/schema"
)

func checkFloat(t *testing.T, text string) {
	t.Helper()
	want, err := strconv.ParseFloat(text, 64)
	got, ok := ParseFloat([]byte(text))
	if ok != (err == nil) || (ok && math.Float64bits(got) != math.Float64bits(want) && !math.IsNaN(want)) {
		t.Fatalf("ParseFloat(%q) = %v, %v; strconv has %v, %v", text, got, ok, want, err)
	}
	const before = "99999999999999999999999999999-9.9"
	var quick [1]float64
	ParseDecimals(quick[:], []byte(before+text), []Span{{uint32(len(before)), uint32(len(before) + len(text))}})
	if !math.IsNaN(quick[0]) && (!ok || math.Float64bits(quick[0]) != math.Float64bits(got)) {
		t.Fatalf("ParseDecimals(%q) = %v; ParseFloat has %v, %v", text, quick[0], got, ok)
	}
}

func TestParseFloatAgreesWithStrconv(t *testing.T) {
	for _, text := range []string{"", "-", ".", "-0", "+.5", "5.", "0.0", "1e5", "1e", "1e+0x", "1e-", "e-05", "1E+00", "9007199254740993", "9007199254740992.5",
		"9999999999999999999", "18446744073709551616", ".0000000000000000001", "1.2.3", "nan", "-inf", "1e999", "12345678:", "-.", "-.5", "-0.0", "1-.5", "--1.5", "1:5", "1.5\xb5"} {
		checkFloat(t, text)
	}
	r := rand.New(rand.NewPCG(1, 2))
	for range 200_000 {
		digits := fmt.Sprintf("%020d%d", r.Uint64(), r.Uint64N(100))[r.IntN(20):]
		point := r.IntN(len(digits) + 1)
		checkFloat(t, "-"[:r.IntN(2)]+digits[:point]+"."+digits[point:])
		checkFloat(t, strconv.FormatFloat(r.Float64()*360, 'f', -1, 64))
		checkFloat(t, fmt.Sprintf("%.*e", r.IntN(19), r.NormFloat64()*math.Pow10(r.IntN(50)-25)))
		checkFloat(t, fmt.Sprint(1<<52+r.Uint64N(1<<52), ".5")) // halfway between two floats
	}
}

func FuzzParseFloat(f *testing.F) {
	f.Add("-12.345678901234")
	f.Fuzz(func(t *testing.T, text string) {
		if !strings.ContainsAny(text, ",_xXdD−") {
			checkFloat(t, text)
		}
	})
}

func TestTypeHoldsEveryValue(t *testing.T) {
	for texts, want := range map[string]schema.Type{
		"1 -2 null": schema.Int64, "1 2.5": schema.Float64, "1 2e3 nan": schema.Float64, "1 x": schema.String,
		"007 8": schema.String, "9223372036854775807": schema.Int64, "9223372036854775808 1": schema.Uint64,
		"9223372036854775808 -1": schema.String, "9007199254740993 0.5": schema.String, "true False": schema.Bool,
		"T F": schema.String, "true 1": schema.String, "123456789012345678901": schema.String, "1,5": schema.String, "0x10": schema.String,
		"001234.50": schema.String, "0.50 +01.5 -00.5": schema.Float64, "-0 5": schema.Float64, "1989000000000000000000000000000.0": schema.Float64,
	} {
		var found Kinds
		for text := range strings.FieldsSeq(texts) {
			found |= Classify([]byte(text), '.')
		}
		field := found.Infer(schema.Field{})
		if field.Type != want {
			t.Errorf("%q is %s, want %s", texts, field.Type, want)
		}
		column := schema.NewColumn(&field)
		for text := range strings.FieldsSeq(texts) {
			if err := Append(&column, field.Type, []byte(text)); err != nil {
				t.Errorf("%q: %v", texts, err)
			}
		}
	}
}

func TestLongIDsKeepTheirDigits(t *testing.T) {
	r := rand.New(rand.NewPCG(13, 1))
	for range 1000 {
		id := strconv.FormatUint(r.Uint64()>>r.IntN(14), 10)
		text := id + []string{".0", ".00", "."}[r.IntN(3)]
		value, _ := ParseFloat([]byte(text))
		kept := strconv.FormatFloat(value, 'f', 0, 64) == id || strconv.FormatFloat(value, 'f', -1, 64) == id
		if found := Classify([]byte(text), '.'); found.Fit(schema.Float64) != kept || (found.Infer(schema.Field{}).Type == schema.Float64) != kept {
			t.Fatalf("%s is found to be %b, and as a float is %f", text, found, value)
		}
	}
}

func TestSexagesimal(t *testing.T) {
	for text, want := range map[string]struct {
		Value float64
		Mark  byte
	}{
		"12:30:36": {12.51, 0}, "-00 30": {-0.5, 0}, "- 0  30 36.0": {-0.51, 0}, "+49 21.6": {49.36, 0}, "−1°30′36″": {-1.51, 'd'},
		"12h30m36.0s": {12.51, 'h'}, "1d 30' 36,0\"": {1.51, 'd'}, "12.5h": {12.5, 'h'}, "10:59:60": {11, 0},
	} {
		if got, ok := ParseSexagesimal([]byte(text)); !ok || math.Abs(got.Value-want.Value) > 1e-12 || got.Mark != want.Mark {
			t.Errorf("%q is %v, %v; want %v", text, got, ok, want)
		}
	}
	for _, text := range []string{"", "12.5", "12:61", "12.5 30", "1:2:3:4", "12:-3", "12x30", "2020-01-02", "1 2 3 +4 5 6"} {
		if got, ok := ParseSexagesimal([]byte(text)); ok {
			t.Errorf("%q was read as %v", text, got)
		}
	}
}

func FuzzSexagesimal(f *testing.F) {
	f.Add("-12h30m45.6s")
	f.Fuzz(func(t *testing.T, text string) {
		if angle, ok := ParseSexagesimal([]byte(text)); ok && math.IsNaN(angle.Value) {
			t.Errorf("%q is NaN", text)
		}
	})
}

func FuzzCutPosition(f *testing.F) {
	for _, seed := range []string{"12 30 45.6 −01 30 45", "(187.69, -1.5e-1)", "J123045.6-013045", "1:2:3,4:5:6", "1 2 3 4"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		ra, dec, ok := CutPosition(text)
		if ok && (len(ra)+len(dec) > len(text) || !bytes.Contains(text, ra) || !bytes.Contains(text, dec)) {
			t.Errorf("%q is cut into %q and %q", text, ra, dec)
		}
		IsPacked(ra)
	})
}
