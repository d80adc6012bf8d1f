package votable

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/table/tabletest"
	"github.com/skybeam-project/skybeam/schema"
)

// resultOf returns a result whose one column has the same value in each row.
func resultOf(field, text, binary string, rows int, asBinary bool, before, after string) string {
	data := "<TABLEDATA>" + strings.Repeat("<TR><TD>"+text+"</TD></TR>\n", rows) + "</TABLEDATA>"
	if asBinary {
		data = `<BINARY><STREAM encoding="base64">` + base64.StdEncoding.EncodeToString([]byte(strings.Repeat(binary, rows))) + "</STREAM></BINARY>"
	}
	return `<RESOURCE type="results">` + before + "<TABLE><FIELD " + field + "/><DATA>" + data + "</DATA></TABLE>" + after + "</RESOURCE>"
}

func accepting(src *table.Source, wanted func([]schema.Field) bool) (table.Table, error) {
	src.AcceptOverflow = true
	return Open(src, wanted)
}

func TestAPartOfAResultIsRefused(t *testing.T) {
	r := rand.New(rand.NewPCG(13, 2))
	for range 40 {
		value, rows, asBinary := []string{"OVERFLOW", "ERROR"}[r.IntN(2)], []int{0, 3, 30_000}[r.IntN(3)], r.IntN(2) == 0
		status := fmt.Sprintf([]string{`<INFO name="QUERY_STATUS" value="%s">ran out</INFO>`,
			`<PARAM name="QUERY_STATUS" value="%s"><DESCRIPTION>ran out</DESCRIPTION></PARAM>`}[r.IntN(2)], value)
		around := []string{`<INFO name="QUERY_STATUS" value="OK"/>`, ""}
		around[r.IntN(2)] += status
		file := []byte("<VOTABLE>" + resultOf(`name="ra" datatype="short"`, "7", "\x00\x07", rows, asBinary, around[0], around[1]) + "</VOTABLE>")
		if r.IntN(3) == 0 {
			var packed bytes.Buffer
			w := gzip.NewWriter(&packed)
			_, _ = w.Write(file)
			_ = w.Close()
			file = packed.Bytes()
		}
		tabletest.Refuses(t, Open, file, value+": ran out")
		if value == "ERROR" {
			tabletest.Refuses(t, accepting, file, "ran out")
		} else if err := tabletest.ReadAll(accepting, file); err != nil {
			t.Error(err)
		}
	}
}

func TestTheStatusOfAnotherResultDoesNotCount(t *testing.T) {
	const overflow = `<INFO name="QUERY_STATUS" value="OVERFLOW"/>`
	other := func(before, after string) string {
		return resultOf(`name="x" datatype="short"`, "1", "", 1, false, before, after)
	}
	file := "<VOTABLE>" + other("", overflow) + resultOf(`name="ra" datatype="short"`, "7", "", 1, false, "", "") + other(overflow, "") + "</VOTABLE>"
	tabletest.Expect(t, Open, []byte(file), "ra:int16", "7")
}

func TestZerosAmongRows(t *testing.T) {
	file := "<VOTABLE>" + resultOf(`name="ra" datatype="short"`, "7", "", 9, false, "", "") + "</VOTABLE>"
	tabletest.Refuses(t, Open, []byte(strings.Replace(file, "\n<TR><TD>7</TD></TR>", "\n\x00\x00", 1)), "line 2: it has zero bytes")
}

func TestArraysOfStrings(t *testing.T) {
	r := rand.New(rand.NewPCG(13, 3))
	for range 30 {
		width, words, text := 1+r.IntN(6), make([]string, 1+r.IntN(4)), ""
		for i := range words {
			words[i] = "abcdefghij"[i:][:1+r.IntN(width)]
			text += fmt.Sprintf("%-*s", width, words[i])
		}
		size, binary := fmt.Sprint(width, "x", len(words)), strings.ReplaceAll(text, " ", "\x00")
		if r.IntN(2) == 0 {
			size, binary = fmt.Sprint(width, "x*"), string(big.AppendUint32(nil, uint32(len(text))))+binary
		}
		file := "<VOTABLE>" + resultOf(`name="v" datatype="char" arraysize="`+size+`"`, text, binary, 2, r.IntN(2) == 0, "", "") + "</VOTABLE>"
		tabletest.Expect(t, Open, []byte(file), "v:list of string", slices.Repeat([]string{`["` + strings.Join(words, `","`) + `"]`}, 2)...)
	}
}
