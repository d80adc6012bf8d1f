package fits

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/table/tabletest"
	"github.com/skybeam-project/skybeam/schema"
)

// hdu makes an HDU from keywords in the form "KEY=value KEY=value".
func hdu(keywords, data string) []byte {
	var h cards
	for keyword := range strings.FieldsSeq(keywords) {
		key, value, _ := strings.Cut(keyword, "=")
		h.line(fmt.Sprintf("%-8s= %s", key, value))
	}
	h.end()
	return append(append(h, data...), make([]byte, (blockSize-len(data)%blockSize)%blockSize)...)
}

func file(extensions ...[]byte) []byte {
	return append(hdu("SIMPLE=T BITPIX=8 NAXIS=1 NAXIS1=3", "abc"), bytes.Join(extensions, nil)...)
}

const binaryStart = "XTENSION='BINTABLE' BITPIX=8 NAXIS=2 "

var (
	asciiTable = hdu("XTENSION='TABLE' BITPIX=8 NAXIS=2 NAXIS1=16 NAXIS2=3 TFIELDS=4 EXTNAME='TEXT' TTYPE1='x' TBCOL1=1 TFORM1='F7.2' "+
		"TTYPE2='n' TBCOL2=8 TFORM2='I3' TNULL2='-9' TTYPE3='s' TBCOL3=11 TFORM3='A4' TTYPE4='h' TBCOL4=15 TFORM4='I2' TSCAL4=0.5",
		"  12345 -9ab   3"+" 1.5D+2  7      "+"   1.-1    c  -1")
	binaryTable = hdu(binaryStart+"NAXIS1=20 NAXIS2=1 PCOUNT=4 TFIELDS=6 TTYPE1='ra' TFORM1='E' TUNIT1='deg' TFORM2='B' TZERO2=-128 "+
		"TFORM3='I' TZERO3=32768 TFORM4='3X' TFORM5='4A' TDIM5='(2,2)' TFORM6='PI(2)' TNULL6=7",
		"\x3f\xc0\x00\x00"+"\x01"+"\x7f\xff"+"\xa0"+"a bc"+"\x00\x00\x00\x02\x00\x00\x00\x00"+"\x00\x07\x00\x08")
)

func choosing(choice string) table.Opener {
	return func(src *table.Source, wanted func([]schema.Field) bool) (table.Table, error) {
		src.Choice = choice
		return Open(src, wanted)
	}
}

func TestExtensions(t *testing.T) {
	data := file(asciiTable, binaryTable)
	tabletest.Expect(t, Open, data, "ra:float32[deg] col2:int8 col3:uint16 col4:list of bool col5:list of string col6:list of int16",
		`1.5|-127|65535|[true,false,true]|["a","bc"]|[null,8]`)
	for _, choice := range []string{"1", "text"} {
		tabletest.Expect(t, choosing(choice), data, "x:float64 n:int64 s:string h:float64", "123.45|~|ab|1.5", "150.0|7|~|~", "0.1|~| c|-0.5")
	}
	tabletest.Refuses(t, choosing("0"), data, "its tables are #1 TEXT, #2")
}

func TestRoundTrip(t *testing.T) {
	const rest = " float32:float32 float64:float64 string:string varying:list of int16 fixed:list of float64"
	tabletest.RoundTrip(t, Writer{}, Open, 0,
		"bool:bool[mag] int8:int16 int16:int16 int32:int32 int64:int64 uint8:uint8 uint16:uint16 uint32:uint32 uint64:uint64"+rest, strings.NewReplacer())
	// The bytes take every value, so they need a wider type to have one left for null.
	tabletest.RoundTrip(t, Writer{}, Open, 0.1, "bool:bool[mag] int8:int16 int16:int16 int32:int32 int64:int64 uint8:int16 uint16:int32 uint32:int64 uint64:string"+rest,
		strings.NewReplacer("[null,null,null]", "", "~", "", "[]", ""))
}

func TestNoRows(t *testing.T) {
	fields := []schema.Field{{Name: "s", Type: schema.String}, schema.ListOf("v", schema.Int32)}
	tabletest.Expect(t, Open, tabletest.Write(t, Writer{}, fields), tabletest.Describe(fields))
}

func TestRefusals(t *testing.T) {
	for _, c := range [][2]string{
		{"NAXIS1=8 NAXIS2=99999999999 TFIELDS=1 TFORM1='D'", "cut short"},
		{"NAXIS1=8 NAXIS2=-1 TFIELDS=1 TFORM1='D'", "not a possible size"},
		{"NAXIS1=8 NAXIS2=1 TFIELDS=999999999 TFORM1='D'", "TFORM2"},
		{"NAXIS1=8 NAXIS2=1 TFIELDS=1 TFORM1='99999999D'", "a row has 8"},
		{"NAXIS1=0 NAXIS2=999999999999 TFIELDS=1 TFORM1='0D'", "no bytes"},
		{"NAXIS1=8 NAXIS2=1 TFIELDS=1 TFORM1='PD'", "longer than 16 MiB"},
		{"NAXIS1=8 NAXIS2=1 TFIELDS=1 TFORM1='D' ZTABLE=T", "funpack"},
	} {
		tabletest.RefusesCheaply(t, Open, file(hdu(binaryStart+c[0], "\xff\xff\xff\xff\x00\x00\x00\x00")), c[1])
	}
	tabletest.RefusesCheaply(t, Open, []byte(Magic+strings.Repeat(" ", 20<<20)), "longer than 16 MiB")
	tabletest.Refuses(t, Open, file(), "no table")
}

func TestDamage(t *testing.T) { tabletest.Damage(t, Open, file(asciiTable, binaryTable), 3000) }

// FuzzFITS changes the keywords and the data apart, since most changes to a whole file only break its cards.
func FuzzFITS(f *testing.F) {
	for _, seed := range [][]byte{asciiTable, binaryTable} {
		keywords, _, _ := strings.Cut(string(seed), "END ")
		f.Add(strings.NewReplacer(" = ", "=", "= ", "=").Replace(strings.Join(strings.Fields(keywords), " ")), string(seed[len(seed)-blockSize:][:48]))
	}
	f.Fuzz(func(_ *testing.T, keywords, data string) {
		if len(keywords) < 2000 && !strings.ContainsFunc(keywords, func(c rune) bool { return c > '~' }) && !longWord.MatchString(keywords) {
			_ = tabletest.ReadAll(Open, file(hdu(keywords, data)))
		}
		_ = tabletest.ReadAll(Open, []byte(Magic+keywords+data))
	})
}

var longWord = regexp.MustCompile(`\S{60}`)

func TestLongNamesReadBack(t *testing.T) {
	long := strings.Repeat("it's ", 20)
	fields := []schema.Field{{Name: long + "1", Type: schema.Float64}, {Name: long + "2", Type: schema.Float64}}
	tabletest.Expect(t, Open, tabletest.Write(t, Writer{}, fields), tabletest.Describe(fields))
}
