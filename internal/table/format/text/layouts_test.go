package text

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/table/tabletest"
	"github.com/skybeam-project/skybeam/internal/testkit"
	"github.com/skybeam-project/skybeam/schema"
)

const (
	described = `Byte-by-byte Description of file: a*.dat, b.dat
--------------------------------------------------------
   Bytes Format Units  Label  Explanations
--------------------------------------------------------
   1-  5  A5    ---    Name   *?=- Name, which goes on for
                              2 lines
   7- 11  F5.1  deg    ra     [0/360[ Place
      12  A1    ---    DE-    Sign
  13- 14  I2    deg    dec    [0/90]?=99 Place
--------------------------------------------------------
`
	describedRows   = "NGC 1  10.5- 5\n---   100.0 99\n\nβ      1.0\n"
	describedFields = "Name:string ra:float64[deg] DE-:string dec:int64[deg]"
	mrtSample       = "Title: Stars 1 2\n=========\n" + described + "Note (1): it has 3 4\n    more.\n----------\n" + describedRows
	tdatSample      = "<HEADER>\n# a comment\nfield[dec] = float4 (key) // Dec // old\nfield[ra] = float8:.4f_degree [pos.eq.ra] // RA\nfield[n] = int2\n" +
		"field[id] = char(8)\nline[1] = id ra dec n\n<DATA>\na \"b|1.5|2|3|\n// none\n|4||6|\n<END>\n"
	simbadSample = "C.D.S.  -  SIMBAD4 rel 1.8\n\ncoord 18 36 56.30 38 47 01.45\n-----\n\nNumber of objects : 2\n\n # |identifier|  coord1 (ICRS,J2000/2000) |Mag V|#bib\n" +
		"--|---|---|---|---\n1 |* a \"b|03 10 20.0 -00 12 30|    ~|  7\n2 |c|No Coord.|8.1|0\n==========\n\n"
)

var describedLines = []string{"NGC 1|10.5|-|5", "~|100.0|~|~", "β|1.0|~|~"}

// openPositions wants a table with an RA and a Dec, and has a ReadMe beside it.
func openPositions(name, readMe string) table.Opener {
	return func(src *table.Source, _ func([]schema.Field) bool) (table.Table, error) {
		src.Name, src.Beside = name, func(string) []byte { return []byte(readMe) }
		return Open(src, func(fields []schema.Field) bool {
			names := "|" + strings.ToLower(strings.Join(schema.Names(fields), "|"))
			return strings.Contains(names, "|ra") && strings.Contains(names, "|dec")
		})
	}
}

