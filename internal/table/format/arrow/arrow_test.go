package arrow

import (
	"os"
	"strings"
	"testing"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/table/tabletest"
	"github.com/skybeam-project/skybeam/internal/testkit"
	"github.com/skybeam-project/skybeam/schema"
)

func samples(t testing.TB) (files [][]byte) {
	for _, name := range []string{"lz4.arrow", "zstd.arrows", "plain.arrows"} {
		data, err := os.ReadFile("testdata/" + name)
		testkit.Must(t, err)
		files = append(files, data)
	}
	return files
}

// openWithin refuses a file as a job with a small budget would.
func openWithin(src *table.Source, wanted func([]schema.Field) bool) (table.Table, error) {
	t, err := Open(src, wanted)
	if err != nil {
		return nil, err
	}
	var columns []int
	for i := range t.Info().Fields {
		columns = append(columns, i)
	}
	if t.ReaderMemory(columns) > table.UsualReaderMemory {
		return nil, table.ErrLongRow
	}
	return t, nil
}

func TestFilesOfPyarrow(t *testing.T) {
	for _, data := range samples(t) {
		tabletest.Expect(t, openWithin, data, "ra:float64 id:int64 tiny:int8 ok:bool name:string band:string seen:timestamp(3) cost:decimal(5,2) visits:list of nested",
			`1.5|4611686018427387905|-3|true|β|g|1970-01-01T00:00:00|-1.25|[{"n":1,"f":["a",null]},null]`, "~|-1|~|false|~|~|1970-01-01T00:00:01|~|[]",
			"3.5|~|4|~|a name of some length|r|~|0.00|~")
		tabletest.Refuses(t, Open, data[:len(data)-20], "cut short")
		tabletest.Damage(t, openWithin, data, 700)
	}
}

func TestTwoStreamsAreNotTakenForOne(t *testing.T) {
	tabletest.Refuses(t, Open, []byte(strings.Repeat(string(samples(t)[2]), 2)), "another stream")
}

func FuzzArrow(f *testing.F) { tabletest.Fuzz(f, openWithin, samples(f)...) }
