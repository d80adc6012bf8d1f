package votable

import (
	"encoding/base64"
	"strings"
	"testing"

	"github.com/skybeam-project/skybeam/internal/table/tabletest"
)

const (
	start = `<?xml version="1.0"?><VOTABLE><RESOURCE><COOSYS ID="c" system="ICRS" epoch="J2016.0"/>
<TABLE name="refs"><FIELD name="ref" datatype="int"/><DATA><TABLEDATA><TR><TD>1</TD></TR></TABLEDATA></DATA></TABLE>
<TABLE name="main"><PARAM name="p" datatype="int" value="1"><DESCRIPTION>no column</DESCRIPTION></PARAM>
<FIELD name="ra" datatype="float" unit="deg" ref="c"><DESCRIPTION>where</DESCRIPTION></FIELD>
<FIELD ID="n" datatype="short"><VALUES null="-1"/></FIELD><FIELD name="s" datatype="unicodeChar" arraysize="9*"/>
<FIELD name="ok" datatype="boolean"/><FIELD name="bits" datatype="bit" arraysize="3"/><FIELD name="v" datatype="int" arraysize="2x*"/><DATA>`
	end    = `</DATA></TABLE><TABLE><FIELD name="x" datatype="int"/><DATA><TABLEDATA><TR><TD>1</TD></TR></TABLEDATA></DATA></TABLE></RESOURCE></VOTABLE>`
	fields = "ra:float32[deg] n:int16 s:string ok:bool bits:list of bool v:list of int32"

	markupRows = `<TABLEDATA>
<TR><TD>1.5</TD><TD> 0x10 </TD><TD>&#946;<![CDATA[<TR>]]></TD><TD>tRue</TD><TD>101</TD><TD>1
 2</TD></TR> <!-- <TR> -->
<v:TR ID="r"> <v:TD>NaN</v:TD> <TD >-1</TD><TD/><TD>?</TD><TD>0 0 1</TD><TD></TD></v:TR></TABLEDATA>`
	first  = "\x3f\xc0\x00\x00" + "\x00\x10" + "\x00\x00\x00\x05\x03\xb2\x00<\x00T\x00R\x00>" + "T" + "\xa0" + "\x00\x00\x00\x01\x00\x00\x00\x01\x00\x00\x00\x02"
	second = "\x7f\xc0\x00\x00" + "\xff\xff" + "\x00\x00\x00\x00" + "?" + "\x20" + "\x00\x00\x00\x00"
)

var rows = []string{"1.5|16|β<TR>|true|[true,false,true]|[1,2]", "~|~|~|~|[false,false,true]|~"}

func streamed(serialization, data string) []byte {
	text := base64.StdEncoding.EncodeToString([]byte(data))
	return []byte(start + "<" + serialization + "><STREAM encoding='base64'>\n  " + text[:7] + "\r\n  " + text[7:] + "\n</STREAM></" + serialization + ">" + end)
}

func TestSerializations(t *testing.T) {
	f := tabletest.Expect(t, Open, []byte(start+markupRows+end), fields, rows...).Info().Fields[0]
	if f.Epoch != "J2016.0" || f.Description != "where" {
		t.Errorf("the first field is %+v", f)
	}
	tabletest.Expect(t, Open, streamed("BINARY", first+second), fields, rows[0], strings.TrimSuffix(rows[1], "~")+"[]")
	var many []string
	for range 20_000 {
		many = append(many, rows...)
	}
	tabletest.Expect(t, Open, streamed("BINARY2", strings.Repeat("\x00"+first+"\x04"+second, len(many)/2)), fields, many...)
	tabletest.Expect(t, Open, []byte(start+"<TABLEDATA/>"+end), fields)
}

