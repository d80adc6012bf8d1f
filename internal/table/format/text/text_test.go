package text

import (
	"bytes"
	"encoding/csv"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/skybeam-project/skybeam/internal/table/tabletest"
)

func TestMarksAgreeWithALoop(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		text, density := make([]byte, markBlock*r.IntN(5)), r.Float64()*1.2
		var want []uint32
		for i := range text {
			text[i] = byte(r.Uint32())
			if r.Float64() < density {
				text[i] = ",\n\""[r.IntN(3)]
			}
			if strings.IndexByte(",\n\"", text[i]) >= 0 {
				want = append(want, uint32(i))
			}
		}
		for _, find := range []func([]uint32, []byte, byte, byte) int{findMarks, findMarksPortable} {
			marks := make([]uint32, len(text)+8)
			if got := marks[:find(marks[:len(text)], text, ',', '\n')]; !slices.Equal(got, want) || slices.Max(marks[len(text):]) > 0 {
				t.Fatalf("marks of %q are %v, want %v", text, marks, want)
			}
		}
	}
}

func TestPartsOfEverySizeGiveTheSameRows(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	values := []string{"1", "x", "a\nb", "\n1,2,3\n4,5,6\n", `"`, "\"\n\"", ",", "\n", "\",\"\n", "\n\n,"}
	for trial := range 40 {
		var file bytes.Buffer
		w := csv.NewWriter(&file)
		_ = w.Write([]string{"ra", "dec", "note"})
		var want []string
		for range 12 {
			row := []string{values[r.IntN(2+trial%9)], "2", values[r.IntN(len(values))]}
			_ = w.Write(row)
			want = append(want, strings.Join(row, "|"))
		}
		w.Flush()
		opened, err := tabletest.Open(Open, file.Bytes()[:file.Len()-trial%2])
		if err != nil {
			t.Fatal(err)
		}
		for size := range int64(file.Len()) {
			if got, err := tabletest.Read(opened, size+1, nil); err != nil || !slices.Equal(got, want) {
				t.Fatalf("%q in parts of %d bytes: %v\n%q", file.Bytes(), size+1, err, got)
			}
		}
	}
}

func TestWrittenRowsReadBack(t *testing.T) {
	fields := tabletest.PlainFields()
	fields[0].Name = "ra"
	rows := tabletest.Random(rand.New(rand.NewPCG(5, 6)), fields, 20_000, 0.1)
	opened, err := tabletest.Open(Open, tabletest.Write(t, CSV{}, fields, rows))
	if err != nil {
		t.Fatal(err)
	}
	if got, err := tabletest.Read(opened, 700_000, nil); err != nil || !slices.Equal(got, tabletest.Lines(fields, rows)) {
		t.Errorf("%d rows differ from those written: %v", len(got), err)
	}
}
