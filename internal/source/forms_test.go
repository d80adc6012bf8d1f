package source

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/source/frames"
	"github.com/skybeam-project/skybeam/internal/table/format"
	"github.com/skybeam-project/skybeam/internal/table/tabletest"
	"github.com/skybeam-project/skybeam/internal/testkit"
	"github.com/skybeam-project/skybeam/schema"
)

// inICRS relies on package frames, whose own tests have independent answers.
func inICRS(f frames.Frame, points ...healpix.Point) (converted []healpix.Point) {
	for _, p := range points {
		converted = append(converted, frames.From(f, math.NaN()).Point(p))
	}
	return converted
}

// padded is inParts with two digits in each part, and a plus sign if one is given.
func padded(value float64, plus, between string) string {
	seconds := int(math.Round(math.Abs(value) * 3600))
	if value < 0 {
		plus = "-"
	}
	return fmt.Sprintf("%s%02d%s%02d%s%02d", plus, seconds/3600, between, seconds/60%60, between, seconds%60)
}

func TestWhichFrameAHeaderGives(t *testing.T) {
	for want, fields := range map[frames.Frame][]schema.Field{
		frames.B1950: {
			{Name: "ra_b50"}, {Name: "RA50"}, {Name: "RA_B1950"}, {Name: "RA(1950)"}, {Name: "ra", Frame: "eq_FK4"}, {Name: "ra", Frame: "equinox 1950"},
			{Name: "RAdeg", Description: "Equinox=B1950, Epoch=J2000"}, {Name: "coord3 (FK4,B1950/1950)"},
		},
		"b1900":              {{Name: "RA1900"}, {Name: "RAh", Description: "Hours RA, equinox B1900, epoch 1900.0"}, {Name: "ra", Frame: "eq_FK4 B1900"}},
		"j1975":              {{Name: "ra", Frame: "equinox J1975"}, {Name: "coord1 (FK5,J2000/1975)"}},
		frames.Galactic:      {{Name: "GLON"}, {Name: "coord4 (Gal,J2000/2000)"}},
		frames.Ecliptic:      {{Name: "ecl_lon"}, {Name: "x", UCD: "pos.ecliptic.lon"}, {Name: "c.lon", Frame: "ecl_FK5"}},
		frames.Supergalactic: {{Name: "SGL"}},
		frames.ICRS:          {{Name: "RAJ2000", Description: "from B1950"}, {Name: "ra", Description: "(ICRS) at Ep=1950"}, {Name: "coord1 (ICRS,J2000/2000)"}},
	} {
		for _, f := range fields {
			if got := frameOfPair(&f, &f); got != want {
				t.Errorf("%+v is in %s, want %s", f, got, want)
			}
		}
	}
}

func TestOneColumnWithBothCoordinates(t *testing.T) {
	forms := []func(p healpix.Point) string{
		func(p healpix.Point) string { return padded(p.RA/15, "", " ") + " " + padded(p.Dec, "+", " ") },
		func(p healpix.Point) string { return inParts(p.RA/15, " ") + "  " + inParts(p.Dec, " ") },
		func(p healpix.Point) string { return inParts(p.RA/15, ":") + ", " + inParts(p.Dec, ":") },
		func(p healpix.Point) string { return padded(p.RA/15, "", ":") + padded(p.Dec, "+", ":") },
		func(p healpix.Point) string { return "J" + padded(p.RA/15, "", "") + padded(p.Dec, "+", "") },
		func(p healpix.Point) string { return fmt.Sprintf("(%.9f, %.9f)", p.RA, p.Dec) },
		func(p healpix.Point) string { return fmt.Sprintf("%.9f %.9e", p.RA, p.Dec) },
	}
	seeded(t, 28, func(t *testing.T, r *rand.Rand) {
		want, form := stars(r, 1+r.IntN(30)), oneOf(r, forms...)
		table := func(name string) string {
			return linesOf("id;"+name+";z", want, func(i int, p healpix.Point) string { return fmt.Sprint("s", i, ";", form(p), ";0.1") })
		}
		got, err := pointsOfText(t, table(oneOf(r, "Coord", "RA Dec", "RA/Dec (J2000)", "position", "coordinates_icrs")), Input{})
		checkPoints(t, got, err, want)
		got, err = pointsOfText(t, table("where"), Input{RA: "where", Dec: oneOf(r, "", "where")})
		checkPoints(t, got, err, want)
	})
}

