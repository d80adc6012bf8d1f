package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// movers returns a VOTable of stars that were at Dec 0 in 2000 and go north by 1 arcsec a year, and then one without a position.
func movers(year int, unit string, ras []int, after string) string {
	text := fmt.Sprintf(`<VOTABLE><RESOURCE><COOSYS ID="c" system="ICRS" epoch="J%d"/><TABLE><FIELD name="ra" datatype="double" ref="c"/>
<FIELD name="dec" datatype="double" ref="c"/><FIELD name="pmra" datatype="double" unit="%s"/><FIELD name="pmdec" datatype="double" unit="%[2]s"/><DATA><TABLEDATA>`, year, unit)
	for _, ra := range ras {
		text += fmt.Sprintf("<TR><TD>%d</TD><TD>%v</TD><TD>0</TD><TD>%d</TD></TR>", ra, float64(year-2000)/3600, map[bool]int{true: 1, false: 1000}[unit == "arcsec/yr"])
	}
	if year == 2016 {
		text += "<TR><TD/><TD/><TD/><TD/></TR>"
	}
	return text + "</TABLEDATA></DATA></TABLE>" + after + "</RESOURCE></VOTABLE>"
}

func TestEachFileSpeaksForItsOwnRows(t *testing.T) {
	d, r := desk{t, t.TempDir()}, rand.New(rand.NewPCG(13, 7))
	ras, then := r.Perm(300), "ra,dec\n"
	for night, year := range []int{2016, 2016, 1980 + r.IntN(15), 2005 + r.IntN(5)} {
		own := ras[20*night:][:20>>night]
		for _, ra := range own {
			then += fmt.Sprint(ra, ",0\n")
		}
		d.write("then.csv", then)
		d.write(fmt.Sprintf("all/night=%d/part.vot", night), movers(year, []string{"mas/yr", "arcsec/yr"}[night%2], own, ""))
		d.expect(fmt.Sprintf("index all/night=%d -o x --append --leaf-rows 4", night), 0, "Added")
		for _, input := range []string{"all", "x"} {
			d.expect("match "+input+" then.csv --epoch 2000 --radius 1mas", 0, fmt.Sprint("\n", strings.Count(then, "\n")-1, " pairs"))
		}
	}
	d.expect("match x then.csv --join 1not2 --epoch 2000 --columns1 night,position_epoch", 0, "\n1,2016.0\n")
	d.write("all/night=9/part.vot", movers(2000, "", []int{1}, ""))
	d.expect("match all then.csv --epoch 2000", failed, "night=9/part.vot: it gives no unit for pmra")
}

func TestAnOverflowMustBeAccepted(t *testing.T) {
	d := desk{t, t.TempDir()}
	d.write("cut.vot", movers(2000, "", []int{1}, `<INFO name="QUERY_STATUS" value="OVERFLOW"/>`))
	for _, command := range []string{"match - cut.vot", "info cut.vot", "cone cut.vot 1 0 1", "index cut.vot -o x"} {
		d.expect(command, failed, "--accept-overflow")
		d.expect(command+" --accept-overflow", 0, "")
	}
}

func TestAppendKnowsWhatItHolds(t *testing.T) {
	d := desk{t, t.TempDir()}
	const first = "id,ra,dec\n1,10,2\n"
	d.write("bands/band=g/a.csv", first)
	d.write("bands/band=r/a.csv", first)
	d.expect("index bands -o x --append", 0, "Added 2 rows")

	d.write("a.csv", first)
	d.write("renamed.csv", first+"2,11,2\n")
	d.write("b.csv", "id,ra,dec\n3,12,2\n")
	d.expect("index a.csv -o y --unit1 hour", 0, "1 row")
	d.expect("index renamed.csv -o y --append --unit1 hour", failed, "starts with all of a.csv")
	d.expect("index b.csv -o y --append", failed, "which in the index is in hours")
	d.expect("index b.csv -o y --append --unit1 hour", 0, "Added 1 row")
	d.expect("cone y 180 2 1", 0, "\n3,12.0,2.0,0.0")
}
