package source

import (
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/schema"
	"github.com/skybeam-project/skybeam/schema/option"
)

func TestWhichColumnsAreThePosition(t *testing.T) {
	// A column is "name/unit/ucd/description/frame".
	for columns, want := range map[string]string{
		"ra_error dec_error pmra pmdec RA Dec":            "RA Dec",
		"e_RAJ2000 e_DEJ2000 pm_ra pm_dec ra_off dec_off": "cannot tell",
		"ra/mas dec/mas": "cannot tell",
		"ra//stat.error;pos.eq.ra dec//stat.error;pos.eq.dec":             "cannot tell",
		"ra dec x//pos.eq.ra y//pos.eq.dec":                               "x y",
		"a//pos.eq.ra b//pos.eq.dec x//POS_EQ_RA_MAIN y//POS_EQ_DEC_MAIN": "x y",
		"ra dec ra_fit/deg dec_fit/deg":                                   "ra_fit dec_fit",
		"ra_2 ra_1 dec_1 dec_2":                                           "ra_2 dec_2",
		"RA(hours) Dec(deg)":                                              "RA(hours) Dec(deg)",
		"RAh/h/pos.eq.ra RAm/min/pos.eq.ra DEd/deg/pos.eq.dec":            "RAh DEd",
		"alpha RA DEC":                 "RA DEC",
		"alpha delta ra_gaia dec_gaia": "ra_gaia dec_gaia",
		"alpha dec":                    "alpha dec",
		"ra_H dec_H RAJ2000 DEJ2000":   "RAJ2000 DEJ2000",
		"ra_h ra_deg dec_deg":          "ra_h dec_deg",
		"ra dec RA_d//pos.eq.ra;meta.main DEC_d//pos.eq.dec;meta.main": "RA_d DEC_d",
		"ra x//pos.eq.ra dec//pos.eq.dec":                              "x dec",
		"ra_1//pos.eq.ra dec_1 ra_2 dec_2//pos.eq.dec":                 "ra_1 dec_1",
		"ra_1 dec_2": "cannot tell",
		"ra//phot.mag dec//phot.mag ra_fit dec_fit":                            "ra_fit dec_fit",
		"ra dec match_ra match_dec":                                            "match_ra match_dec",
		"ra//pos.eq.ra;meta.main dec//pos.eq.dec;meta.main match_ra match_dec": "ra dec",
		"ra//pos.eq.ra;meta.main dec//pos.eq.dec;meta.main match_ra//pos.eq.ra;meta.main match_dec//pos.eq.dec;meta.main": "match_ra match_dec",
		"RA1950//pos.eq.ra;meta.main DE1950//pos.eq.dec;meta.main _RA.icrs _DE.icrs":                                      "_RA.icrs _DE.icrs",
		"RAB1950 DEB1950 GLON GLAT":       "RAB1950 DEB1950",
		"ra_50 dec_50":                    "percentile",
		"elon elat glon glat":             "glon glat",
		"rad ra dec":                      "ra dec",
		"QSO RAD DECD":                    "RAD DECD",
		"rad dec":                         "cannot tell",
		"X_IMAGE Y_IMAGE X_WORLD Y_WORLD": "X_WORLD Y_WORLD",
		"RAJ DECJ":                        "RAJ DECJ",
		"x_or_RA y_or_Dec":                "x_or_RA y_or_Dec",
		"elon///B1950 elat":               "ecliptic of B1950",
		"c.lon////geocentrictrueecliptic c.lat////geocentrictrueecliptic":                   "cannot convert",
		"RA(arcsec) Dec(arcsec) ra_mas dec_mas ra_pix_1 dec_pix_1 ra_arcmin_x dec_arcmin_x": "cannot tell",
		"RA(arcsec) Dec(arcsec) RA_centre Dec_centre":                                       "RA_centre Dec_centre",
		"RAJ2000///FK5,epoch=B1950 DEJ2000":                                                 "RAJ2000 DEJ2000",
		"l b ra dec":                                                                        "ra dec",
		"l b":                                                                               "l b",
		"L B":                                                                               "cannot tell",
	} {
		var fields []schema.Field
		for column := range strings.FieldsSeq(columns) {
			parts := strings.Split(column+"////", "/")
			fields = append(fields, schema.Field{Name: parts[0], Type: schema.Float64, Unit: parts[1], UCD: parts[2], Description: parts[3], Frame: parts[4]})
		}
		p, err := Spec{}.findPosition(fields)
		got := fields[p.RA.Field].Name + " " + fields[p.Dec.Field].Name
		if (err == nil && got != want) || (err != nil && (!strings.Contains(err.Error(), want) || strings.Contains(columns, want+" "))) {
			t.Errorf("%s: took %s, %v; want %s", columns, got, err, want)
		}
	}
}

