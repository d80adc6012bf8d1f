package source

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/source/frames"
	"github.com/skybeam-project/skybeam/schema"
)

func TestTheBestPairWinsInAnyOrder(t *testing.T) {
	pair := func(ra, dec, unit, ucd string) [2]schema.Field {
		fields := [2]schema.Field{{Name: ra, Type: schema.Float64, Unit: unit}, {Name: dec, Type: schema.Float64, Unit: unit}}
		if ucd != "" {
			fields[0].UCD, fields[1].UCD = fmt.Sprintf(ucd, "ra"), fmt.Sprintf(ucd, "dec")
		}
		return fields
	}
	bestFirst := [][2]schema.Field{
		pair("match_ra", "match_dec", "deg", "pos.eq.%s;meta.main"),
		pair("RA_d", "DEC_d", "deg", "pos.eq.%s;meta.main"),
		pair("X:alpha", "X:delta", "deg", "POS.EQ.%s;META.MAIN"),
		pair("east", "north", "", "pos.eq.%s"),
		pair("ra_fit", "dec_fit", "deg", ""),
		pair("RAJ2000", "DEJ2000", "", ""),
		pair("ra_H", "dec_H", "", ""),
		pair("alpha", "delta", "", ""),
		pair("glon", "glat", "", ""),
	}
	seeded(t, 60, func(t *testing.T, r *rand.Rand) {
		best := r.IntN(len(bestFirst))
		fields := []schema.Field{{Name: "ra_err", Type: schema.Float64}, {Name: "dec_alone", Type: schema.Float64}}
		for i, p := range bestFirst[best:] {
			if i == 0 || r.IntN(2) == 0 {
				fields = append(fields, p[:]...)
			}
		}
		r.Shuffle(len(fields), func(i, j int) { fields[i], fields[j] = fields[j], fields[i] })
		p, err := Spec{}.findPosition(fields)
		if want := bestFirst[best]; err != nil || fields[p.RA.Field].Name != want[0].Name || fields[p.Dec.Field].Name != want[1].Name || p.RA.Unit != healpix.Degree {
			t.Errorf("of %v it took %+v, %v; want %s", schema.Names(fields), p, err, want[0].Name)
		}
	})
}

func TestSplitPositions(t *testing.T) {
	seeded(t, 20, func(t *testing.T, r *rand.Rand) {
		want := stars(r, 1+r.IntN(30))
		header := oneOf(r, "RA_hr,RA_min,RA_sec,Dec_deg,Dec_min,Dec_sec", "RA,,,Dec,,", "RAh,RAm,RAs,DE-,DEd,DEm,DEs", "ra,m,s,dec,m,s",
			"RA (h),RA (m),RA (s),Dec sign,Dec (deg),Dec (arcmin),Dec (arcsec)", "RA,Unnamed: 2,Unnamed: 3,Dec,Unnamed: 5,Unnamed: 6")
		text := linesOf("id,"+header+",mag", want, func(i int, p healpix.Point) string {
			dec := inParts(p.Dec, ",")
			if strings.Count(header, ",") == 6 {
				dec = map[bool]string{true: "-,", false: "+,"}[p.Dec < 0] + strings.TrimPrefix(dec, "-")
			}
			return fmt.Sprint(i, ",", inParts(p.RA/15, ","), ",", dec, ",12.5")
		})
		got, err := pointsOfText(t, text, Input{})
		checkPoints(t, got, err, want)
	})
}

func TestPartsThatCannotBeTrusted(t *testing.T) {
	for text, phrase := range map[string]string{
		"ra,a,b,dec,c,d\n3,10,20.5,-4,12,30\n":                    "look like minutes and seconds",
		"RAh,RAm,DEd,fraction\n3,10,-4,12\n":                      "no column is named as its minutes",
		"RAh,RAm,DEd,DEm\n3,10,-4,12\n3,75,-4,12\n":               "line 3: RAm is 75",
		"RAh,RAm,DE-,DEd,DEm\n3,10,?,4,12\n":                      "a sign must be",
		"|RAh|RAm|DEd|DEm|\n|i  |i  |i  |i  |\n 3   10  -0  12\n": "cannot tell +0 from -0",
	} {
		_, err := pointsOfText(t, text, Input{})
		checkRefused(t, err, phrase)
	}
	for _, text := range []string{"ra,dec,m\n10,20,15\n", "ra,ra_min,ra_max,dec,dec_min,dec_max\n10,9,11,20,19,21\n",
		"DEs,DEm,DEd,RAs,RAm,RAh\n0,0,20,0,40,0\n", "ra,dec,RAh,RAm,DEd,DEm\n10,20,0,40,20,0\n"} {
		got, err := pointsOfText(t, text, Input{})
		checkPoints(t, got, err, []healpix.Point{{RA: 10, Dec: 20}})
	}
}

