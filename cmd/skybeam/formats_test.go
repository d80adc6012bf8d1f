package main

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/skybeam-project/skybeam/internal/testkit"
	"github.com/skybeam-project/skybeam/pipelines/info"
)

// realList returns the folder of real catalogues, and the rows of a list in it.
func realList(t *testing.T, name string) (folder string, rows [][]string) {
	path := testkit.Shared(t, "catalogs/"+name)
	text, err := os.ReadFile(path)
	testkit.Must(t, err)
	for line := range strings.Lines(string(text)) {
		rows = append(rows, strings.Split(strings.TrimRight(line, "\n"), "\t"))
	}
	return filepath.Dir(path), rows[1:]
}

func TestRealCataloguesOpen(t *testing.T) {
	folder, rows := realList(t, "MANIFEST.tsv")
	for _, row := range rows {
		path, format, count, ra, dec, unit := row[0], row[1], row[2], row[3], row[4], row[5]
		args := []string{"info", filepath.Join(folder, path), "--json", "--accept-overflow"}
		switch {
		case format == "HATS margin" || strings.Contains(path, "NOPOS"): // the second has ra and dec, though the list gives none
			continue
		case strings.HasPrefix(format, "headerless"):
			args = append(args, "--ra1", ra, "--dec1", dec)
		case strings.Contains(unit, "GALACTIC"): // the list has l and b as they stand
			args = append(args, "--frame1", "icrs")
		}
		outcome := testkit.Run(t, args...)
		var got info.Result
		if err := json.Unmarshal([]byte(outcome.Stdout), &got); err != nil || strconv.FormatInt(got.Rows, 10) != count {
			t.Errorf("%s: %d rows, want %s: %s", path, got.Rows, count, outcome.Stderr)
		} else if ra == "" && (outcome.Status != failed || !strings.Contains(outcome.Stderr, "--ra1")) {
			t.Errorf("%s has no position: %+v", path, outcome)
		} else if ra != "" && (got.First == nil || !strings.HasPrefix(got.Position, ra+" and "+dec)) {
			t.Errorf("%s: the position is %q, want %s and %s: %s", path, got.Position, ra, dec, got.Problem)
		}
		for axis, degrees := range got.First {
			if want, _ := strconv.ParseFloat(row[9+axis], 64); math.Abs(degrees-want) > 1e-9 {
				t.Errorf("%s: the first position is %v, want %v", path, got.First, row[9:11])
			}
		}
	}
}

func TestRealOverlaps(t *testing.T) {
	folder, rows := realList(t, "OVERLAP.tsv")
	for _, row := range slices.DeleteFunc(rows, func(row []string) bool { return filepath.Ext(row[0]) == "" }) {
		outcome := testkit.Succeed(t, "match", filepath.Join(folder, "pairs", row[0]), filepath.Join(folder, "pairs", row[1]), "--radius", row[2], "--find", "best1")
		if got := strconv.Itoa(strings.Count(outcome.Stdout, "\n") - 1); got != row[5] {
			t.Errorf("%s: %s rows have a neighbour, want %s", row[0], got, row[5])
		}
	}
}

func TestStandardInput(t *testing.T) {
	folder := t.TempDir()
	cmd := testkit.Command(t, "match", "-", "-", "--staging", folder)
	cmd.Stdin = strings.NewReader("id,ra,dec\n007,1.5,2.5\n")
	const want = "id_1,ra_1,dec_1,id_2,ra_2,dec_2,sep_arcsec\n007,1.5,2.5,007,1.5,2.5,0.0\n"
	if got := testkit.Start(t, cmd)(); got.Stdout != want {
		t.Errorf("%+v, want %q", got, want)
	}
	if left, _ := os.ReadDir(folder); len(left) > 0 {
		t.Errorf("staging still has %v", left)
	}
}

func TestEveryOutputCanBeMatchedAgain(t *testing.T) {
	folder := t.TempDir()
	stars := filepath.Join(folder, "stars#1.csv")
	text := "ra,dec,id\n" + strings.Repeat("50,50,1\n", 2) + strings.Repeat(",,2\n", 9000) + "1.5,2.5,word\n"
	testkit.Must(t, os.WriteFile(stars, []byte(text), 0o600))
	for _, name := range []string{"a.csv.gz", "a.tsv", "a.ecsv", "a.vot", "a.fits#1", "a.parquet"} {
		out := filepath.Join(folder, name)
		testkit.Succeed(t, "match", stars, stars, "-o", strings.TrimSuffix(out, "#1"))
		lines := strings.Split(testkit.Succeed(t, "match", out, out).Stdout, "\n")
		names := strings.Split(lines[0], ",")
		slices.Sort(names)
		if len(slices.Compact(names)) != 15 || len(lines) != 1+4*4+1+1 || !slices.Contains(lines, strings.Repeat("1.5,2.5,word,1.5,2.5,word,0.0,", 2)+"0.0") {
			t.Errorf("%s: %q", name, lines)
		}
	}
}

func TestAwkwardFilesGiveTheirPairs(t *testing.T) {
	cases := filepath.Join(testkit.Shared(t, "catalogs"), "..", "..", "cases")
	for pairs, names := range map[int]string{
		2: "sentinel_999.txt ps1_999.csv",
		3: `one_coord_column.csv simbad_ascii.csv starlist.txt split_no_header.txt typed_with_spaces.txt packed_sexagesimal.csv fixed_width.txt mrt.txt
			cds_table.dat simbad_ra_d.xml atnf_short.txt rad_decd.csv x_or_ra.cat selavy.txt tigger.txt no_header.tsv simbad_bar_in_number.xml
			skycoord_fk4.ecsv equinox_column.csv equinox_comment.csv targets.xlsx pandas.feather mast.json ds9.reg heasarc.tdat`,
	} {
		for name := range strings.FieldsSeq(names) {
			got := testkit.Run(t, "match", filepath.Join(cases, name), filepath.Join(cases, "ref.csv"))
			if strings.Count(got.Stdout, "\n") != 1+pairs {
				t.Errorf("%s: %+v, want %d pairs", name, got, pairs)
			}
		}
	}
}