func pointsOfText(t *testing.T, text string, input Input) ([]healpix.Point, error) {
	input.Path = filepath.Join(folderOf(t, map[string]string{"stars.csv": text}), "stars.csv")
	got, err := readAll(t, input)
	return got.points, err
}

func TestUnitsAndFrames(t *testing.T) {
	centre := healpix.Point{RA: 266.4049948, Dec: -28.9361740} // of the Galaxy, by the Hipparcos matrix
	for _, c := range []struct {
		text  string
		input Input
		want  healpix.Point
	}{
		{"ra,dec\n12:30:00,-00:30:00\n", Input{}, healpix.Point{RA: 187.5, Dec: -0.5}},
		{"ra,dec\ndeg,deg\n12 30 00,+00 30\n", Input{}, healpix.Point{RA: 187.5, Dec: 0.5}},
		{"ra,dec\n12:30:00,1\n", Input{Unit: "deg"}, healpix.Point{RA: 12.5, Dec: 1}},
		{"ra,dec\n12d30m,1d\n", Input{}, healpix.Point{RA: 12.5, Dec: 1}},
		{"ra,dec\n12.5,10\n", Input{Unit: "hour"}, healpix.Point{RA: 187.5, Dec: 10}},
		{"ra_h,dec_deg\n12.5,10\n", Input{}, healpix.Point{RA: 187.5, Dec: 10}},
		{"ra (rad),dec (rad)\n3.141592653589793,0\n", Input{}, healpix.Point{RA: 180}},
		{"ra_rad_1,dec_rad_1\n3.141592653589793,0\n", Input{}, healpix.Point{RA: 180}},
		{"glon,glat\n0,0\n", Input{}, centre},
		{"x,y\n0,0\n", Input{RA: "x", Dec: "y", Frame: "galactic"}, centre},
		{"ra,dec,l,b\n1,2,00:00,00:00\n", Input{RA: "l", Dec: "b"}, centre},
		{"ra,dec,l,b\n1,2,5,90\n", Input{Frame: "galactic"}, healpix.Point{RA: 192.85948, Dec: 27.12825}},
		{"a 1 2\n", Input{RA: "col3", Dec: "col2"}, healpix.Point{RA: 2, Dec: 1}},
	} {
		points, err := pointsOfText(t, c.text, c.input)
		if err != nil || len(points) != 1 || healpix.Separation(points[0], c.want).Arcsec() > 1e-3 {
			t.Errorf("%q: %v, %v; want %v", c.text, points, err, c.want)
		}
	}
}

func TestAmbiguousUnits(t *testing.T) {
	sky := func(rows int, width, height float64) string {
		var text strings.Builder
		text.WriteString("ra,dec\n")
		for i := range rows {
			fmt.Fprintf(&text, "%.6f,%.6f\n", width*float64(i)/float64(rows), height*math.Sin(float64(i)))
		}
		return text.String()
	}
	for text, flag := range map[string]string{
		sky(50, 24, 80): "--unit1 hour", sky(200_000, 24, 80): "--unit1 hour", sky(50, 6.28, 1.5): "--unit1 rad", "ra,dec\n187:30:00,1\n": "--unit1 deg",
		sky(50, 24, 1): "", sky(50, 3, 1): "", sky(130_000, 360, 80): "",
	} {
		if _, err := pointsOfText(t, text, Input{}); (err == nil) != (flag == "") || (err != nil && !strings.Contains(option.Flags.Text(err), flag)) {
			t.Errorf("%.50q: the error is %v, want %q", text, err, flag)
		}
	}
}
