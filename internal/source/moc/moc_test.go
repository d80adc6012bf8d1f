package moc

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"testing"

	"github.com/skybeam-project/skybeam/healpix"
)

func parseBytes(data []byte) ([]healpix.Span, error) {
	return parse(io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), 1<<30)
}

func TestTextAndJSONNameTheSameCells(t *testing.T) {
	want := healpix.Coverage{
		{First: healpix.Cell{Order: 1, Index: 1}.Span().First, End: healpix.Cell{Order: 2, Index: 14}.Span().End},
		healpix.Cell{Order: 1, Index: 47}.Span(),
	}
	for _, text := range []string{"1/1-2 47\n2/12-14 8/", "# made by hand\ns1/1,2,47 2/12,13,14", `{"1": [47, 1, 2], "2": [12, 13, 14], "8": []}`} {
		if spans, err := parseBytes([]byte(text)); err != nil || !slices.Equal(healpix.NewCoverage(spans), want) {
			t.Errorf("%q gave %v, %v", text, spans, err)
		}
	}
}

func TestWhatIsNoMOCIsRefused(t *testing.T) {
	for _, text := range []string{"", "5", "0/12", "30/1", "3/9-2", "t61/1 s3/1", "id,ra,dec", `{"0": [12]}`, `{"t": 1}`, "SIMPLE  =  T"} {
		if spans, err := parseBytes([]byte(text)); err == nil {
			t.Errorf("%q gave %v", text, spans)
		}
	}
}

func FuzzMOC(f *testing.F) {
	card := func(key, value string) string { return fmt.Sprintf("%-80s", fmt.Sprintf("%-8s= %s", key, value)) }
	block := func(cards string) string { return fmt.Sprintf("%-2880s", cards+"END") }
	f.Add([]byte("1/1-2 47\n2/12-14 8/"))
	f.Add([]byte(`{"1": [47, 1, 2], "8": []}`))
	for _, ordering := range []string{"'NUNIQ'", "'RANGE'"} {
		f.Add([]byte(block(card("SIMPLE", "T")+card("NAXIS", "0")) + block(card("XTENSION", "'BINTABLE'")+card("NAXIS", "2")+card("NAXIS1", "4")+
			card("NAXIS2", "2")+card("TFIELDS", "1")+card("TFORM1", "'J'")+card("ORDERING", ordering)) + "\x00\x00\x00\x11\x00\x00\x00\x15"))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		spans, err := parseBytes(data)
		for _, span := range spans {
			if err == nil && (span.First > span.End || span.End > healpix.Sky.End) {
				t.Fatalf("%q gave %v, which is not on the sky", data, span)
			}
		}
	})
}
