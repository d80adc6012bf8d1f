// Package tabletest reads and writes whole tables in memory, for the tests of the formats.
package tabletest

import (
	"bytes"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/table/textvalue"
	"github.com/skybeam-project/skybeam/schema"
)

// Null stands for a null value in the text of a row.
const Null = "~"

// Open opens a file's bytes, wanting the table that has a column ra.
func Open(open table.Opener, data []byte) (table.Table, error) {
	src, err := table.NewSource(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, err
	}
	t, err := open(src, func(fields []schema.Field) bool {
		return slices.ContainsFunc(fields, func(f schema.Field) bool { return strings.EqualFold(f.Name, "ra") })
	})
	if err != nil {
		return nil, err
	}
	return table.ApplyMasks(t), nil
}

// Read returns the rows of a table, read in parts of some bytes, as Lines does.
// If keep is not nil, only the rows whose numbers it accepts are decoded.
func Read(t table.Table, partSize int64, keep func(row int) bool) (lines []string, err error) {
	fields, seen := t.Info().Fields, 0
	columns := make([]int, len(fields))
	for i := range columns {
		columns[i] = i
	}
	for _, part := range t.Parts(partSize) {
		r, err := t.Read(part, columns)
		if err != nil {
			return nil, err
		}
		batch := schema.NewBatch(fields)
		for err == nil {
			var n int
			n, err = r.Next()
			var rows []int32
			if keep != nil {
				rows = slices.DeleteFunc(slices.Clone(table.AllRows(nil, n)), func(row int32) bool { return !keep(seen + int(row)) })
			}
			for i := 0; i < len(columns) && err == nil; i++ {
				err = r.Append(&batch[i], i, fields[i].Type, rows)
			}
			seen += n
		}
		_ = r.Close()
		if !errors.Is(err, io.EOF) {
			return nil, err
		}
		lines = append(lines, Lines(fields, batch)...)
	}
	return lines, nil
}

// Lines returns each row as text, with bars between its values.
func Lines(fields []schema.Field, rows schema.Batch) []string {
	if len(rows) == 0 {
		return nil
	}
	lines := make([]string, rows.Len())
	for i := range fields {
		format := textvalue.FormatterFor(&fields[i])
		for row := range lines {
			text := Null
			if !rows[i].IsNull(row) {
				text = string(format(nil, rows[i].Value(row)))
				if text == "" && fields[i].IsNested() {
					text = Null
				}
			}
			lines[row] += "|"[:min(i, 1)] + text
		}
	}
	return lines
}

// Describe returns the names, types and units of fields, as "ra:float64[deg] id:int64".
func Describe(fields []schema.Field) string {
	var words []string
	for _, f := range fields {
		words = append(words, strings.TrimSuffix(f.Name+":"+f.TypeName()+"["+f.Unit+"]", "[]"))
	}
	return strings.Join(words, " ")
}

// Expect checks a file's fields, as Describe gives them, and its rows, whole and in parts of some bytes.
func Expect(t *testing.T, open table.Opener, data []byte, fields string, rows ...string) table.Table {
	t.Helper()
	opened, err := Open(open, data)
	if err != nil {
		t.Fatal(err)
	}
	if got := Describe(opened.Info().Fields); got != fields {
		t.Errorf("fields are\n%s, want\n%s", got, fields)
	}
	for _, size := range []int64{math.MaxInt32, int64(len(data)/3 + 1), int64(len(data)/40 + 1)} {
		got, err := Read(opened, size, nil)
		if err != nil || !slices.Equal(got, rows) {
			t.Fatalf("in parts of %d bytes: %v; rows are\n%.300q, want\n%.300q", size, err, got[:min(len(got), 9)], rows[:min(len(rows), 9)])
		}
	}
	return opened
}

// ReadAll opens and reads a file, for tests that expect an error, or only that there is no panic.
func ReadAll(open table.Opener, data []byte) error {
	t, err := Open(open, data)
	if err == nil {
		_, err = Read(t, int64(len(data)/2+1), nil)
	}
	return err
}

// Refuses checks that reading a file fails with a message.
func Refuses(t *testing.T, open table.Opener, data []byte, message string) {
	t.Helper()
	if err := ReadAll(open, data); err == nil || !strings.Contains(err.Error(), message) {
		t.Errorf("%.60q: the error is %v, want %q", data, err, message)
	}
}

