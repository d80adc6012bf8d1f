package source

import (
	"fmt"
	"math"
	"math/rand/v2"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/table/format/ecsv"
	"github.com/skybeam-project/skybeam/internal/table/format/parquet"
	"github.com/skybeam-project/skybeam/internal/table/tabletest"
	"github.com/skybeam-project/skybeam/internal/testkit"
	"github.com/skybeam-project/skybeam/schema"
)

func TestFoldersGiveColumns(t *testing.T) {
	seeded(t, 8, func(t *testing.T, r *rand.Rand) {
		files, want := map[string]string{}, map[string][]string{}
		for night := range 2 + r.IntN(6) {
			band := oneOf(r, "g", "K s", "a/b=c", "100%", "é", "")
			folder := url.PathEscape(band)
			if band == "" {
				band, folder = tabletest.Null, nullPartition
			}
			files[fmt.Sprintf("run=5/all/night=%d/band=%s/mag=0/Norder=3/part.csv", night, folder)] = "ra,dec,mag\n100,2,7\n"
			want["night"], want["band"], want["mag"] = append(want["night"], fmt.Sprint(night)), append(want["band"], band), append(want["mag"], "7")
		}
		got, err := readAll(t, Input{Path: filepath.Join(folderOf(t, files), "run=5", "all", oneOf(r, "", "**/*.csv", "night=*"))})
		testkit.Must(t, err)
		for name, values := range want {
			if !slices.Equal(got.values[name], values) || len(got.values) != 5 {
				t.Errorf("got %v, want %v", got.values, want)
			}
		}
	})
}

func TestVersionedTablesAreRefused(t *testing.T) {
	logs := map[string]string{"Delta Lake": "_delta_log/0.json", "Hudi": ".hoodie/hoodie.properties", "Iceberg": "metadata/v1.metadata.json"}
	fields := []schema.Field{{Name: "ra", Type: schema.Int32}, {Name: "dec", Type: schema.Int32}}
	empty := string(tabletest.Write(t, parquet.Writer{}, fields))
	seeded(t, 6, func(t *testing.T, r *rand.Rand) {
		for name, log := range logs {
			within := oneOf(r, "", "data/", "band=g/", "data/band=g/")
			dir := folderOf(t, map[string]string{"lake/t/" + log: "{}", "lake/t/" + within + "a.parquet": empty})
			_, err := readAll(t, Input{Path: filepath.Join(dir, oneOf(r, "lake", "lake/t", "lake/t/"+within, "lake/t/"+within+"*.parquet"))})
			checkRefused(t, err, name)
			_, err = readAll(t, Input{Path: filepath.Join(dir, "lake/t", within, "a.parquet")})
			testkit.Must(t, err)
		}
	})
}

func TestEachFileHasItsOwnUnitsAndEpoch(t *testing.T) {
	sizes := map[string]float64{"deg": 1, "rad": healpix.Radian.Degrees(), "mas/yr": 1, "arcsec / yr": 1000}
	seeded(t, 12, func(t *testing.T, r *rand.Rand) {
		want, files, years, firstMotion := stars(r, 2+r.IntN(4)), map[string]string{}, []string{}, ""
		for i, p := range want {
			unit, motion, year := oneOf(r, "deg", "rad"), oneOf(r, "mas/yr", "arcsec / yr"), 2000+i
			header, err := ecsv.Header([]schema.Field{
				{Name: "ra", Type: schema.Float64, Unit: unit, Epoch: fmt.Sprint("J", year)},
				{Name: "dec", Type: schema.Float64, Unit: unit}, {Name: "pmra", Type: schema.Float64, Unit: motion},
			}, ",")
			testkit.Must(t, err)
			files[fmt.Sprint(i, ".ecsv")] = ecsvOf(header, fmt.Sprint("ra,dec,pmra\n", p.RA/sizes[unit], ",", p.Dec/sizes[unit], ",", 500/sizes[motion], "\n"))
			if i == 0 {
				firstMotion = motion
			}
			years = append(years, fmt.Sprint(year, ".0"))
		}
		got, err := readAll(t, Input{Path: folderOf(t, files)})
		checkPoints(t, got.points, err, want)
		if !slices.Equal(got.values[EpochColumn], years) || got.Fields[0].Epoch != "" {
			t.Errorf("the epochs are %v, want %v", got.values[EpochColumn], years)
		}
		for _, text := range got.values["pmra"] {
			if value, _ := strconv.ParseFloat(text, 64); math.Abs(value*sizes[firstMotion]-500) > 1e-9 {
				t.Errorf("the motions are %v in %s, want 500 mas/yr", got.values["pmra"], firstMotion)
			}
		}
	})
}

