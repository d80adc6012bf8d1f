package meteor

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/skybeam-project/skybeam/internal/swath/meteor/meteortest"
	"github.com/skybeam-project/skybeam/internal/swath/orbit"
	"github.com/skybeam-project/skybeam/internal/testkit"
	"github.com/skybeam-project/skybeam/schema/option"
)

type faults = meteortest.Faults

// faulty is a pass of 20 strips at some time of the first day, with faults from one line on.
func faulty(random *rand.Rand, from int, f faults) meteortest.Pass {
	p := pass(160)
	p.After = 86400 * random.Float64()
	p.Faults = func(line int) faults {
		if line < from {
			return faults{}
		}
		return f
	}
	return p
}

func decodePass(t *testing.T, hints Hints, p meteortest.Pass) (*decoded, error) {
	return decode(t, hints, save(t, "pass", meteortest.Bytes(p.LRPT)))
}

// clockFault is from 2 seconds to 3 days, either way.
func clockFault(random *rand.Rand) float64 {
	return math.Copysign(2*math.Pow(130_000, random.Float64()), random.Float64()-0.5)
}

func (d *decoded) lateBy(p meteortest.Pass) float64 {
	return d.Cuts[0].Scene.Start - float64(meteortest.Epoch.Unix()) - p.After
}

func TestAWrongClockIsOutvoted(t *testing.T) {
	random := rand.New(rand.NewPCG(13, 1))
	for trial := range 2 {
		by, other, jumpAt := clockFault(random), clockFault(random), 8*(5+random.IntN(10))
		strips := float64(1+random.IntN(40)) * 8 * meteortest.MSUPeriod
		for name, c := range map[string]struct {
			from          int
			faults        faults
			mended        int
			withinSeconds float64
		}{
			"packets":                 {0, faults{Packets: by}, 160, 0.01},
			"packets, under a second": {0, faults{Packets: 0.1 + 0.8*random.Float64()}, 160, 0.01},
			"packets, by whole days":  {0, faults{Packets: orbit.Day * float64(1+random.IntN(99))}, 160, 0.001},
			"no day":                  {0, faults{NoDay: true}, 0, 0.01},
			"a jump":                  {jumpAt, faults{Packets: by}, 160 - jumpAt, 0.01},
			"a jump of whole strips":  {jumpAt, faults{Packets: strips}, 160 - jumpAt, 0.01},
			"packets and scanner":     {0, faults{Packets: by, Scanner: by}, 160, 0.1},
			"packets and navigation":  {0, faults{Packets: by, Navigation: other}, 160, 0.01},
			"scanner":                 {0, faults{Scanner: by}, 0, 0.001},
			"navigation":              {0, faults{Navigation: by}, 0, 0.001},
		} {
			p, hints := faulty(random, c.from, c.faults), Hints{}
			if trial%2 == 1 {
				hints = hintsWith(t, meteortest.TLE())
			}
			d, err := decodePass(t, hints, p)
			if err != nil {
				t.Errorf("%s, %+v: %v", name, c.faults, err)
				continue
			}
			got := d.Passes[0]
			if len(d.Passes) != 1 || got.Lines != 160 || got.LostLines > 0 || math.Abs(d.lateBy(p)) > c.withinSeconds ||
				d.Losses.MendedLines != int64(c.mended) || (got.ClockCorrection != 0) != (c.mended > 0) {
				t.Errorf("%s, %+v: %.3f s late; %+v, %+v", name, c.faults, d.lateBy(p), d.Passes, d.Losses)
			}
		}
	}
}

func TestAPassWhoseClocksCannotBeReconciledIsLeftOut(t *testing.T) {
	random := rand.New(rand.NewPCG(13, 2))
	sound := pass(48)
	sound.After += 4 * orbit.Day
	for range 2 {
		by := 3 + 3000*random.Float64()
		twoClocks, short := faulty(random, 0, faults{Packets: by}), faulty(random, 0, faults{Packets: by, Scanner: by})
		twoClocks.NoNavigation, short.Lines = true, 8
		for _, c := range []struct {
			pass meteortest.Pass
			tle  bool
			want string
		}{
			{twoClocks, true, "its clocks disagree"},
			{short, true, "too short to be timed"},
			{faulty(random, 0, faults{Packets: by, Scanner: -by, Navigation: 2 * by}), true, "its clocks disagree"},
			{faulty(random, 0, faults{Position: by}), false, "stamped with other times"},
			{faulty(random, 0, faults{Stuck: true}), false, "too few sound on-board positions"},
		} {
			var hints Hints
			if c.tle {
				hints = hintsWith(t, meteortest.TLE())
			}
			d := mustDecode(t, hints, save(t, "faulty", meteortest.Bytes(c.pass.LRPT)), save(t, "sound", meteortest.Bytes(sound.LRPT)))
			if len(d.Passes) != 1 || math.Abs(d.lateBy(sound)) > 0.001 || len(d.LeftOut) != 1 || !strings.Contains(option.Flags.Text(d.LeftOut[0]), c.want) {
				t.Errorf("%v s: got %+v and %v, want %q", by, d.Passes, d.LeftOut, c.want)
			}
		}
	}
}

