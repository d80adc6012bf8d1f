package text

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/table/tabletest"
	"github.com/skybeam-project/skybeam/schema"
)

const (
	ecsvSample = `# %ECSV 1.0
# ---
# datatype:
# - {name: ra, unit: deg, datatype: float32}
# - {name: the name, datatype: string}
# - {name: n, datatype: uint8}
# - {name: grid, datatype: string, subtype: 'int16[2,2]'}
ra "the name" n grid
1.5 "a ""b""" "" "[[1,2],[null,4]]"
# a comment with four words
2 null 255 ""
`
	gaiaSample = "# %ECSV 1.0\n# ---\n# delimiter: ','\n# datatype:\n# -\n#   name: ra\n#   datatype: float64\n# -\n#   name: lib\n#   datatype: string\n" +
		"# -\n#   name: ok\n#   datatype: bool\nra,lib,ok\n1,null,\"False\"\nnull,\"MARCS\",null\n"
	ipacSample = `\fixlen = T
\ ra (deg)
\ ___ where it is
|   ra  |  name  |  n |
|   d   |  char  |  i |
|  deg  |        |    |
|  null |  none  | -9 |
   1.5   a b "c    -9
  null    βnone     3
     2     none
`
	sextractorSample = "#   1 RA      Position [deg]\n#   2 APER  Vector [mag]\n#   4 ERR\n 1.5  2 3  4 5\n-2.5  6 7  8 9\n"
	vizierSample     = "#\n#RESOURCE=x\n#Table\tnone:\n#Name: A/0\n#Column\tra\t(F3.1)\tNo rows\n\n" +
		"#Table\trefs:\n#Name: A/1\n#Column\tref\t(I2)\tReference\t[ucd=meta.ref]\n#Column\tby\t(A4)\tAuthor\nref\tby\n \t \n--\t----\n 1\tMe  \n\n" +
		"#Table\tmain:\n#Name: A/2\n#Column\tra\t(F3.1)\tPlace\t[ucd=pos.eq.ra]\n#Column\tid\t(A3)\tName\nra\tid\ndeg\t \n---\t---\n1.0\t007\n   \t\"  \n\n" +
		"#Table\tmore:\n#Name: A/3\n#Column\tx\t(I1)\tOther\nx\ty\n \t \n---\t---\n5\t6\n"
)

var samples = map[string]struct {
	text, fields string
	rows         []string
}{
	"spreadsheet":  {"\ufeffMy stars;;\r\n;;\r\nRA ; Dec;id\r\n1,5; 2 ;007\r\n;;\r\n3;4;\"a;\r\nb\"\r\n", "RA:text Dec:text id:text", []string{"1,5|2|007", "3|4|a;\r\nb"}},
	"SkyServer":    {"#Table1\nra,dec\n1,2\n", "ra:text dec:text", []string{"1|2"}},
	"title":        {"Stars by RA and Dec\nra,dec,ra\n1,2,3", "ra:text dec:text ra_2:text", []string{"1|2|3"}},
	"units":        {"ra,dec,v\n(deg),(deg),km/s\n1,2,3\n", "ra:text[deg] dec:text[deg] v:text[km/s]", []string{"1|2|3"}},
	"old Mac":      {"ra\tdec\r1\t2\r", "ra:text dec:text", []string{"1|2"}},
	"open ends":    {"ra,dec,\n1,2,\n3,4\n", "ra:text dec:text", []string{"1|2", "3|4"}},
	"no rows":      {"ra,dec\n", "ra:text dec:text", nil},
	"blanks":       {"  ra   dec name\n--- --- ---\n 1\t 2  \"a b\"\n# 5 6\n\n3 4 c \n", "ra:text dec:text name:text", []string{"1|2|a b", "3|4|c"}},
	"in a comment": {"# made today\n# ra dec\n# -- ---\n1 2\n3 4\n", "ra:text dec:text", []string{"1|2", "3|4"}},
	"headerless":   {"H| 1|a b|2.5\nH| 2| |3.5\n", "col1:text col2:text col3:text col4:text", []string{"H|1|a b|2.5", "H|2|~|3.5"}},
	"gaps first":   {"foo,,\nbar,NaN,\nb,11,21\nc,12,22\n", "col1:text col2:text col3:text", []string{"foo|~|~", "bar|NaN|~", "b|11|21", "c|12|22"}},
	"no rule":      {"name,ra,dec\nfoo,,\n---,--,--\nb,11,21\n", "name:text ra:text dec:text", []string{"foo|~|~", "---|--|--", "b|11|21"}},
	"hashes":       {"id,ra,dec\n1,100,2\n#2,101,2\n# 3,102,2\n", "id:text ra:text dec:text", []string{"1|100|2", "#2|101|2"}},
	"ECSV":         {ecsvSample, "ra:float32[deg] the name:string n:uint8 grid:list of int16", []string{`1.5|a "b"|~|[1,2,null,4]`, "2.0|null|255|~"}},
	"Gaia":         {gaiaSample, "ra:float64 lib:string ok:bool", []string{"1.0|~|false", "~|MARCS|~"}},
	"IPAC":         {ipacSample, "ra:float64[deg] name:string n:int64", []string{`1.5|a b "c|~`, "~|βnone|3", "2.0|~|~"}},
	"SExtractor":   {sextractorSample, "RA:text[deg] APER:text[mag] APER_1:text[mag] ERR:text ERR_1:text", []string{"1.5|2|3|4|5", "-2.5|6|7|8|9"}},
	"VizieR":       {vizierSample, "ra:float64[deg] id:string", []string{"1.0|007", `~|"`}},
	"VizieR, bare": {"ra;x\ndeg;\n---;-\n1;2\n", "ra:text[deg] x:text", []string{"1|2"}},
}

