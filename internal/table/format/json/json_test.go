package json

import (
	"fmt"
	"strings"
	"testing"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/table/tabletest"
	"github.com/skybeam-project/skybeam/schema"
)

const answer = `{"metadata":[{"name":"id","datatype":"long"},{"name":"ra","datatype":"double","unit":"deg","ucd":null},{"name":"v","datatype":"float"},` +
	`{"name":"s","datatype":"char"}],"data":[[4611686018427387905,1.5,[1,null],"7"],[null,null,null,null]]}`

var samples = map[string]struct {
	text, fields string
	rows         []string
}{
	"records": {byteOrderMark + `[{"id":18446744073709551615,"ra":NaN,"s":"NaN, \"\u00e9\"\n"}, {"s":"# x","b":true,"ra":1e2,"o":{"k": [1]}},{}]`,
		"id:text ra:text s:string b:text o:string", []string{"18446744073709551615|~|NaN, \"é\"\n|~|~", `~|1e2|# x|true|{"k":[1]}`, "~|~|~|~|~"}},
	"lines":      {"{\"ra\":1,\"near\":[{\"ra\":2}]}\r\n\n{\"ra\":3}", "ra:text near:string", []string{`1|[{"ra":2}]`, "3|~"}},
	"one record": {`{"ra":1,"dec":2}`, "ra:text dec:text", []string{"1|2"}},
	"answer":     {answer, "id:int64 ra:float64[deg] v:list of float32 s:string", []string{"4611686018427387905|1.5|[1.0,null]|7", "~|~|~|~"}},
	"no rows":    {`{"metadata":[{"name":"ra","datatype":"double"}],"data":[]}`, "ra:float64", nil},
	"names last": {`{"data":[[1,2]],"index":[0],"columns":["ra","dec"]}`, "ra:text dec:text", []string{"1|2"}},
	"wrapped":    {`{"ra":9,"links":[{"to":"x"}],"results":[{"ra":1}],"status":"done"}`, "ra:text", []string{"1"}},
	"infinite":   {`[{"ra":Infinity,"s":"Infinity"},{"ra":-Infinity}]`, "ra:text s:string", []string{"inf|Infinity", "-inf|~"}},
	"one page":   {`{"status":"COMPLETE","data":[{"ra":1}],"more":[{"to":1}],"paging":{"page":1,"pagesFiltered":1},"next":null}`, "ra:text", []string{"1"}},
	"bare lists": {`[[1,2],[3,4]]`, "col1:text col2:text", []string{"1|2", "3|4"}},
}

func TestSamples(t *testing.T) {
	for name, s := range samples {
		t.Run(name, func(t *testing.T) {
			if !Recognize([]byte(s.text)) {
				t.Error("it is not recognised")
			}
			tabletest.Expect(t, Open, []byte(s.text), s.fields, s.rows...)
			tabletest.Damage(t, Open, []byte(s.text), 2*len(s.text))
		})
	}
}

func TestManyRecords(t *testing.T) {
	var text strings.Builder
	var want []string
	for i := range 40_000 {
		fmt.Fprintf(&text, `{"ra":NaN,"s":"%sNaN","i":%d}`+"\n", strings.Repeat(`\\`, i%3), i)
		want = append(want, fmt.Sprint("~|", strings.Repeat(`\`, i%3), "NaN|", i))
	}
	opened := tabletest.Expect(t, Open, []byte(text.String()), "ra:text s:string i:text", want...)
	if rows := opened.Info().Rows; rows < 25_000 || rows > 60_000 {
		t.Errorf("it estimates %d rows", rows)
	}
	tabletest.Refuses(t, Open, []byte(text.String()+`{"late":1}`), `record 40001: it has a member "late"`)
}

func TestRefusals(t *testing.T) {
	for text, message := range map[string]string{
		`[{"ra":1},{"ra":2`: "cut short", `[{"ra":1}`: "cut short", answer[:len(answer)-1]: "cut short", `[{"ra":1},]`: "not valid JSON at byte",
		`[{"ra":1}][{"ra":2}]`: "another document", `[[1,2],[3]]`: "record 2: it has 1 values", `[{"ra":Nat}]`: "where JSON has null", `[{"ra":1},2]`: "where a row should be",
		`{"ra":{"0":1},"dec":{"0":2}}`: `orient="records"`, `[]`: "no rows",
		`[{"ra":"` + strings.Repeat("x", 20<<20):   "longer than 16 MiB",
		`[{"ra":` + strings.Repeat("[", 1<<20):     "not valid JSON",
		`[[` + strings.Repeat("1,", 1<<20) + `1]]`: "20000 columns",
	} {
		tabletest.RefusesCheaply(t, Open, []byte(text), message)
	}
}

func TestPartOfAnAnswerIsNotTheWhole(t *testing.T) {
	allowing := func(src *table.Source, wanted func([]schema.Field) bool) (table.Table, error) {
		src.AcceptOverflow, src.Choice = true, "data"
		return Open(src, wanted)
	}
	for member, message := range map[string]string{
		`"paging":{"page":1,"pagesFiltered":5}`: "page 1 of 5", `"next":"https://example.org/2"`: "next page", `"more":[{"ra":2}]`: "both have positions",
		`"status":"ERROR","msg":"no time"`: "ERROR: no time",
	} {
		for _, text := range []string{`{"data":[{"ra":1}],` + member + `}`, `{` + member + `,"data":[{"ra":1}]}`} {
			tabletest.Refuses(t, Open, []byte(text), message)
			if strings.Contains(member, "ERROR") {
				tabletest.Refuses(t, allowing, []byte(text), message)
			} else {
				tabletest.Expect(t, allowing, []byte(text), "ra:text", "1")
			}
		}
	}
}

func FuzzJSON(f *testing.F) {
	var seeds [][]byte
	for _, s := range samples {
		seeds = append(seeds, []byte(s.text))
	}
	tabletest.Fuzz(f, Open, seeds...)
}
