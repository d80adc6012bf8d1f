package orbit

import (
	"errors"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/golang/geo/r3"

	"github.com/skybeam-project/skybeam/internal/testkit"
)

func read(t *testing.T, name string) string {
	text, err := os.ReadFile(testkit.Shared(t, "meteor/orbit/"+name))
	testkit.Must(t, err)
	return string(text)
}

func TestValladosVectors(t *testing.T) {
	// The sets from 33333 on are made up, with wrong checksums.
	sets, err := ParseTLEs(read(t, "SGP4-VER.TLE"), func(n int) bool { return n/10 != 3333 })
	testkit.Must(t, err)
	var model *SGP4
	satellites, vectors := 0, 0
	for line := range strings.Lines(read(t, "tcppver.out")) {
		var number int
		if _, err := fmt.Sscanf(line, "%d xx", &number); err == nil {
			model = nil
			if set, found := Nearest(sets, number, 0); found {
				if model, err = NewSGP4(set); err == nil {
					satellites++
				}
			}
			continue
		}
		var minutes float64
		var p, v r3.Vector
		if _, err := fmt.Sscan(line, &minutes, &p.X, &p.Y, &p.Z, &v.X, &v.Y, &v.Z); err != nil || model == nil {
			continue
		}
		got, err := model.teme(minutes)
		testkit.Must(t, err)
		if dp, dv := got.Position.Distance(p.Mul(1000)), got.Velocity.Distance(v.Mul(1000)); dp > 1e-3 || dv > 1e-5 {
			t.Errorf("%d at %v minutes: off by %g m and %g m/s", model.tle.Number, minutes, dp, dv)
		}
		vectors++
	}
	if satellites != 9 || vectors < 150 {
		t.Errorf("checked %d vectors of %d near-Earth satellites", vectors, satellites)
	}
}

const madeUp = `1 57166U 23091A   26060.00000000  .00000000  00000-0  20000-4 0  9990
2 57166  98.6500 338.8000 0005000  90.0000 270.0000 14.24000000 10002`

func all(int) bool { return true }

func TestDamagedTLEsAreRefused(t *testing.T) {
	for _, text := range []string{madeUp[:69], madeUp[:100], strings.Replace(madeUp, "98.65", "98.75", 1)} {
		if _, err := ParseTLEs("NAME\n"+text, all); err == nil || !strings.Contains(err.Error(), "line 2") {
			t.Errorf("%q gives %v", text, err)
		}
	}
}

func TestTrackHoldsOverGapsEndsAndWildFixes(t *testing.T) {
	sets, err := ParseTLEs(strings.ReplaceAll(madeUp, "\n", "\r\n"), all)
	testkit.Must(t, err)
	model, err := NewSGP4(sets[0])
	testkit.Must(t, err)
	start := sets[0].Epoch + 500
	var fixes []Fix
	for s := range 200 {
		state, _ := model.At(start + float64(s))
		if s%17 == 0 {
			state.Position.X += 30e3
		}
		if s < 60 || s > 150 {
			fixes = append(fixes, Fix{start + float64(s), state.Position})
		}
	}
	track := NewTrack(fixes)
	for s := -60.0; s < 260; s += 3.3 {
		want, _ := model.At(start + s)
		got, err := track.At(start + s)
		testkit.Must(t, err)
		if dp, dv := got.Position.Distance(want.Position), got.Velocity.Distance(want.Velocity); dp > 10 || dv > 0.2 {
			t.Errorf("at %v s: off by %g m and %g m/s", s, dp, dv)
		}
	}
	if _, err := track.At(start + 2000); !errors.Is(err, ErrNoFix) {
		t.Errorf("far from any fix: %v", err)
	}
}

func FuzzTLE(f *testing.F) {
	f.Add(madeUp)
	f.Fuzz(func(t *testing.T, text string) {
		sets, _ := ParseTLEs(text, all)
		for _, set := range sets {
			if model, err := NewSGP4(set); err == nil {
				if state, err := model.At(set.Epoch + Day); err == nil && !(state.Position.Norm() > 6e6) {
					t.Errorf("%q puts it at %v", text, state.Position)
				}
			}
		}
	})
}

func TestTheSunAtAnEquinoxAndASolstice(t *testing.T) {
	// The longitudes follow from the equation of time, which is -7.4 and -1.8 minutes on those days.
	for moment, want := range map[string][2]float64{"2026-03-20 14:46:00": {-39.65, 0}, "2026-06-21 08:24:00": {54.45, 23.44}} {
		at, err := time.Parse(time.DateTime, moment)
		testkit.Must(t, err)
		sun := Sun(float64(at.Unix()))
		if lon, lat := math.Atan2(sun.Y, sun.X)*180/math.Pi, math.Asin(sun.Z)*180/math.Pi; math.Hypot(lon-want[0], lat-want[1]) > 0.05 {
			t.Errorf("%s: it is over %.2f, %.2f", moment, lon, lat)
		}
	}
}
