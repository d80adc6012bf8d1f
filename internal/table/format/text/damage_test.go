package text

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/skybeam-project/skybeam/internal/table/tabletest"
)

// numbered returns a table of n rows, and those as tabletest shows them.
func numbered(n int, delimiter string) (text string, rows []string) {
	for i := range n {
		rows = append(rows, fmt.Sprint("s", i, "|", i%360, "|1.5"))
	}
	return strings.ReplaceAll("id|ra|dec\n"+strings.Join(rows, "\n")+"\n", "|", delimiter), rows
}

func TestZerosStopTheJobAtTheirLine(t *testing.T) {
	r := rand.New(rand.NewPCG(13, 4))
	for range 12 {
		text, _ := numbered(30_000, []string{",", "\t", " "}[r.IntN(3)])
		file := []byte(text)
		at := 100 + r.IntN(len(file)-100)>>r.IntN(4)
		clear(file[at:min(at+1+r.IntN(4096), len(file))])
		tabletest.Refuses(t, Open, file, fmt.Sprintf("line %d: it has zero bytes", 1+bytes.Count(file[:at], []byte("\n"))))
	}
}

func TestTotalsAreNoRows(t *testing.T) {
	r := rand.New(rand.NewPCG(13, 5))
	const fields = "id:text ra:text dec:text"
	for _, n := range []int{1, 2 + r.IntN(100), 8191, 8192, 9000 + r.IntN(9000)} {
		delimiter := []string{",", ";", "\t", " "}[r.IntN(4)]
		text, rows := numbered(n, delimiter)
		footer := func(label string) []byte {
			return []byte(text + strings.Join([]string{label, "12", "3"}, delimiter) + []string{"", "\n", "\n\n"}[r.IntN(3)])
		}
		tabletest.Expect(t, Open, footer([]string{"Total", "TOTAL:", `"Grand total"`, "Sum"}[r.IntN(4)]), fields, rows...)
		tabletest.Refuses(t, Open, footer("Average"), fmt.Sprintf("line %d: the row \"average\"", n+2))
	}
	tabletest.Expect(t, Open, []byte("id,ra,dec\ncore,1,2\ntotal,1,2\ncore,3,4\ntotal,3,4\n"), fields, "core|1|2", "total|1|2", "core|3|4", "total|3|4")
	tabletest.Expect(t, Open, []byte("id,ra,dec\ncore,1,2\ncore,3,4\ntotal,1,2\ntotal,3,4\n"), fields, "core|1|2", "core|3|4", "total|1|2", "total|3|4")
	tabletest.Expect(t, Open, []byte("id,ra,dec\nmean,1,2\n"), fields, "mean|1|2")
}

func TestAStatusInAComment(t *testing.T) {
	text, _ := numbered(3, "\t")
	tabletest.Refuses(t, Open, []byte(text+"\n#INFO\tQUERY_STATUS=OVERFLOW truncated result\n"), "OVERFLOW: truncated result")
	tabletest.Refuses(t, Open, []byte("#   QUERY_STATUS: ERROR\n"+text), "the query that made it failed")
}
