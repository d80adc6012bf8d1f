package rule_test

import (
	"math"
	"testing"

	"github.com/skybeam-project/skybeam/internal/match/rule"
)

func TestParseEpoch(t *testing.T) {
	for text, want := range map[string]float64{
		"2016": 2016, "J2016.0": 2016, "57389": 2016.0013689, "MJD 57388.5": 2016, "2457389": 2016, "2000-01-01T12:00:00": 2000,
		"2000-01-01 12:00:00.000": 2000, "2000-01-01T13:00:00+01:00": 2000, "2016-01-01": 2016 - 0.5/365.25, "20160101": 2016 - 0.5/365.25, "2000-01-01 12:00:00+00:00": 2000, "B1950": 1949.9997904,
	} {
		if got, err := rule.ParseEpoch(text); err != nil || math.Abs(got-want) > 1e-6 {
			t.Errorf("%q is %v, %v; want %v", text, got, err, want)
		}
	}
	for _, text := range []string{"", "-999", "0", "99999", "yesterday", "01/02/2016", "20161301", "NaN"} {
		if got, err := rule.ParseEpoch(text); err == nil {
			t.Errorf("%q is read as %v", text, got)
		}
	}
}
