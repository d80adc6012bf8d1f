package xlsx

import (
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/table/tabletest"
	"github.com/skybeam-project/skybeam/internal/testkit"
	"github.com/skybeam-project/skybeam/schema"
)

const (
	sharedStrings = `<sst><si><t>ra</t></si><si><r><t>d</t></r><r><rPr/><t>ec</t></r><rPh><t>x</t></rPh></si><si><t/></si><si><t>a &amp; b_x000D_c</t></si></sst>`
	cellStyles    = `<styleSheet><numFmt numFmtId="164" formatCode="[hh]:mm:ss.0"/><numFmt numFmtId="165" formatCode="[Red]0.0&quot; deg&quot;"/>` +
		`<cellStyleXfs><xf numFmtId="14"/></cellStyleXfs><cellXfs><xf numFmtId="0"/><xf numFmtId="164"/><xf numFmtId="22"/><xf numFmtId="165"/></cellXfs></styleSheet>`
	sheetRows = `<row r="1"><c t="inlineStr"><is><t>My stars</t></is></c></row>` +
		`<x:row r="3"><x:c r="A3" t="s"><x:v>0</x:v></x:c><c r="B3" t="s"><v>1</v></c><c r="C3" t="str"><f>A1</f><v>more</v></c><c r="F3" s="1"/></x:row>` +
		`<row><c s="1"><v>0.13217939814814814</v></c><c s="1"><v>1.7195486111111111</v></c><c s="2"><v>45292.75</v></c></row><row/>` +
		`<row><c s="3"><v>1.5</v></c><c r="C6" t="s"><v>3</v></c></row><row><c><v>4611686018427387905</v></c><c t="b"><v>1</v></c><c t="s"><v>2</v></c></row>`
)

func zipOf(t testing.TB, method uint16, parts map[string]string) []byte {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for name, text := range parts {
		w, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: method})
		testkit.Must(t, err)
		_, err = w.Write([]byte(text))
		testkit.Must(t, err)
	}
	testkit.Must(t, archive.Close())
	return file.Bytes()
}

// workbookOf has a sheet of notes before the one with the rows.
func workbookOf(t testing.TB, method uint16, rows, texts, styles string) []byte {
	return zipOf(t, method, map[string]string{
		"xl/workbook.xml": `<workbook><sheet name="Notes" sheetId="7" r:id="n"/><sheet name="My stars" sheetId="1" r:id="s"/></workbook>`,
		"xl/_rels/workbook.xml.rels": `<R><Relationship Id="s" Type="a/worksheet" Target="/xl/s.xml"/><Relationship Id="n" Type="a/worksheet" Target="n.xml"/>` +
			`<Relationship Type="a/sharedStrings" Target="t.xml"/><Relationship Type="a/styles" Target="y.xml"/></R>`,
		"xl/n.xml": `<sheetData><row><c t="str"><v>hello</v></c></row></sheetData>`, "xl/s.xml": "<sheetData>" + rows + "</sheetData>", "xl/t.xml": texts, "xl/y.xml": styles,
	})
}

func TestASheetAsPeopleFillIt(t *testing.T) {
	file := workbookOf(t, zip.Deflate, sheetRows, sharedStrings, cellStyles)
	tabletest.Expect(t, Open, file, "ra:text dec:text more:text", "03:10:20.3|41:16:09|2024-01-01T18:00:00", "1.5|~|a & b\rc", "4611686018427387905|true|~")
	choosing := func(choice string) table.Opener {
		return func(src *table.Source, wanted func([]schema.Field) bool) (table.Table, error) {
			src.Choice = choice
			return Open(src, wanted)
		}
	}
	tabletest.Expect(t, choosing("notes"), file, "hello:text")
	tabletest.Refuses(t, choosing("2"), file, "#0 Notes, #1 My stars")
	tabletest.Refuses(t, Open, file[:len(file)-9], "cut short")
	tabletest.Damage(t, Open, file, 200)
}