func TestATwinGivesTheUnit(t *testing.T) {
	seeded(t, 24, func(t *testing.T, r *rand.Rand) {
		want, unit := stars(r, 1+r.IntN(9)), oneOf(r, [2]healpix.Angle{1, 1}, [2]healpix.Angle{15, 1}, [2]healpix.Angle{healpix.Radian, healpix.Radian})
		names := "ra,dec," + oneOf(r, "RA_STRING,DEC_STRING", "ra_hms,dec_dms", "rastr,decstr")
		table := func(shift float64) string {
			return linesOf(names, want, func(_ int, p healpix.Point) string {
				return fmt.Sprintf("%.11f,%.11f,%s,%s", p.RA/float64(unit[0]), p.Dec/float64(unit[1]), inParts(p.RA/15, ":"), inParts(p.Dec+shift, ":"))
			})
		}
		got, err := pointsOfText(t, table(0), Input{})
		checkPoints(t, got, err, want)
		_, err = pointsOfText(t, table(0.3+r.Float64()), Input{})
		checkRefused(t, err, "give other places", "--ra1")
	})
}

func TestOnlyAnUnprovenUnitIsAssumed(t *testing.T) {
	for text, want := range map[string]bool{
		"ra,dec\n1,2\n": true, "ra,dec,ra_host,dec_host\n1,2,09:00:00,+40:00:00\n": true,
		"ra,dec\ndeg,deg\n1,2\n": false, "RAdeg,DEdeg\n1,2\n": false, "match_ra,match_dec\n1,2\n": false, "ra,dec\n1:00,2:00\n": false,
		"ra,dec,ra_str,dec_str\n1,2,00:04:00,02:00:00\n": false, "l,b\n1,2\n": false,
	} {
		got, err := readAll(t, Input{Path: folderOf(t, map[string]string{"a.csv": text})})
		if err != nil || got.Position.IsAssumed() != want {
			t.Errorf("%q: %v; want assumed to be %v", text, err, want)
		}
	}
}

func TestAFullPairBeatsAnEmptyOne(t *testing.T) {
	seeded(t, 12, func(t *testing.T, r *rand.Rand) {
		want, every := stars(r, 20+r.IntN(900)), 4+r.IntN(9)
		table := func(names string, shift float64) string {
			return linesOf(names, want, func(i int, p healpix.Point) string {
				if i%every != 1 {
					return ",," + inDegrees(i, p)
				}
				return inDegrees(i, healpix.Point{RA: p.RA, Dec: p.Dec + shift}) + "," + inDegrees(i, p)
			})
		}
		got, err := pointsOfText(t, table(oneOf(r, "ra,dec,ra_opt,dec_opt", "ra_1,dec_1,ra_2,dec_2"), 0.001), Input{})
		checkPoints(t, got, err, want)
		_, err = pointsOfText(t, table("ra,dec,ra_field,dec_field", 2), Input{})
		checkRefused(t, err, "empty in most rows", "--ra1")
	})
}

func TestAnOldEquinoxIsConverted(t *testing.T) {
	seeded(t, 20, func(t *testing.T, r *rand.Rand) {
		want := stars(r, 2+r.IntN(20))
		old, words := r.IntN(len(want)), oneOf(r, [3]string{"Equinox", "J2000", "B1950"}, [3]string{"EQUINOX", "2000.0", "1950.0"},
			[3]string{"equinox", "", "J1975"}, [3]string{"Epoch", "2000", "1950"}, [3]string{"frame", "icrs", "fk4"})
		text := linesOf("ra,dec,"+words[0], want, func(i int, p healpix.Point) string {
			return inDegrees(i, p) + "," + map[bool]string{false: words[1], true: words[2]}[i == old]
		})
		converted := slices.Clone(want)
		converted[old] = inICRS(map[bool]frames.Frame{false: frames.B1950, true: "j1975"}[words[2] == "J1975"], want[old])[0]
		got, err := pointsOfText(t, text, Input{})
		checkPoints(t, got, err, converted)
		got, err = pointsOfText(t, text, Input{Frame: "icrs"})
		checkPoints(t, got, err, want)

		rows := linesOf("ra,dec", want, inDegrees)
		got, err = pointsOfText(t, oneOf(r, "# Coordinates are B1950", "# equinox: 1950.0", "Positions (FK4)", "#B1950")+"\n"+rows, Input{})
		checkPoints(t, got, err, inICRS(frames.B1950, want...))
		got, err = pointsOfText(t, "# Equinox = J1975\n"+rows, Input{})
		checkPoints(t, got, err, inICRS("j1975", want...))
		got, err = pointsOfText(t, oneOf(r, "# positions near PSR B1950+08", "# coordinates precessed from B1950 to J2000", "# equinox 2000", "# plates of 1950")+"\n"+rows, Input{})
		checkPoints(t, got, err, want)
	})
	for _, text := range []string{"ra,dec,equinox,RAJ2000,DEJ2000\n9,19,B1950,10,20\n", "ra,dec,epoch\n10,20,1950.4\n", "ra,dec,frame\n10,20,1950\n"} {
		got, err := pointsOfText(t, text, Input{})
		checkPoints(t, got, err, []healpix.Point{{RA: 10, Dec: 20}})
	}
}

