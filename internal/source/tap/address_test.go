package tap

import (
	"maps"
	"strings"
	"testing"
	"time"
)

// SetSyncPatience is for the tests in package tap_test.
func SetSyncPatience(t *testing.T, patience time.Duration) {
	old := syncPatience
	syncPatience = patience
	t.Cleanup(func() { syncPatience = old })
}

func TestAddressesAreTranslated(t *testing.T) {
	const vizier = "https://tapvizier.cds.unistra.fr/TAPVizieR/tap "
	for path, want := range map[string]string{
		"vizier:I/355/gaiadr3":                   vizier + `"I/355/gaiadr3"`,
		"VizieR:J/A+A/649/A6/table1c":            vizier + `"J/A+A/649/A6/table1c"`,
		"tap+https://host/tap/#gaiadr3.source":   "https://host/tap gaiadr3.source",
		`TAP+http://host:8080/tap/sync#s."A b"`:  `http://host:8080/tap s."A b"`,
		`tap+http://host#t WHERE 1=1 --`:         `http://host "t WHERE 1=1 --"`,
		`tap+http://host#"t" JOIN "u`:            `http://host """t"" JOIN ""u"`,
		`tap+http://host#t";DROP TABLE t;--`:     `http://host "t"";DROP TABLE t;--"`,
		"tap+https://me:word@host/tap?key=1#t#u": `https://me:word@host/tap?key=1 "t#u"`,
	} {
		address, isTable := Address(path)
		service, name, err := parse(address)
		if !isTable || err != nil {
			t.Fatalf("%s: %v, %v", path, isTable, err)
		}
		if got := service.String() + " " + tableName(name); got != want {
			t.Errorf("%s gives %s, want %s", path, got, want)
		}
	}
	for _, path := range []string{"tap+stars.csv", "https://host/tap#t", "vizier.fits", "tap+s3://bucket#t"} {
		if _, isTable := Address(path); isTable {
			t.Errorf("%s is taken for a table of a service", path)
		}
	}
}

func TestBadAddressesAreRefusedWithoutTheirSecrets(t *testing.T) {
	for path, want := range map[string]string{
		"vizier:":                            "names no table",
		"tap+https://me:secret@host/?secret": "names no table",
		"tap+https://#t":                     "not a service's address",
		"tap+https://host#a\nb":              "on one line",
	} {
		address, _ := Address(path)
		if err := Check(address); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q gives %v, want %q", path, err, want)
		}
	}
}

func TestColumnsAreQuotedOnlyWhereTheyMustBe(t *testing.T) {
	want := map[string]string{"ra": "ra", "B-V": `"B-V"`, "SIZE": `"size"`, "b_G": `"b_G"`, "B_G": `"B_G"`, `a", b`: `"a"", b"`, "2MASS": `"2MASS"`}
	var names []string
	for name := range want {
		names = append(names, name)
	}
	if got := spellings(names, []string{`"size"`, "ra", `"b_G"`}); !maps.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}