func TestRefusals(t *testing.T) {
	long := "<sst><si><t>" + strings.Repeat("x", 30_000) + "</t></si></sst>"
	for _, c := range [][3]string{
		{sheetRows + `<row><c><f>1+1</f><v></v></c></row>`, sharedStrings, "row 8: it has a formula with no saved result"},
		{sheetRows + `<row r="2"/>`, sharedStrings, "no possible number"},
		{sheetRows + `<row><c r="ZZZZ9"><v>1</v></c></row>`, sharedStrings, "out of order"},
		{sheetRows, "", "a text that it lacks"},
		{strings.Repeat(" ", 40<<20), "", "times its size"},
		{`<row><c t="str"><v>ra</v></c></row>` + strings.Repeat(`<row><c t="s"><v>0</v></c></row>`, 5000), long, "times its size"},
	} {
		tabletest.RefusesCheaply(t, Open, workbookOf(t, zip.Deflate, c[0], c[1], cellStyles), c[2])
	}
	tabletest.Refuses(t, Open, zipOf(t, zip.Store, map[string]string{"a.csv": "ra"}), "unpack it")
	tabletest.Refuses(t, Open, zipOf(t, zip.Store, map[string]string{"mimetype": ""}), "save it as .xlsx")
}

func TestWrittenRowsReadBack(t *testing.T) {
	fields := tabletest.PlainFields()
	fields[0].Name = "ra"
	r := rand.New(rand.NewPCG(5, 6))
	a, b := tabletest.Random(r, fields, 3000, 0.1), tabletest.Random(r, fields, 1, 0)
	last := &b[len(b)-1]
	last.Reset()
	last.AppendValue([]byte("=1+1 _x0041_ \x01 <\r> "))
	opened, err := tabletest.Open(Open, tabletest.Write(t, Writer{}, fields, a, b))
	testkit.Must(t, err)
	if got, err := tabletest.Read(opened, 1<<20, nil); err != nil || !slices.Equal(got, append(tabletest.Lines(fields, a), tabletest.Lines(fields, b)...)) {
		t.Errorf("%d rows differ from those written: %v", len(got), err)
	}
	if err := (Writer{}).Join(nil, fields, []table.Piece{{Rows: maxRows}}); err == nil {
		t.Error("it writes more rows than a sheet holds")
	}
}

func TestTextThatLooksLikeNumbersStaysText(t *testing.T) {
	fields := []schema.Field{{Name: "ra", Type: schema.Float64}, {Name: "id", Type: schema.String}, {Name: "long", Type: schema.Int64}}
	rows := schema.NewBatch(fields)
	for _, id := range []string{"1.10", "2E3"} {
		schema.Append(&rows[0], 1.5)
		rows[1].AppendValue([]byte(id))
		schema.Append(&rows[2], int64(1<<62))
	}
	tabletest.Expect(t, Open, tabletest.Write(t, Writer{}, fields, rows), "ra:text id:string long:text", "1.5|1.10|4611686018427387904", "1.5|2E3|4611686018427387904")
}

func TestEmptyRowsBelowAWideOneCostLittle(t *testing.T) {
	const rows = `<row><c t="str"><v>ra</v></c></row><row><c r="XFD2"><v>1</v></c></row><row r="20000"><c><v>1</v></c></row>`
	opened, err := tabletest.Open(Open, workbookOf(t, zip.Deflate, rows, "", ""))
	testkit.Must(t, err)
	runtime.GC() // two of them empty the pool of buffers, which an earlier test may have grown
	runtime.GC()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	r, err := opened.Read(opened.Parts(1 << 30)[0], []int{0})
	testkit.Must(t, err)
	defer r.Close()
	for err == nil {
		_, err = r.Next()
	}
	runtime.ReadMemStats(&after)
	if made := after.TotalAlloc - before.TotalAlloc; !errors.Is(err, io.EOF) || made > 64<<20 {
		t.Errorf("it allocated %d MiB: %v", made>>20, err)
	}
}

func FuzzWorkbook(f *testing.F) {
	f.Add(sheetRows, sharedStrings, cellStyles)
	f.Fuzz(func(t *testing.T, rows, texts, styles string) {
		_ = tabletest.ReadAll(Open, workbookOf(t, zip.Store, rows, texts, styles))
	})
}

func FuzzArchive(f *testing.F) {
	tabletest.Fuzz(f, Open, workbookOf(f, zip.Store, sheetRows, sharedStrings, cellStyles))
}