func TestSignsUnderAnyName(t *testing.T) {
	seeded(t, 24, func(t *testing.T, r *rand.Rand) {
		want, signs := stars(r, 1+r.IntN(30)), oneOf(r, [2]string{"+", "-"}, [2]string{"N", "S"}, [2]string{"", "-"}, [2]string{"1", "-1"})
		header := "RAh,RAm,RAs," + oneOf(r, "", "NS", "hemisphere", "DE_", "DE.") + ",DEd,DEm,DEs"
		got, err := pointsOfText(t, linesOf(header, want, func(_ int, p healpix.Point) string {
			sign := map[bool]string{false: signs[0], true: signs[1]}[p.Dec < 0]
			return inParts(p.RA/15, ",") + "," + sign + "," + strings.TrimPrefix(inParts(p.Dec, ","), "-")
		}), Input{})
		checkPoints(t, got, err, want)
	})
	for _, text := range []string{"RAh,RAm,DEd,DEm,DEs,sign\n1,0,20,0,0,-\n", "RAh,RAm,note,DEd,DEm\n1,0,x,-20,0\n"} {
		got, err := pointsOfText(t, text, Input{})
		checkPoints(t, got, err, []healpix.Point{{RA: 15, Dec: -20}})
	}
}

func TestScaledSecondsAreNotLeftOut(t *testing.T) {
	_, err := pointsOfText(t, "RAh,RAm,RAds,DE-,DEd,DEm,DEs\n3,10,205,-,4,12,30\n", Input{})
	checkRefused(t, err, "RAds counts fractions of a second")
}

func TestACoarsePairDoesNotStandInForASparseOne(t *testing.T) {
	seeded(t, 6, func(t *testing.T, r *rand.Rand) {
		shift := 0.003 + 0.09*r.Float64()
		_, err := pointsOfText(t, linesOf("ra,dec,tile_ra,tile_dec", stars(r, 40), func(i int, p healpix.Point) string {
			return map[bool]string{false: ",", true: inDegrees(i, p)}[i%4 == 0] + "," + inDegrees(i, healpix.Point{RA: p.RA, Dec: p.Dec + shift})
		}), Input{})
		checkRefused(t, err, "empty in most rows", "--ra1")
	})
}

func TestAUsersOwnMatchIsNoJoin(t *testing.T) {
	got, err := pointsOfText(t, "ra,dec,match_ra,match_dec\n10,20,10.01,20\n30,40,,\n", Input{})
	checkPoints(t, got, err, []healpix.Point{{RA: 10, Dec: 20}, {RA: 30, Dec: 40}})
	got, err = pointsOfText(t, "ra,dec,match_ra,match_dec\n10,20,10,20\n,,30,40\n", Input{})
	checkPoints(t, got, err, []healpix.Point{{RA: 10, Dec: 20}, {RA: 30, Dec: 40}})
}

func TestRemarksThatGiveNoOldEquinox(t *testing.T) {
	for _, text := range []string{"# Positions precessed from B1950\nra,dec\n10,20\n", "# Positions: epoch B1950, equinox 2000\nra,dec\n10,20\n",
		"# ra1950: RA (B1950)\nra1950,dec1950,ra,dec\n9,19,10,20\n"} {
		got, err := pointsOfText(t, text, Input{})
		checkPoints(t, got, err, []healpix.Point{{RA: 10, Dec: 20}})
	}
	for _, text := range []string{"# RA (B1950)\nra1950,dec1950\n9,19\n", "# Positions precessed from 1900 to B1950\nra,dec\n9,19\n"} {
		got, err := pointsOfText(t, text, Input{})
		checkPoints(t, got, err, inICRS(frames.B1950, healpix.Point{RA: 9, Dec: 19}))
	}
}

func TestDegreesComeBeforeTheirRoundedForms(t *testing.T) {
	for _, text := range []string{"RAh,RAm,DE-,DEd,DEm,RAdeg,DEdeg\n1,0,+,20,0,15.001,20.001\n", "RAhms,DEdms,RAdeg,DEdeg\n01 00 00,+20 00 04,15.001,20.001\n",
		"RAh,RAm,RAs,DEd,DEm,DEs,_RAJ2000,_DEJ2000\n0,57,20,19,43,50,15.001,20.001\n", "RAh,RAm,RAds,DEd,DEm,DEs,RAdeg,DEdeg\n1,0,2,20,0,4,15.001,20.001\n"} {
		got, err := pointsOfText(t, text, Input{})
		checkPoints(t, got, err, []healpix.Point{{RA: 15.001, Dec: 20.001}})
	}
}