func TestRoundTrip(t *testing.T) {
	tabletest.RoundTrip(t, Writer{}, Open, 0.1, "bool:bool[mag] int8:int16 int16:int16 int32:int32 int64:int64 uint8:uint8 uint16:int32 uint32:int64 "+
		"uint64:string float32:float32 float64:float64 string:string varying:list of int64 fixed:list of float64", strings.NewReplacer("[]", "~"))
}

func TestUnits(t *testing.T) {
	for unit, want := range map[string]string{
		"km s-1": "km.s**-1", "mas / yr": "mas/yr", "mas.yr**-1": "mas.yr**-1", "erg / (s cm2)": "erg/(s.cm**2)",
		"1e-17 erg": "1e-17erg", "1/deg^2": "1/deg**2", `"h:m:s"`: `"h:m:s"`, "2.54cm": "2.54cm",
	} {
		if got := voUnit(unit); got != want {
			t.Errorf("%q became %q, want %q", unit, got, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range [][2]string{
		{start[:300], "cut short"},
		{start + markupRows[:120], "cut short"},
		{string(streamed("BINARY", first+second[:5])), "cut short"},
		{start + "<TABLEDATA>\n<TR><TD>1</TD></TR></TABLEDATA>" + end, "line 7: the row has 1 cells"},
		{string(streamed("BINARY", first[:6]+"\xff\xff\xff\xff")), "longer than 16 MiB"},
		{start + `<BINARY><STREAM href="file:rows"/>`, "in another file"},
		{strings.Replace(start, `"3"`, `"99999999x99999999"`, 1) + markupRows + end, "longer than 16 MiB"},
		{`<VOTABLE><INFO name="QUERY_STATUS" value="ERROR">No such table</INFO></VOTABLE>`, "No such table"},
		{"<html><body>Log in<br></body></html>", "web page"},
		{"<VOTABLE><TABLE>" + strings.Repeat(`<FIELD name="a" datatype="int"/>`, 30_000), "20000 columns"},
		{"<VOTABLE>" + strings.Repeat("x", 20<<20), "header is longer"},
		{"<VOTABLE>" + strings.Repeat("<a>", 7<<20), "header"},
		{"<VOTABLE " + strings.Repeat("a='' ", 4<<20), "header"},
	} {
		tabletest.RefusesCheaply(t, Open, []byte(c[0]), c[1])
	}
}

func TestDamage(t *testing.T) {
	tabletest.Damage(t, Open, []byte(start+markupRows+end), 1000)
	tabletest.Damage(t, Open, streamed("BINARY2", "\x00"+first+"\x04"+second), 1000)
}

func FuzzVOTable(f *testing.F) {
	tabletest.Fuzz(f, Open, []byte(start+markupRows+end), streamed("BINARY", first+second), streamed("BINARY2", "\x00"+first))
}

func TestADeclaredEncoding(t *testing.T) {
	tabletest.Expect(t, Open, []byte(`<?xml version="1.0" encoding="ISO-8859-1"?><VOTABLE><TABLE><FIELD name="ra" datatype="double" unit="`+"\xb0\xb0"+`"/>`+
		`<FIELD name="β" datatype="char" arraysize="*"/><DATA><TABLEDATA><TR><TD>1</TD><TD>`+"\xe9"+`</TD></TR></TABLEDATA></DATA></TABLE></VOTABLE>`),
		"ra:float64[°°] β:string", "1.0|é")
}

func TestArraysOfPairsCountedInEitherWay(t *testing.T) {
	for _, length := range []byte{2, 4} {
		tabletest.Expect(t, Open, []byte(`<VOTABLE><TABLE><FIELD name="v" datatype="unsignedByte" arraysize="2x*"/><DATA><BINARY><STREAM encoding="base64">`+
			base64.StdEncoding.EncodeToString([]byte{0, 0, 0, length, 1, 2, 3, 4, 0, 0, 0, length / 2, 5, 6})+`</STREAM></BINARY></DATA></TABLE></VOTABLE>`),
			"v:list of uint8", "[1,2,3,4]", "[5,6]")
	}
}
