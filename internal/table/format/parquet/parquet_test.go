package parquet

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/skybeam-project/skybeam/internal/table/tabletest"
	"github.com/skybeam-project/skybeam/schema"
)

func everyField() []schema.Field {
	return append(tabletest.PlainFields(),
		schema.Field{Name: "required", Type: schema.Float64, Unit: "deg"},
		schema.Field{Name: "bytes", Type: schema.Bytes, Nullable: true},
		schema.Field{Name: "uuid", Type: schema.Bytes, Size: 16, Logical: schema.Logical{Kind: schema.UUID}, Nullable: true},
		schema.Field{Name: "decimal", Type: schema.Bytes, Size: 5, Logical: schema.Logical{Kind: schema.Decimal, Precision: 11, Scale: 2}},
		schema.Field{Name: "when", Type: schema.Int64, Logical: schema.Logical{Kind: schema.Timestamp, Scale: 9}, Nullable: true},
		schema.ListOf("floats", schema.Float32), schema.ListOf("words", schema.String), schema.ListOf("flags", schema.Bool))
}

func TestRoundTrip(t *testing.T) {
	r, fields := rand.New(rand.NewPCG(1, 2)), everyField()
	for _, nulls := range []float64{0, 0.001, 0.5, 0.999, 1} {
		a, b := tabletest.Random(r, fields, 9001, nulls), tabletest.Random(r, fields, 7, nulls)
		want := append(tabletest.Lines(fields, a), tabletest.Lines(fields, b)...)
		opened := tabletest.Expect(t, Open, tabletest.Write(t, Writer{}, fields, a, b), tabletest.Describe(fields), want...)
		for name, keep := range map[string]func(int) bool{
			"every third": func(row int) bool { return row%3 == 1 },
			"the last":    func(row int) bool { return row >= 8999 },
			"none":        func(int) bool { return false },
		} {
			var chosen []string
			for row, line := range want {
				if keep(row) {
					chosen = append(chosen, line)
				}
			}
			if got, err := tabletest.Read(opened, 1<<30, keep); err != nil || !slices.Equal(got, chosen) {
				t.Errorf("nulls %v, %s: %d rows differ from those written: %v", nulls, name, len(got), err)
			}
		}
	}
}

func TestNoRows(t *testing.T) {
	tabletest.Expect(t, Open, tabletest.Write(t, Writer{}, everyField()), tabletest.Describe(everyField()))
}

func TestNestedShapes(t *testing.T) {
	type visit struct {
		Band *string   `parquet:"band,optional,dict"`
		Flux []float64 `parquet:"flux,list"`
	}
	type row struct {
		Visits []visit          `parquet:"visits,list"`
		Best   *visit           `parquet:"best,optional"`
		Bare   []int32          `parquet:"bare"`
		Counts map[string]int64 `parquet:"counts"`
	}
	var file bytes.Buffer
	if err := parquet.Write(&file, []row{
		{[]visit{{new("g"), []float64{1, 2}}, {nil, nil}}, &visit{nil, []float64{3}}, []int32{4, 5}, map[string]int64{"k": 6}}, {},
	}); err != nil {
		t.Fatal(err)
	}
	const described = "visits:list of nested best:nested bare:int32 counts:map"
	want := []string{`[{"band":"g","flux":[1.0,2.0]},{"band":null,"flux":[]}]|{"band":null,"flux":[3.0]}|[4,5]|[{"key":"k","value":6}]`, "[]|~|[]|[]"}
	opened := tabletest.Expect(t, Open, file.Bytes(), described, want...)

	fields := opened.Info().Fields
	rows := schema.NewBatch(fields)
	r, _ := opened.Read(opened.Parts(1 << 30)[0], []int{0, 1, 2, 3})
	_, err := r.Next()
	for i := 0; i < len(fields) && err == nil; i++ {
		err = r.Append(&rows[i], i, fields[i].Type, nil)
	}
	if err != nil {
		t.Fatal(err)
	}
	tabletest.Expect(t, Open, tabletest.Write(t, Writer{}, fields, rows), described, want...)
}

func TestDamagedFooters(t *testing.T) {
	wrap := func(footer string) []byte {
		return append(binary.LittleEndian.AppendUint32([]byte(Magic+footer), uint32(len(footer))), Magic...)
	}
	tabletest.RefusesCheaply(t, Open, []byte(Magic+"1234\xff\xff\xff\x7f"+Magic), "Parquet")
	tabletest.RefusesCheaply(t, Open, wrap("\x15\x02\x19\xfc\xff\xff\xff\x07"), "Parquet")         // a schema of 16 million elements
	tabletest.RefusesCheaply(t, Open, wrap("\x15\x02\x19\x1c\x48\xff\xff\xff\xff\x03"), "Parquet") // a name of 1 GiB
	tabletest.Refuses(t, Open, []byte(Magic+"12345678"), "cut short")
}

func TestDamage(t *testing.T) {
	fields := everyField()[10:]
	tabletest.Damage(t, Open, tabletest.Write(t, Writer{}, fields, tabletest.Random(rand.New(rand.NewPCG(1, 2)), fields, 3, 0.3)), 3000)
}

func FuzzParquet(f *testing.F) {
	fields := everyField()[10:]
	tabletest.Fuzz(f, Open, tabletest.Write(f, Writer{}, fields, tabletest.Random(rand.New(rand.NewPCG(1, 2)), fields, 3, 0.3)))
}