func TestATLEPlacesAPassWithoutSoundPositions(t *testing.T) {
	random := rand.New(rand.NewPCG(13, 3))
	none, moscowTime := faulty(random, 0, faults{}), faulty(random, 0, faults{Packets: moscow})
	none.NoNavigation, moscowTime.NoNavigation = true, true
	for i, p := range []meteortest.Pass{none, moscowTime, faulty(random, 0, faults{Stuck: true}), faulty(random, 0, faults{Position: 5 + clockFault(random)})} {
		d, err := decodePass(t, hintsWith(t, meteortest.TLE()), p)
		testkit.Must(t, err)
		if got := d.Passes[0]; got.Orbit != "TLE" || got.TLEDistance != nil || math.Abs(d.lateBy(p)) > 0.001 {
			t.Errorf("case %d: %.3f s late; %+v", i, d.lateBy(p), got)
		}
	}
}

func TestATLEIsCheckedAgainstThePositions(t *testing.T) {
	random := rand.New(rand.NewPCG(13, 4))
	ahead := func(km float64) Hints {
		hints := hintsWith(t, meteortest.TLE())
		hints.TLEs[0].Anomaly += km / 7190
		return hints
	}
	for range 2 {
		p := faulty(random, 0, faults{})
		path := save(t, "pass", meteortest.Bytes(p.LRPT))
		near, stale, foreign := 20+70*random.Float64(), ahead(0), ahead(0)
		stale.TLEs[0].Epoch -= 20 * orbit.Day
		foreign.TLEs[0].Number = 40069
		want := mustDecode(t, Hints{}, path).Cuts[0].Scene
		for i, hints := range []Hints{ahead(near), stale, foreign} {
			d := mustDecode(t, hints, path)
			if km := d.Passes[0].TLEDistance; !reflect.DeepEqual(d.Cuts[0].Scene, want) || (km != nil) != (i == 0) || i == 0 && math.Abs(*km-near) > 1 {
				t.Errorf("case %d: %+v", i, d.Passes)
			}
		}
		late := math.Round(20 + 3000*random.Float64())
		allLate, twoFixes := faulty(random, 0, faults{Packets: late, Scanner: late, Navigation: late, Position: late}), p
		twoFixes.Lines = 16
		for i, c := range []struct {
			pass meteortest.Pass
			km   float64
		}{{p, 110 + 5000*random.Float64()}, {allLate, 0}, {twoFixes, near}} {
			if _, err := decodePass(t, ahead(c.km), c.pass); err == nil || !strings.Contains(option.Flags.Text(err), "km from the positions that it sent") {
				t.Errorf("case %d: %v", i, err)
			}
		}
	}
}

func TestAScrapIsKeptIfItsClocksAgree(t *testing.T) {
	scrap := pass(32)
	scrap.After += 6000
	for _, kept := range []bool{true, false} {
		scrap.NoNavigation = !kept
		d := mustDecode(t, allHints(t), save(t, "passes", meteortest.Bytes(pass(160).LRPT), meteortest.Bytes(scrap.LRPT)))
		if (len(d.Passes) == 2) != kept || (d.Losses.UntimedLines == 0) != kept {
			t.Errorf("%+v, %+v", d.Passes, d.Losses)
		}
	}
}

func TestRealPassesWithEditedClocks(t *testing.T) {
	const dir = "meteor/2026-06_passes/"
	want := mustDecode(t, Hints{}, testkit.Shared(t, dir+"n2-3_0609_day.cadu"))
	if want.Passes[0].ClockCorrection != 0 || want.Losses.MendedLines != 0 {
		t.Errorf("the sound pass was corrected: %+v", want.Passes)
	}
	for name, correction := range map[string]float64{"edited_0609_clock_600s_late.vcdu": -600, "edited_0609_day_field_zero.vcdu": 0} {
		d := mustDecode(t, hintsWith(t, string(shared(t, "orbit/meteor-m.tle"))), testkit.Shared(t, dir+name))
		sameTimes := slices.EqualFunc(d.Cuts, want.Cuts, func(a, b Cut) bool { return math.Abs(a.Scene.Start-b.Scene.Start) < 0.005 })
		if got := d.Passes[0]; !sameTimes || math.Abs(got.ClockCorrection-correction) > 0.011 || got.TLEDistance == nil || *got.TLEDistance > 2 {
			t.Errorf("%s: %+v", name, d.Passes)
		}
	}
}
