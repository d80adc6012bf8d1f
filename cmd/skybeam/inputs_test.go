package main

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skybeam-project/skybeam/internal/testkit"
)

// desk is a folder in which a test writes files and runs commands.
type desk struct {
	*testing.T
	dir string
}

func (d desk) write(name, text string) {
	path := filepath.Join(d.dir, name)
	testkit.Must(d, os.MkdirAll(filepath.Dir(path), 0o700))
	testkit.Must(d, os.WriteFile(path, []byte(text), 0o600))
}

// expect runs a command, whose standard input is a row at 1, 2, and checks its status and a phrase of what it prints.
func (d desk) expect(command string, status int, phrase string) {
	d.Helper()
	cmd := testkit.Command(d, strings.Fields(command)...)
	cmd.Dir, cmd.Stdin = d.dir, strings.NewReader("id,ra,dec\n"+fmt.Sprint(len(command))+",1,2\n")
	if got := testkit.Start(d, cmd)(); got.Status != status || !strings.Contains(got.Stdout+got.Stderr, phrase) {
		d.Errorf("%s: %+v, want status %d and %q", command, got, status, phrase)
	}
}

// fitsOf returns a FITS file that has more keywords in its primary header, and a table of one row for each RA.
func fitsOf(primary string, ras ...uint32) string {
	header := func(keywords string) (cards string) {
		for keyword := range strings.FieldsSeq(keywords) {
			key, value, _ := strings.Cut(keyword, "=")
			cards += fmt.Sprintf("%-8s= %-70s", key, value)
		}
		return fmt.Sprintf("%-2880s", cards+"END")
	}
	text := header("SIMPLE=T BITPIX=8 NAXIS=0 " + primary)
	for _, ra := range ras {
		text += header("XTENSION='BINTABLE' BITPIX=8 NAXIS=2 NAXIS1=8 NAXIS2=1 TFIELDS=2 TTYPE1='ra' TFORM1='J' TTYPE2='dec' TFORM2='J'") +
			string(binary.BigEndian.AppendUint32(nil, ra)) + strings.Repeat("\x00", 2876)
	}
	return text
}

func TestTablesOfOneFile(t *testing.T) {
	d := desk{t, t.TempDir()}
	d.write("m.fits", fitsOf("", 100, 101))
	d.expect("info m.fits", 0, "of table #1; not read, though with positions: #2")
	d.expect("index m.fits#1 -o m.hats --append", 0, "Added 1 row")
	d.expect("index m.fits#2 -o m.hats --append", 0, "2 rows")
	d.expect("index m.fits -o m.hats --append", 0, "already holds as m.fits#1")
	d.expect("cone m.hats 06:44:00 -00:00:01 2arcsec", 0, "\n101,0,")
	d.expect("info .", failed, "name that alone, as m.hats")
}

func TestAppendKeepsValues(t *testing.T) {
	d := desk{t, t.TempDir()}
	const names = "id,ra,dec,n\n"
	d.write("empty.csv", names)
	d.write("first.csv", names+"1,100,2,0.5\n")
	d.expect("index empty.csv -o x --append", 0, "0 rows")
	d.expect("index first.csv -o x --append", 0, "Added 1 row")
	for row, column := range map[string]string{"007,100,2,1": "id", "2,100,2,1234567890123456789": "n", `2,100,2,"1,200"`: "n"} {
		d.write("next.csv", names+row+"\n")
		d.expect("index next.csv -o x --append", failed, "next.csv: column "+column+" has values that would not stay the same")
	}
	d.write("first.csv", names+"1,100,2,0.5\n2,100,2,3\n")
	d.expect("index first.csv -o x --append", failed, "changed since it was indexed")
	d.write("other/first.csv", names+"2,100,2,3\n")
	d.expect("index other/first.csv -o x --append", 0, "2 rows")
}

func TestAppendTellsSourcesApart(t *testing.T) {
	d := desk{t, t.TempDir()}
	row := func(word string) string { return word + strings.Repeat("x", 994) + ",99,2\n" }
	for _, name := range []string{"a", "b"} { // they differ between two excerpts
		d.write(name+".csv", "id,ra,dec\n"+strings.Repeat(row("x"), 200)+row(name)+strings.Repeat(row("x"), 2799))
		d.expect("index "+name+".csv -o x --append", 0, "Added 3,000 rows")
	}
	d.expect("index - -o piped", 0, "1 row")
	d.expect("index - -o piped --append", 0, "2 rows")
	d.expect("index - -o piped --append", 0, "already holds")
}

func TestFramesAndUnitsAreNotLost(t *testing.T) {
	d := desk{t, t.TempDir()}
	d.write("frames/a.fits", fitsOf("", 100))
	d.write("frames/b.fits", fitsOf("RADESYS='FK4' EQUINOX=1950.", 100))
	d.expect("info frames/b.fits", 0, "(B1950)")
	d.expect("cone frames 100 0 1", failed, "b.fits: its position is in B1950")
	for _, out := range []string{"out.fits", "out.ecsv", "out.vot", "out.parquet"} {
		d.expect("cone frames/b.fits 100 0 1 --frame1 icrs -o "+out, 0, "1 row")
		d.expect("info "+out, 0, "(B1950)")
		d.expect("cone frames/a.fits 101.3 0 1deg --frame1 b1900 --overwrite -o "+out, 0, "1 row")
		d.expect("info "+out, 0, "(B1900)")
	}
	d.write("units/a.csv", "id,ra,dec\n1,100,20\n")
	d.write("units/b.csv", "id,ra,dec\n,rad,rad\n2,1.0,0.5\n")
	d.expect("cone units 57.29578 28.64789 1", 0, "\n2,57.29577951308232,28.64788975654116,")
}

func TestBadRowsAreCountedByEveryCommand(t *testing.T) {
	d := desk{t, t.TempDir()}
	d.write("a.csv", "id,ra,dec\n1,10,20\n2,10,95\n3,10\n4,-999,-999\n5,x,20\n")
	d.expect("match a.csv", failed, "--skip-bad-rows")
	for _, command := range []string{"match a.csv -", "cone a.csv 10 20 1", "index a.csv -o a.hats", "group a.csv"} {
		d.expect(command+" --skip-bad-rows", 0, "Left out 3 bad rows; the first is a.csv, line 3: dec is 95")
	}
}

func TestAnIndexRefusesDirectionsThatItHasNotTurned(t *testing.T) {
	d := desk{t, t.TempDir()}
	d.write("a.csv", "ra,dec,pmra,pmdec\n10,20,100,100\n")
	d.expect("index a.csv --frame1 b1950 -o a.hats", 0, "1 row")
	d.write("b.csv", "ra,dec\n10.6566,20.2739\n")
	d.expect("match a.hats b.csv --radius 1arcmin", 0, "1 pair")
	d.expect("match a.hats b.csv --radius 1arcmin --pm1 pmra,pmdec:mas/yr --epoch1 1950 --epoch 2000", failed, "match the original catalogue")
	for equinox, status := range map[string]int{"2000": 0, "1950": failed} {
		d.write("c.csv", "ra,dec,pmra,pmdec,equinox\n00:42:30,20:16:00,1,1,"+equinox+"\n")
		d.expect("index c.csv -o c.hats --overwrite", 0, "1 row")
		d.expect("match c.hats b.csv --radius 2deg --pm1 pmra,pmdec:mas/yr --epoch1 1950 --epoch 2000", status, "")
	}
}
