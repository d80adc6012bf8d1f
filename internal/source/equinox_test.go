package source

import (
	"fmt"
	"strings"
	"testing"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/source/frames"
	"github.com/skybeam-project/skybeam/internal/table/format"
	"github.com/skybeam-project/skybeam/internal/table/tabletest"
	"github.com/skybeam-project/skybeam/internal/testkit"
	"github.com/skybeam-project/skybeam/schema"
)

// typed is the point that the tests write as @.
var typed = healpix.Point{RA: 47.5, Dec: -0.21}

// readTyped puts the point in the text, with its coordinates set apart as the values are.
func readTyped(t *testing.T, text string, input Input) (contents, error) {
	between := " "
	if at := strings.IndexAny(text, ",\t;"); at >= 0 {
		between = text[at : at+1]
	}
	input.Path = folderOf(t, map[string]string{"a": strings.ReplaceAll(text, "@", "03:10:00"+between+"-00:12:36")})
	return readAll(t, input)
}

func typedIn(each string) (points []healpix.Point) {
	for name := range strings.FieldsSeq(each) {
		if frame := frames.Named(name); frame == frames.ICRS {
			points = append(points, typed)
		} else {
			points = append(points, inICRS(frame, typed)...)
		}
	}
	return points
}

func TestEachRowIsInTheFrameThatItsFileGives(t *testing.T) {
	for text, each := range map[string]string{
		"name,ra,dec,epoch\na,@,2000\n":                                          "icrs",
		"name,ra,dec,epoch\na,@,2015.5\nb,@,\n":                                  "icrs icrs",
		"Name RA Dec Eq\na @ B1950\nb @ J2000\n":                                 "b1950 icrs",
		"Name RA Dec Equin\na @ 1950\nb @ 1975\n":                                "b1950 b1975",
		"ra,dec,eq\n@,1950.2\n@,12\n@,7\n":                                       "icrs icrs icrs",
		"ra,dec,equinox\n@,B50\n@,FK4 B1950\n@,(B1950)\n@,1950.\n@,J 2000\n@,\n": "b1950 b1950 b1950 b1950 icrs icrs",
		"ra,dec,frame\n@,r-0094.fits\n":                                          "icrs",
		"a,@,B1950\nb,@,J2000\n":                                                 "b1950 icrs",
		"M 1\t@\t1950\nM 2\t@\t2000\n":                                           "b1950 icrs",
		"a;Equatorial;B1950;@\n":                                                 "b1950",
		"J1903,@\nB1913,@\n":                                                     "icrs icrs",
		"1950,@\n":                                                               "icrs",
		"NGC 1 @ 12.1 B1950\nNGC 2 @ 13.1\n":                                     "b1950 icrs",
		"NGC 1 @ 12.1 1950\nNGC 2 @ 13.1 2000\n":                                 "b1950 icrs",
		"Name RA Dec note\nM 31 @\n":                                             "icrs",
		"ra;dec;epoch\n@;1,950\n":                                                "b1950",
		"a @ equinox=1950\n":                                                     "b1950",
		"a @ plate of 1950\nb @ precessed from B1950\n":                          "icrs icrs",
		"a @ 1850\nb @ 2000\nc @ 4500\n":                                         "icrs icrs icrs",
		"Name  R.A.  (1950)  Dec.\na @\n":                                        "b1950",
		"Name RA Dec\n  (B1950) (B1950)\nM 1 @\n":                                "b1950",
		"# 1950 coordinates\na @\n":                                              "b1950",
		"# Epoch 1950.0\na @\n":                                                  "b1950",
		"# precessed from epoch 1950\na @\n":                                     "icrs",
		"# positions of Smith (1950)\na @\n":                                     "icrs",
	} {
		t.Run(text, func(t *testing.T) {
			got, err := readTyped(t, text, Input{})
			checkPoints(t, got.points, err, typedIn(each))
			if said := got.DescribePosition(); each == "icrs" && strings.Contains(said, "frame") {
				t.Errorf("it says %s", said)
			}
		})
	}
}

func TestWhatMayBeAnEquinoxNeedsAFlag(t *testing.T) {
	for text, each := range map[string]string{
		"Name RA Dec Epoch\na @ 1950.0\nb @ 2000.0\nc @ 1985.0\n": "b1950 icrs j1985",
		"Name RA Dec Epoch\na @ B1950\nb @ J2015.5\n":             "b1950 j2015.5",
		"a @ 1900.0\n":                  "b1900",
		"a @ bright B1950\nb @ faint\n": "b1950 icrs",
		"ra,dec,epoch\n" + strings.Repeat("@,2000\n", 30_000) + "@,1950\n": strings.Repeat("icrs ", 30_000) + "b1950",
		"ra,dec,frame\n" + strings.Repeat("@,\n", 30_000) + "@,FK4\n":      strings.Repeat("icrs ", 30_000) + "b1950",
	} {
		t.Run(fmt.Sprintf("%.40s", text), func(t *testing.T) {
			_, err := readTyped(t, text, Input{})
			checkRefused(t, err, "line ", "--frame1 mixed", "--frame1 icrs")
			got, err := readTyped(t, text, Input{Frame: "mixed"})
			checkPoints(t, got.points, err, typedIn(each))
			got, err = readTyped(t, text, Input{Frame: "icrs"})
			checkPoints(t, got.points, err, typedIn(strings.Repeat("icrs ", len(strings.Fields(each)))))
		})
	}
	dates := "ra,dec,epoch\n"
	for i := range 20 {
		dates += fmt.Sprintf("@,%.1f\n", 1950+0.3*float64(i))
	}
	got, err := readTyped(t, dates, Input{})
	checkPoints(t, got.points, err, typedIn(strings.Repeat("icrs ", 20)))
	_, err = readTyped(t, "ra,dec\n@\n", Input{Frame: "mixed"})
	checkRefused(t, err, "needs a column")
}