// Write returns the file that has one piece for each batch.
func Write(t testing.TB, w table.Writer, fields []schema.Field, batches ...schema.Batch) []byte {
	t.Helper()
	var pieces []table.Piece
	encoder := w.NewEncoder(fields, 1<<20)
	for _, batch := range batches {
		var piece bytes.Buffer
		encoder.Begin(&piece)
		const step = 1000
		for at := 0; at < batch.Len(); at += step {
			some := schema.NewBatch(fields)
			some.AppendRange(batch, at, min(at+step, batch.Len()))
			if err := encoder.Write(some); err != nil {
				t.Fatal(err)
			}
		}
		if err := encoder.End(); err != nil {
			t.Fatal(err)
		}
		pieces = append(pieces, table.Piece{Rows: int64(batch.Len()), Size: int64(piece.Len()), CopyTo: func(w io.Writer, offset, size int64) error {
			_, err := w.Write(piece.Bytes()[offset:][:size])
			return err
		}})
	}
	var file bytes.Buffer
	if err := w.Join(&file, fields, pieces); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

// Fuzz checks that no file, grown from the seeds, causes a panic or a hang.
func Fuzz(f *testing.F, open table.Opener, seeds ...[]byte) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(_ *testing.T, data []byte) { _ = ReadAll(open, data) })
}

// Damage checks that some seeded changes to a file cause no panic.
func Damage(t *testing.T, open table.Opener, file []byte, trials int) {
	r := rand.New(rand.NewPCG(9, uint64(len(file))))
	data := file
	defer func() {
		if cause := recover(); cause != nil {
			t.Fatalf("%q: %v\n%s", data, cause, debug.Stack())
		}
	}()
	for range trials {
		data = slices.Clone(file)
		for range 1 + r.IntN(3) {
			switch at, from := r.IntN(len(data)), r.IntN(len(data)); r.IntN(8) {
			case 0:
				data = data[:at+1]
			case 1:
				data = slices.Delete(data, at, min(at+r.IntN(30), len(data)-1))
			case 2:
				data = slices.Insert(data, at, slices.Clone(data[from:min(from+r.IntN(30), len(data))])...)
			default:
				data[at] = data[from]
			}
		}
		_ = ReadAll(open, data)
	}
}

// RefusesCheaply is Refuses for a damaged or oversized header. It also bounds the memory that is allocated in all.
func RefusesCheaply(t *testing.T, open table.Opener, data []byte, message string) {
	t.Helper()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	Refuses(t, open, data, message)
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; used > 128<<20 {
		t.Errorf("%.60q: %d MiB were allocated", data, used>>20)
	}
}

// RoundTrip writes random rows of each plain type and of lists in two pieces, and checks
// that they read back as the given fields, apart from the differences that edit takes away.
func RoundTrip(t *testing.T, w table.Writer, open table.Opener, nulls float64, fields string, edit *strings.Replacer) {
	t.Helper()
	all := append(PlainFields(), schema.ListOf("varying", schema.Int16), schema.ListOf("fixed", schema.Float64))
	all[len(all)-1].Shape = []int{3}
	all[0].Unit, all[0].UCD, all[0].Description = "mag", "meta.code", strings.Repeat("it's <long> & ", 12)+"ends"
	r := rand.New(rand.NewPCG(7, 8))
	a, b := Random(r, all, 9000, nulls), Random(r, all, 5, nulls)
	opened, err := Open(open, Write(t, w, all, a, b))
	if err != nil {
		t.Fatal(err)
	}
	got := opened.Info().Fields
	if Describe(got) != fields || got[0].UCD != all[0].UCD || got[0].Description != all[0].Description {
		t.Errorf("fields are\n%s, want\n%s; the first is %+v", Describe(got), fields, got[0])
	}
	rows, err := Read(opened, 300_000, nil)
	want := append(Lines(all, a), Lines(all, b)...)
	if err != nil || len(rows) != len(want) {
		t.Fatalf("read %d rows of %d: %v", len(rows), len(want), err)
	}
	for i := range want {
		if edit.Replace(rows[i]) != edit.Replace(want[i]) {
			t.Fatalf("row %d is\n%q, want\n%q", i, rows[i], want[i])
		}
	}
}
