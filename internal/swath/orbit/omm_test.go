package orbit

import (
	"strings"
	"testing"

	"github.com/skybeam-project/skybeam/internal/testkit"
)

const (
	twoLines = "1 57166U 23091A   26060.50000000  .00000000  00000-0 -20000-4 0  9996\n2 57166  98.6500 338.8000 0005000  90.0000 270.0000 14.24000000 10002"
	asCSV    = "OBJECT_NAME,EPOCH,MEAN_MOTION,ECCENTRICITY,INCLINATION,RA_OF_ASC_NODE,ARG_OF_PERICENTER,MEAN_ANOMALY,NORAD_CAT_ID,BSTAR\n" +
		"OTHER,,,,,,,,270001,\n\"METEOR, M2 3\",2026-03-01T12:00:00.000000,14.24,.0005,98.65,338.8,90,270,57166,-.2E-4\n"
	asJSON = `{"EPOCH":"2026-03-01T12:00:00Z","MEAN_MOTION":14.24,"ECCENTRICITY":0.0005,"INCLINATION":"98.65","RA_OF_ASC_NODE":338.8,
		"ARG_OF_PERICENTER":90,"MEAN_ANOMALY":270,"NORAD_CAT_ID":57166,"BSTAR":-2e-5,"DECAY_DATE":null}`
)

func parseOne(t *testing.T, text string) TLE {
	t.Helper()
	sets, err := ParseElements(text, func(number int) bool { return number == 57166 })
	if err != nil || len(sets) != 1 {
		t.Fatalf("%d sets in %s: %v", len(sets), text, err)
	}
	return sets[0]
}

func stateOf(t *testing.T, set TLE, after float64) State {
	model, err := NewSGP4(set)
	testkit.Must(t, err)
	state, err := model.At(set.Epoch + after)
	testkit.Must(t, err)
	return state
}

func TestOMMGivesTheTLEsOrbit(t *testing.T) {
	want := parseOne(t, twoLines)
	for _, text := range []string{asCSV, strings.NewReplacer("\n", "\r", "MEAN_", "mean_", "57166", "57166.0").Replace(asCSV), "\uFEFF" + strings.ReplaceAll(asCSV, "\n", "\r\n") + "\r\n", asJSON, "\uFEFF [" + asJSON + "]\n"} {
		got := parseOne(t, text)
		for _, set := range []TLE{got, parseOne(t, got.Text)} {
			if miss := stateOf(t, set, 10*Day).Position.Distance(stateOf(t, want, 10*Day).Position); miss > 0.01 || set.Epoch != want.Epoch {
				t.Errorf("%s is %v m off", text, miss)
			}
		}
	}
}

func TestBadOMMIsRefusedWithItsCause(t *testing.T) {
	for want, text := range map[string]string{
		`"" for its BSTAR`:          strings.Replace(asJSON, "BSTAR", "B", 1),
		`"NaN" for its MEAN_MOTION`: strings.Replace(asCSV, "14.24", "NaN", 1),
		`"3/1/26" for its EPOCH`:    strings.Replace(asCSV, "2026-03-01T12:00:00.000000", "3/1/26", 1),
		"CSV with commas":           strings.ReplaceAll(asCSV, ",", ";"),
		"line 3":                    asCSV[:len(asCSV)-20],
		"not sound OMM":             "[" + asJSON,
	} {
		if _, err := ParseElements(text, func(number int) bool { return number == 57166 }); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestAnEpochMayHaveAZone(t *testing.T) {
	want := parseOne(t, asJSON)
	for _, epoch := range []string{"2026-03-01T12:00:00.000+00:00", "2026-03-01 15:00:00+0300", "2026-03-02T01:00:00+13", "2026-060T12:00:00"} {
		if got := parseOne(t, strings.Replace(asJSON, "2026-03-01T12:00:00Z", epoch, 1)); got != want {
			t.Errorf("%s gives %+v, want %+v", epoch, got, want)
		}
	}
}
