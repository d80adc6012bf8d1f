package ds9

import (
	"strings"
	"testing"

	"github.com/skybeam-project/skybeam/internal/table/tabletest"
)

const (
	sample = `# Region file format: DS9 version 4.1
global color=green font="helvetica 10; roman"
fk5
circle(3:10:00,-0:30:00,30") # color=red text={a; b, "c"}
-box 10.5d 20 1' 2' 45 # tag={x}
# text(1,2) text={a label}
fk4; diamond point(1h30m0s,+10d30m0s); polygon(1,2,3,4,5,6)
`
	others = " frame:string shape:string radius:float64[arcsec] size:string text:string"
)

func TestRegions(t *testing.T) {
	for _, newline := range []string{"\n", "\r\n", "\r"} {
		tabletest.Expect(t, Open, []byte(strings.ReplaceAll(sample, "\n", newline)), "ra:float64[deg] dec:float64[deg]"+others,
			`47.5|-0.5|fk5|circle|30.0|30"|a; b, "c"`, "10.5|20.0|fk5|-box|~|1' 2' 45|~", "22.5|10.5|fk4|point|~|~|~", "~|~|fk4|polygon|~|1 2 3 4 5 6|~")
	}
	tabletest.Expect(t, Open, []byte("galactic;point(10:30:00,1)"), "glon:float64[deg] glat:float64[deg]"+others, "10.5|1.0|galactic|point|~|~|~")
	tabletest.Damage(t, Open, []byte(sample), 500)
}

func TestRefusals(t *testing.T) {
	for text, message := range map[string]string{
		"circle(1,2,3)":                        "line 1: the region is in physical coordinates",
		"fk5\npoint(1,2)\ngalactic;point(1,2)": "line 3: the region is in galactic",
		"fk5\ncircle(10p,2,3)":                 "not a coordinate on the sky",
		"fk5\ncircle(10,2":                     "not a whole region",
		"fk5\ncircle 03 10 20 -00 12 30 5\"":   "with colons",
		"fk5\nblob(1,2)":                       "not a region",
		"fk5\n" + strings.Repeat("x", 2<<20):   "longer than 1 MiB",
	} {
		tabletest.Refuses(t, Open, []byte(text), message)
	}
}

func TestRecognize(t *testing.T) {
	for text, want := range map[string]bool{
		sample: true, "# mine\nICRS\n": true, "fk5;circle(1,2,3)": true, "image;ra;dec\n": false, "x y ra dec\n": false, "line,ra,dec\n": false,
		"FK4\nra,dec\n1,2\n": false, "Galactic\nl b\n": false, "x(pix),y(pix),ra,dec\n": false,
	} {
		if Recognize([]byte(text)) != want {
			t.Errorf("%q: want %v", text, want)
		}
	}
}

func FuzzRegions(f *testing.F) { tabletest.Fuzz(f, Open, []byte(sample)) }