func TestAnUnknownFrameStopsTheJob(t *testing.T) {
	for column, values := range map[string][2]string{
		"equinox": {"2000", "APP"}, "Equinox": {"2000", "0"}, "EQUINOX": {"J2000", "B19500"}, "frame": {"icrs", "mine"}, "radesys": {"", "altaz"}, "epoch": {"2000", "APP"},
	} {
		_, err := readTyped(t, "ra,dec,"+column+"\n@,"+values[0]+"\n@,"+values[1]+"\n", Input{})
		checkRefused(t, err, "line 3", values[1], "--frame1")
	}
	got, err := pointsOfText(t, "ra,dec,frame\n47.5,-0.21,gal\n", Input{})
	checkPoints(t, got, err, typedIn("galactic"))
}

func TestTheEquinoxInADescription(t *testing.T) {
	for description, want := range map[string]frames.Frame{
		"Right Ascension (J1975) (hours)": "j1975", "Right Ascension (1975)": "b1975", "Right Ascension 1900  (hours)": "b1900", "Hours RA (1925.0)": "b1925",
		"Right ascension (hours) (1900)": "b1900", "Right Ascension 1950 (from 2000 plates)": "b1950", "Right ascension (J1991.25)": frames.ICRS,
		"Right ascension from Smith (1975)": frames.ICRS, "Right Ascension (J2000) at epoch 1950": frames.ICRS, "RA, 1985-1989": frames.ICRS,
	} {
		if f := (schema.Field{Name: "RAh", Description: description}); frameOfPair(&f, &f) != want {
			t.Errorf("%s is in %s, want %s", description, frameOfPair(&f, &f), want)
		}
	}
	if f := (schema.Field{Name: "RA1975"}); frameOfPair(&f, &f) != "b1975" {
		t.Errorf("RA1975 is in %s", frameOfPair(&f, &f))
	}
	if f := (schema.Field{Name: "ra", Description: "RA (1983.5)"}); frameOfPair(&f, &f).IsKnown() {
		t.Error("a year that may be a date is taken for an equinox")
	}
}

func TestAStoredZeroHasNoSign(t *testing.T) {
	workbook := func(degrees schema.Type, value string) string {
		fields := []schema.Field{{Name: "RAh", Type: schema.Int32}, {Name: "RAm", Type: schema.Int32}, {Name: "DEd", Type: degrees}, {Name: "DEm", Type: schema.Float64}}
		rows := schema.NewBatch(fields)
		schema.Append(&rows[0], int32(3))
		schema.Append(&rows[1], int32(10))
		if degrees == schema.String {
			rows[2].AppendValue([]byte(value))
		} else {
			schema.Append(&rows[2], int32(0))
		}
		schema.Append(&rows[3], 12.6)
		return string(tabletest.Write(t, format.Extension(".xlsx").Writer(""), fields, rows))
	}
	read := func(file string) (contents, error) {
		return readAll(t, Input{Path: folderOf(t, map[string]string{"a": file})})
	}
	for _, file := range []string{workbook(schema.Int32, ""), `[{"RAh":3,"RAm":10,"DEd":0,"DEm":12.6}]`} {
		_, err := read(file)
		checkRefused(t, err, "cannot tell +0 from -0")
	}
	for value, dec := range map[string]float64{"-00": -0.21, "0": 0.21} {
		got, err := read(workbook(schema.String, value))
		testkit.Must(t, err)
		checkPoints(t, got.points, err, []healpix.Point{{RA: 47.5, Dec: dec}})
	}
}

func TestAMistypedFirstRowIsNoTitle(t *testing.T) {
	for _, first := range []string{"a 03:10:61 -00:12:36", "a 03:10:00 -00.12.36", "a 03:61:00 -00:61:00", "a 03:10:00", "a TBD -00:12:36", "a,03:10:61,-00:12:36"} {
		text := first + "\n" + map[bool]string{false: "b @\nc @\nd @\n", true: "b,@\nc,@\nd,@\n"}[strings.Contains(first, ",")]
		_, err := readTyped(t, text, Input{})
		checkRefused(t, err, "line 1")
		got, err := readTyped(t, text, Input{SkipBadRows: true})
		checkPoints(t, got.points, err, typedIn("icrs icrs icrs"))
	}
	_, err := pointsOfText(t, "a 47.5x -0.21\nb 47.5 -0.21\nc 47.5 -0.21\n", Input{RA: "col2", Dec: "col3"})
	checkRefused(t, err, "line 1")
	for _, title := range []string{"My targets", "Run 5", "Made 2024-01-05 12:30:45"} {
		got, err := readTyped(t, title+"\nM 1 @\nb @\n", Input{})
		checkPoints(t, got.points, err, typedIn("icrs icrs"))
	}
}

func TestATimeIsNeverThePosition(t *testing.T) {
	for _, text := range []string{
		"a 04:20:00 @\n", "a 04:20 05:00 03 10.0 -00 12.6\n", "a 04:20 05:00 03 10 00 -00 12 36\n", "a 04:20 -01:30 @\n", "a @ 04:20:00 05:00:00\n", "Name UT RA Dec note\nM 1  04:20:00 @ very faint\n",
	} {
		got, err := readTyped(t, text, Input{})
		checkPoints(t, got.points, err, typedIn("icrs"))
	}
	for _, text := range []string{"a 04:20:00 03:10:00 10:12:36\n", "a 03:10:00 10:12:36 -01:30\n"} {
		_, err := readTyped(t, text, Input{})
		checkRefused(t, err, "line 1", "several angles or times")
	}
}