var (
	openAlone     = openPositions("", "")
	layoutSamples = map[string]struct {
		text, fields string
		rows         []string
	}{
		"machine-readable": {mrtSample, describedFields, describedLines},
		"TDAT":             {tdatSample, "id:string ra:float64[degree] dec:float32 n:int16", []string{`a "b|1.5|2.0|3`, "~|4.0|~|6"}},
		"SIMBAD": {simbadSample, "#:text identifier:text coord1 (ICRS,J2000/2000):text Mag V:text #bib:text",
			[]string{`1|* a "b|03 10 20.0 -00 12 30|~|7`, "2|c|No Coord.|8.1|0"}},
		"ruled": {"  name   ra  dec other name\n        deg  deg\n------ ---- ---- ----------\nNGC 12  1.5 -2.5\n  β 1  10.5      a b\n     c 11.5  3.5 d\n",
			"name:text ra:text[deg] dec:text[deg] other name:text", []string{"NGC 12|1.5|-2.5|~", "β 1|10.5|~|a b", "c|11.5|3.5|d"}},
		"aligned": {"# id  ra    dec   type     v\n  1   10    20    S0 a     5\n  2   11    21             6\n  3   12    22    E        7\n",
			"id:text ra:text dec:text type:text v:text", []string{"1|10|20|S0 a|5", "2|11|21|~|6", "3|12|22|E|7"}},
		"typed": {"My targets\nName RA (J2000) Dec V notes\nM 3 13 42 11 28 22 38 6.2\nNGC 12 03 10 20.0 - 00 12 30 9 very faint\n# M 4\nx 1:02:03 +4:05:06 7 # old\n",
			"Name:text RA (J2000):text Dec:text V:text notes:text",
			[]string{"M 3|13 42 11|28 22 38|6.2|~", "NGC 12|03 10 20.0|- 00 12 30|9|very faint", "x|1:02:03|+4:05:06|7|~"}},
		"to the minute": {"M 3 13 42.2 +28 23 6.2\nM 13 16 41.7 +36 28 5.8\n", "name:text ra:text dec:text col4:text", []string{"M 3|13 42.2|+28 23|6.2", "M 13|16 41.7|+36 28|5.8"}},
		"starlist": {"\"a 1\" 03 10 20 -00 12 30 1950.0 vmag=3 pmra=1\nb 04 10 20 +10 12 30\n", "name:text ra:text dec:text equinox:text note:text",
			[]string{"a 1|03 10 20|-00 12 30|1950.0|vmag=3 pmra=1", "b|04 10 20|+10 12 30|~|~"}},
		"nameless":  {"03 10 20 -00 12 30 2.1 # a, b\n04 10 20 10 12 30 2.2\n", "ra:text dec:text col3:text", []string{"03 10 20|-00 12 30|2.1", "04 10 20|10 12 30|2.2"}},
		"pasted":    {"# RA Dec of my targets\na\u00a003\u00a010 20\u00a0-00 12 30\n", "name:text ra:text dec:text", []string{"a|03\u00a010 20|-00 12 30"}},
		"decimals":  {"name ra dec\nM31 10.68 41.27\nNGC 1 1.8 27.7\n", "name:text ra:text dec:text", []string{"M31|10.68|41.27", "NGC 1|1.8|27.7"}},
		"no remark": {"# i j ra dec comment\n# -- -- [deg] [deg]\na b 1.5 2.5\nc d 3.5 4.5\n", "i:text j:text ra:text dec:text comment:text", []string{"a|b|1.5|2.5|~", "c|d|3.5|4.5|~"}},
		"offset stars": {"#name ra dec epoch ra_offset dec_offset\n\na 03 10 20 -00 12 30 2000.0\na_S1 03 10 21 -00 12 31 2000.0 raoffset=1 decoffset=2 pa=3\nb 04 10 20 +10 12 30 2000.0",
			"name:text ra:text dec:text epoch:text ra_offset:text dec_offset:text",
			[]string{"a|03 10 20|-00 12 30|2000.0|~|~", "a_S1|03 10 21|-00 12 31|2000.0|raoffset=1|decoffset=2 pa=3", "b|04 10 20|+10 12 30|2000.0|~|~"}},
		"no offset stars": {"name ra dec ra_offset dec_offset\na 03:10:20 -00:12:30\n", "name:text ra:text dec:text ra_offset:text dec_offset:text", []string{"a|03:10:20|-00:12:30|~|~"}},
		"a name over two columns": {"#id   ra      dec       mag  kind  map\na   03:10:20 -00:12:30 19  early   yes\nb   04:10:20 +10:12:30 20          no\nc   05:10:20 +10:12:30 xx  late    no\n",
			"id:text ra:text dec:text mag:text kind:text map:text", []string{"a|03:10:20|-00:12:30|19|early|yes", "b|04:10:20|+10:12:30|20|~|no", "c|05:10:20|+10:12:30|xx|late|no"}},
		"labelled": {"#format: name ra_d dec_d\na 1 2\n", "name:text ra_d:text dec_d:text", []string{"a|1|2"}},
	}
)

func TestLayouts(t *testing.T) {
	for name, s := range layoutSamples {
		t.Run(name, func(t *testing.T) {
			for _, text := range []string{s.text, byteOrderMark + strings.ReplaceAll(s.text, "\n", "\r\n"), strings.ReplaceAll(s.text, "\n", "  \r")} {
				tabletest.Expect(t, openAlone, []byte(text), s.fields, s.rows...)
			}
			tabletest.Damage(t, openAlone, []byte(s.text), len(s.text))
		})
	}
}

func TestATableThatAReadMeDescribes(t *testing.T) {
	readMe := strings.NewReplacer("a*.dat, b.dat", "c.dat", "Name  ", "Other ").Replace(described) + described
	for _, name := range []string{"b.dat", "all.dat.gz", "b.dat.07.gz"} {
		f := tabletest.Expect(t, openPositions(name, readMe), []byte(describedRows), describedFields, describedLines...).Info().Fields
		if f[0].Description != "Name, which goes on for 2 lines" {
			t.Errorf("the description is %q", f[0].Description)
		}
	}
	tabletest.Expect(t, openPositions("b.dat", readMe), []byte("ra,dec\n1,2\n"), "ra:text dec:text", "1|2")
	tabletest.Refuses(t, openPositions("ReadMe", ""), []byte(described), "name the file of a table")
}