func TestSamples(t *testing.T) {
	for name, s := range samples {
		t.Run(name, func(t *testing.T) {
			var gzipped bytes.Buffer
			w := gzip.NewWriter(&gzipped)
			_, _ = w.Write([]byte(s.text))
			_ = w.Close()
			packer, _ := zstd.NewWriter(nil)
			wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes([]byte(s.text))
			for _, data := range [][]byte{[]byte(s.text), gzipped.Bytes(), packer.EncodeAll([]byte(s.text), nil), wide} {
				tabletest.Expect(t, Open, data, s.fields, s.rows...)
			}
			tabletest.Refuses(t, Open, gzipped.Bytes()[:gzipped.Len()-5], "cut short")
		})
	}
}

func TestDecimalMark(t *testing.T) {
	for values, want := range map[string]byte{"1.200 0,03": ',', "1,200 1,300 0.03": '.', "1,200": '.', "00:42:44.3 +41:16:09 2,500": '.', "00:42:44,3 2,500": ',', "7": '.'} {
		if got := decimalMarkOf([][]string{strings.Fields(values)}); got != want {
			t.Errorf("the mark of %s is %c, want %c", values, got, want)
		}
	}
}

func TestChoosingAVizierTable(t *testing.T) {
	choosing := func(choice string) table.Opener {
		return func(src *table.Source, wanted func([]schema.Field) bool) (table.Table, error) {
			src.Choice = choice
			return Open(src, wanted)
		}
	}
	tabletest.Expect(t, choosing("1"), []byte(vizierSample), "ref:int64 by:string", "1|Me")
	tabletest.Refuses(t, choosing("7"), []byte(vizierSample), "#1 A/1, #2 A/2")
}

func TestECSVRoundTrip(t *testing.T) {
	tabletest.RoundTrip(t, ECSV{}, Open, 0.1, "bool:bool[mag] int8:int8 int16:int16 int32:int32 int64:int64 uint8:uint8 uint16:uint16 uint32:uint32 "+
		"uint64:uint64 float32:float32 float64:float64 string:string varying:list of int16 fixed:list of float64", strings.NewReplacer("[null,null,null]", "~"))
}

func TestFaultsAreLocated(t *testing.T) {
	rows := strings.Repeat("1,2\n", 100_000)
	for text, message := range map[string]string{
		"ra,dec\n" + rows + "1,2,3\n":          "line 100002: the row has 3 cells",
		"ra,dec\n" + rows + "1":                "cut short",
		"ra,dec\n1,2\n3,\"4\n":                 "line 3: a quote is opened",
		"a,1,2,x\nb,11,21\nc,12,22\nd,12,22\n": `line 1: "a,1,2,x" looks like a row`,
		"M31 10.68 41.27\nNGC 1 1.8 27.7\nNGC 2 1.82 27.67\nNGC 3 1.82 8.3\n": "line 1: ",
		"ra,dec\n1,\xe9\n": "save the file as UTF-8",
		strings.Replace(ipacSample, "1.5   ", "1.5555", 1):   "line 8: a value lies under",
		strings.Replace(ecsvSample, "255", "256", 1):         "not a value of its type, uint8",
		strings.Replace(ecsvSample, " n grid", " grid n", 1): "differs",
	} {
		tabletest.Refuses(t, Open, []byte(text), message)
	}
}

func TestOversizedHeaders(t *testing.T) {
	const ecsv = "# %ECSV 1.0\n# ---\n"
	var keys strings.Builder
	for i := range 90_000 {
		fmt.Fprintf(&keys, "# k%d: 1\n", i)
	}
	for _, c := range [][2]string{
		{strings.Repeat("x", 20<<20), "longer than 16 MiB"},
		{strings.Repeat("a,", 4<<20) + "\n", "20000 columns"},
		{strings.Repeat("a ", 4<<20) + "\n", "20000 columns"},
		{strings.Repeat("#\n", 10<<20), "lines of comments"},
		{strings.Repeat("|a", 30_000) + "|\n 1\n", "20000 columns"},
		{ecsv + strings.Repeat("# - "+strings.Repeat("x", 99)+"\n", 50_000) + "a\n", "ECSV header is longer"},
		{ecsv + "# datatype: " + strings.Repeat("[", 100_000) + "\na\n", "ECSV header"},
		{ecsv + keys.String() + "a\n", "ECSV header"},
		{"ra,dec\n\x00", "not text"},
	} {
		tabletest.RefusesCheaply(t, Open, []byte(c[0]), c[1])
	}
}

func TestDamage(t *testing.T) {
	for name, s := range samples {
		t.Run(name, func(t *testing.T) { tabletest.Damage(t, Open, []byte(s.text), 3*len(s.text)) })
	}
}

func FuzzDelimited(f *testing.F) {
	var seeds [][]byte
	for _, s := range samples {
		seeds = append(seeds, []byte(s.text))
	}
	tabletest.Fuzz(f, Open, seeds...)
}

func FuzzECSV(f *testing.F)       { tabletest.Fuzz(f, Open, []byte(ecsvSample), []byte(gaiaSample)) }
func FuzzIPAC(f *testing.F)       { tabletest.Fuzz(f, Open, []byte(ipacSample)) }
func FuzzSExtractor(f *testing.F) { tabletest.Fuzz(f, Open, []byte(sextractorSample)) }
func FuzzVizier(f *testing.F)     { tabletest.Fuzz(f, Open, []byte(vizierSample)) }