func TestPackedPositions(t *testing.T) {
	seeded(t, 10, func(t *testing.T, r *rand.Rand) {
		want := stars(r, 3+r.IntN(30))
		text := linesOf("ra,dec", want, func(_ int, p healpix.Point) string {
			return padded(p.RA/15, "", "") + ".0," + padded(p.Dec, oneOf(r, "", "+"), "")
		})
		got, err := pointsOfText(t, text, Input{})
		checkPoints(t, got, err, want)
		got, err = pointsOfText(t, strings.NewReplacer("\n0", "\n", ",-00", ",-").Replace(text), Input{Unit: "hhmmss"})
		checkPoints(t, got, err, want)
	})
	_, err := pointsOfText(t, "ra,dec\n31020.5,-1230\n", Input{})
	checkRefused(t, err, "--unit1 hhmmss")
	_, err = pointsOfText(t, "ra,dec\n101020,101230\n111020,111230\n10.5,20.5\n", Input{})
	checkRefused(t, err, "line 4", "leading zeros")
}

func TestOptionsNameTheParts(t *testing.T) {
	want := []healpix.Point{{RA: 47.5, Dec: -0.21}}
	got, err := pointsOfText(t, "a,b,c,d,e,f\n3,10,0,-00,12,36\n", Input{RA: "a,b,c", Dec: "d,e,f"})
	checkPoints(t, got, err, want)
	got, err = pointsOfText(t, "s,3,10,-,0,12,36\n", Input{RA: "col2,col3", Dec: "col4,col5,col6,col7"})
	checkPoints(t, got, err, want)
	_, err = pointsOfText(t, "a,b,dec\n3,10,0\n", Input{RA: "a,b"})
	checkRefused(t, err, "needs both")
}

func TestTheOneSexagesimalPairOfAHeaderlessTable(t *testing.T) {
	for _, text := range []string{"a b\t03 10 00\t-00 12 36\t1.5\n", "1,03:10:00,-00:12:36\n", "a;03 10 00 -00 12 36;1;2\n"} {
		got, err := pointsOfText(t, text, Input{})
		checkPoints(t, got, err, []healpix.Point{{RA: 47.5, Dec: -0.21}})
	}
	_, err := pointsOfText(t, "03:10:00,-00:12:36,03:07:00,-00:23:00\n", Input{})
	checkRefused(t, err, "go by number")
}

func TestPlaceholdersAreNoPosition(t *testing.T) {
	for _, text := range []string{
		"ra,dec\n10,20\n-999,-999\n", "ra,dec\n00:40:00,20:00:00\n999,999\n", "ra_h,dec\n0.66666667,20\n-9999.0,-9999.0\n",
		"ra,dec\n10,20\n99.99,99.99\n", "ra,dec\n10,20\n,-999\n", "RAh,RAm,DEd,DEm\n0,40,20,0\n-999,-999,-999,-999\n", "ra,dec\n004000,200000\n999999,999999\n",
	} {
		got, err := pointsOfText(t, text, Input{})
		if err != nil || len(got) != 2 || !got[1].IsNaN() {
			t.Fatalf("%q: %v, %v", text, got, err)
		}
		checkPoints(t, got[:1], err, []healpix.Point{{RA: 10, Dec: 20}})
	}
	_, err := pointsOfText(t, "ra,dec\n10,20\n10,-999\n", Input{})
	checkRefused(t, err, "line 3", "--skip-bad-rows")
}

func TestBadRowsAreLeftOutAndCounted(t *testing.T) {
	seeded(t, 12, func(t *testing.T, r *rand.Rand) {
		all, sexagesimal := stars(r, oneOf(r, 40, 20_000)), r.IntN(2) == 0
		var want []healpix.Point
		var bad []int
		text := linesOf("id,ra,dec", all, func(i int, p healpix.Point) string {
			if i > 2 && r.IntN(10) == 0 || i == 30 {
				bad = append(bad, i)
				return fmt.Sprint(i, ",", oneOf(r, "10,95", "x,y", "1,2,3", "7", "800,0"))
			} else if want = append(want, p); sexagesimal {
				return fmt.Sprint(i, ",", inParts(p.RA/15, ":"), ",", inParts(p.Dec, ":"))
			}
			return fmt.Sprint(i, ",", inDegrees(i, p))
		})
		folder := folderOf(t, map[string]string{"a.csv": text})
		_, err := readAll(t, Input{Path: folder})
		checkRefused(t, err, "--skip-bad-rows")
		got, err := readAll(t, Input{Path: folder, SkipBadRows: true})
		checkPoints(t, got.points, err, want)
		if f := got.faults; f.BadRows != int64(len(bad)) || !strings.Contains(f.FirstBadRow, fmt.Sprintf("line %d:", bad[0]+2)) {
			t.Errorf("%+v, want %d from line %d", f, len(bad), bad[0]+2)
		}
	})
}