func TestFilesThatCannotBeOneTable(t *testing.T) {
	const twins = "ra,dec,ra_str,dec_str\n"
	for phrase, texts := range map[string][]string{
		"b.csv: column ra is read in hours":   {twins + "45,2,03:00:00,02:00:00\n", twins + "3,2,03:00:00,02:00:00\n"},
		"b.csv: its position is in B1950":     {"ra,dec\n45,2\n", "# equinox B1950\nra,dec\n45,2\n"},
		"b.csv: column ra is read in degrees": {"ra,dec\nrad,rad\n1,1\n", "ra,dec\n45,2\n"},
		"c.csv: column f is in mJy":           {"ra,dec,f\n45,2,1\n", "ra,dec,f\ndeg,deg,Jy\n45,2,1\n", "ra,dec,f\ndeg,deg,mJy\n45,2,1\n"},
	} {
		files := map[string]string{}
		for i, text := range texts {
			files[fmt.Sprintf("%c.csv", 'a'+i)] = text
		}
		_, err := readAll(t, Input{Path: folderOf(t, files)})
		checkRefused(t, err, phrase)
	}
}

func TestTheRangeOfManyFilesIsChecked(t *testing.T) {
	seeded(t, 6, func(t *testing.T, r *rand.Rand) {
		fields := 6 + r.IntN(30)
		for _, turn := range []float64{24, 360} {
			files := map[string]string{}
			for field := range fields {
				files[fmt.Sprintf("%02d.csv", field)] = linesOf("ra,dec", stars(r, 10), func(i int, p healpix.Point) string {
					return inDegrees(i, healpix.Point{RA: turn * (float64(field) + r.Float64()) / float64(fields), Dec: p.Dec})
				})
			}
			if _, err := readAll(t, Input{Path: folderOf(t, files)}); turn == 24 {
				checkRefused(t, err, "--unit1 hour")
			} else {
				testkit.Must(t, err)
			}
		}
	})
}

func TestMaskedValuesAreNull(t *testing.T) {
	list, marks := schema.ListOf("v", schema.Int64), schema.ListOf("v.mask", schema.Bool)
	list.Mask = marks.Name
	header, err := ecsv.Header([]schema.Field{
		{Name: "ra", Type: schema.Float64, Mask: "ra.mask"}, {Name: "ra.mask", Type: schema.Bool}, {Name: "dec", Type: schema.Float64},
		{Name: "name", Type: schema.String, Mask: "name.mask"}, {Name: "name.mask", Type: schema.Bool}, list, marks,
	}, " ")
	testkit.Must(t, err)
	seeded(t, 6, func(t *testing.T, r *rand.Rand) {
		rows, want := "ra ra.mask dec name name.mask v v.mask\n", map[string][]string{}
		for i := range 1 + r.IntN(50) {
			masked := [3]bool{r.IntN(2) == 0, r.IntN(2) == 0, r.IntN(2) == 0}
			rows += fmt.Sprintf("100 %v %d x %v [1,2] [false,%v]\n", masked[0], i, masked[1], masked[2])
			for n, values := range [][3]string{{"ra", "100.0", tabletest.Null}, {"name", "x", tabletest.Null}, {"v", "[1,2]", "[1,null]"}} {
				if i%3 != 1 {
					want[values[0]] = append(want[values[0]], map[bool]string{false: values[1], true: values[2]}[masked[n]])
				}
			}
		}
		got, err := readAll(t, Input{Path: folderOf(t, map[string]string{"a.ecsv": ecsvOf(header, rows)}), Where: "dec % 3 != 1"})
		testkit.Must(t, err)
		for name, values := range want {
			if !slices.Equal(got.values[name], values) || len(got.values) != 4 {
				t.Errorf("got %v, want %v", got.values, want)
			}
		}
	})
}