func TestLayoutsRefuseWhatTheyCannotBeSureOf(t *testing.T) {
	const good = "a 03 10 20 -00 12 30\nb 04 10 20 +10 12 30\n"
	for text, message := range map[string]string{
		good + "c 04 10 61 +10 12 30\n":                          "line 3: it has no position",
		good + "c 04 10 20 +10 12 61\n":                          "line 3: it has no position",
		good + "star 3 13 42 11 28 22 38\n":                      "more than one word",
		good + "c 04 10 20 +10 12 30 APP\n":                      "apparent",
		"id ra dec v\na 1.5 2.5 3\nb 1.5 2.5 3 4\nc 1.5 2.5 3\n": "line 3: the row has 5 cells",
		"ra dec\n1  2\n3":                                        "cut short",
		described + "NGC 11110.5- 5\n":                           "line 11: a number runs over bytes 7-11",
		described + "NGC 1  10":                                  "cut short",
		strings.Replace(described, "  13- 14", "  15- 14", 1):    "at column dec",
		strings.Replace(tdatSample, "line[1]", "line[2]", 1):     "several lines",
		tdatSample[:100]:                                         "cut short",
		"C.D.S.  -  SIMBAD4 rel 1.8\nObject M 1\n":               "no list of objects",
	} {
		tabletest.Refuses(t, openAlone, []byte(text), message)
	}
	overlapping := strings.Replace(described, "   1-  5", strings.Repeat("1-900000 A9 --- x\n", 10_000)+"   1-  5", 1)
	tabletest.RefusesCheaply(t, openAlone, []byte(overlapping), "not possible")
}

func TestATDATDumpMustBeWhole(t *testing.T) {
	for _, rows := range []int{2, 20_000} {
		header, _, _ := strings.Cut(strings.Replace(tdatSample, "# a comment", fmt.Sprint("#  TOTAL ROWS: ", rows+1, "\nequinox = 1950"), 1), "<DATA>")
		cut := header + "<DATA>\n" + strings.Repeat("a|1|2|3|\n", rows)
		packer, _ := zstd.NewWriter(nil)
		for _, pack := range []func([]byte) []byte{slices.Clone[[]byte], func(text []byte) []byte { return packer.EncodeAll(text, nil) }} {
			tabletest.Refuses(t, openAlone, pack([]byte(cut)), "no <END>")
			testkit.Must(t, tabletest.ReadAll(openAlone, pack([]byte(cut+"<END>\n"))))
		}
		if rows == 2 {
			opened, err := tabletest.Open(openAlone, []byte(cut+"a|1|2|3|\n"))
			if err != nil || opened.Info().Fields[1].Frame != "eq_FK4" {
				t.Errorf("with all its rows, it is not read as B1950: %v", err)
			}
		}
	}
}

func TestNamesNeverLendTheirNumbersToAPosition(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 8))
	for range 200 {
		text, want := []string{"", "name ra dec v\n"}[r.IntN(2)], []string{}
		fields := map[bool]string{false: "name:text ra:text dec:text v:text", true: "name:text ra:text dec:text col4:text"}[text == ""]
		for range 1 + r.IntN(9) {
			row := []string{
				[]string{"Vega", "NGC 7", "Field 12", "SN 1987 A", "PSR 03 10", "BD +12 34"}[r.IntN(6)],
				fmt.Sprintf("%02d %02d %04.1f", r.IntN(24), r.IntN(60), 59*r.Float64()),
				fmt.Sprintf("%s%02d %02d %02d", []string{"+", "-"}[r.IntN(2)], r.IntN(90), r.IntN(60), r.IntN(60)), fmt.Sprint(r.IntN(20)),
			}
			text, want = text+strings.Join(row, []string{" ", "   "}[r.IntN(2)])+"\n", append(want, strings.Join(row, "|"))
		}
		tabletest.Expect(t, openAlone, []byte(text), fields, want...)
	}
}

func fuzzLayouts(f *testing.F, names ...string) {
	var seeds [][]byte
	for _, name := range names {
		seeds = append(seeds, []byte(layoutSamples[name].text))
	}
	tabletest.Fuzz(f, openAlone, seeds...)
}

func FuzzList(f *testing.F) {
	fuzzLayouts(f, "typed", "to the minute", "starlist", "nameless", "decimals", "no remark", "offset stars")
}
func FuzzAligned(f *testing.F)  { fuzzLayouts(f, "ruled", "aligned", "a name over two columns") }
func FuzzArchives(f *testing.F) { fuzzLayouts(f, "TDAT", "SIMBAD") }

func FuzzByteByByte(f *testing.F) {
	f.Add(described, []byte(describedRows))
	f.Add("", []byte(mrtSample))
	f.Fuzz(func(_ *testing.T, readMe string, data []byte) {
		_ = tabletest.ReadAll(openPositions("b.dat", readMe), data)
	})
}