func TestAStrayMarkInAVOTableIsNullUnlessItIsUsed(t *testing.T) {
	folder := folderOf(t, map[string]string{"a.vot": `<VOTABLE><TABLE><FIELD name="ra" datatype="double"/><FIELD name="dec" datatype="double"/>` +
		`<FIELD name="v" datatype="double"/><DATA><TABLEDATA><TR><TD>1</TD><TD>2</TD><TD>|</TD></TR></TABLEDATA></DATA></TABLE></VOTABLE>`})
	got, err := readAll(t, Input{Path: folder})
	if err != nil || !slices.Equal(got.values["v"], []string{"~"}) || got.faults.UnreadableValues != 1 {
		t.Errorf("%v, %+v: %v", got.values, got.faults, err)
	}
	_, err = readAll(t, Input{Path: folder, Where: "v > 0"})
	checkRefused(t, err, "not a number")
}

func TestALateEquinoxIsNeverPassedOver(t *testing.T) {
	text := "ra,dec,equinox\n" + strings.Repeat("100,20,2000\n", 30_000) + "100,20,1950\n"
	_, err := pointsOfText(t, text, Input{})
	checkRefused(t, err, "line 30002", "--frame1 mixed")
	got, err := readAll(t, Input{Path: folderOf(t, map[string]string{"a.csv": text}), Frame: "mixed"})
	testkit.Must(t, err)
	checkPoints(t, got.points[29_999:], err, append([]healpix.Point{{RA: 100, Dec: 20}}, inICRS(frames.B1950, healpix.Point{RA: 100, Dec: 20})...))
	if ra := got.values["ra"][30_000]; ra != "100.0" {
		t.Errorf("the column has become %s", ra)
	}
}

func TestAnEpochInADescription(t *testing.T) {
	for description, want := range map[string]string{
		"Right ascension (ICRS) at Ep=2015.5": "J2015.5", "RA (FK5) Equinox=J2000.0, Epoch=J2000, proper motions taken into account": "J2000",
		"RA (ICRS, Epoch=J1991.25)": "J1991.25", "RA at Ep=1997-2001": "", "RA at the mean epoch": "",
		"Hours RA, equinox 1950.0, epoch 1983.5": "J1983.5", "RA (epoch 2000)": "",
	} {
		got, err := readAll(t, Input{Path: folderOf(t, map[string]string{"a.ecsv": ecsvOf(fmt.Appendf(nil,
			"datatype:\n- {name: ra, datatype: float64, description: %q}\n- {name: dec, datatype: float64}", description), "ra dec\n1 2\n")})})
		if err != nil || got.Fields[0].Epoch != want {
			t.Errorf("%s: %+v, %v", description, got.Catalog, err)
		}
	}
}

func TestACDSTableIsReadWithTheReadMeOfItsOwnFolder(t *testing.T) {
	const readMe = "Byte-by-byte Description of file: a.dat\n------\n 1- 2 I2 deg RAdeg\n 3- 4 I2 deg DEdeg\n------\n"
	folder := folderOf(t, map[string]string{"ReadMe": readMe, "a.dat": "1020\n", "below/a.dat": "1020\n"})
	got, err := readAll(t, Input{Path: folder + "/a.dat"})
	checkPoints(t, got.points, err, []healpix.Point{{RA: 10, Dec: 20}})
	_, err = readAll(t, Input{Path: folder + "/below/a.dat"})
	checkRefused(t, err, "--ra1")
}

func TestAColumnWithNoTypeTakesThatOfAnotherFile(t *testing.T) {
	shard := func(last schema.Field) string {
		fields := []schema.Field{{Name: "ra", Type: schema.Float64}, {Name: "dec", Type: schema.Float64}, last}
		rows := schema.NewBatch(fields)
		schema.Append(&rows[0], 1.0)
		schema.Append(&rows[1], 2.0)
		if last.Type == schema.String {
			rows[2].AppendValue([]byte("g"))
		} else {
			rows[2].AppendNull()
		}
		return string(tabletest.Write(t, format.Parquet.Writer(""), fields, rows))
	}
	untyped := shard(schema.Field{Name: "band", Type: schema.Int32, Nullable: true, Logical: schema.Logical{Kind: "null"}})
	got, err := readAll(t, Input{Path: folderOf(t, map[string]string{"a": untyped, "b": shard(schema.Field{Name: "band", Type: schema.String}), "c": untyped})})
	if err != nil || !slices.Equal(got.values["band"], []string{"~", "g", "~"}) {
		t.Errorf("%v: %v", got.values, err)
	}
}
