package meteor

import (
	"bytes"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skybeam-project/skybeam/internal/swath/meteor/meteortest"
	"github.com/skybeam-project/skybeam/internal/testkit"
	"github.com/skybeam-project/skybeam/schema/option"
)

func noise(n int) []byte {
	data := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{byte(n)}).Read(data)
	return data
}

func shifted(data []byte, bits int, flip byte) []byte {
	out := make([]byte, len(data)+1)
	for i, b := range data {
		out[i] |= (b ^ flip) >> bits
		out[i+1] = (b ^ flip) << (8 - bits)
	}
	return out
}

func flipped(data []byte, n int) []byte {
	data, random := bytes.Clone(data), rand.New(rand.NewPCG(1, uint64(n)))
	for range n {
		data[random.IntN(len(data))] ^= 1 << random.IntN(8)
	}
	return data
}

func TestEveryFormOfAStreamGivesTheSameLines(t *testing.T) {
	const header = "<reception station=\"Новосибирск\">\r\n</reception>\n"
	lrpt, hrpt, kmss := meteortest.Bytes(pass(48).LRPT), meteortest.Bytes(pass(24).HRPT), meteortest.Bytes(pass(8).KMSS)
	randomised := bytes.Clone(lrpt)
	meteortest.Randomise(randomised)
	for name, c := range map[string]struct{ plain, other []byte }{
		"randomised":           {lrpt, randomised},
		"randomised, inverted": {lrpt, shifted(randomised, 3, 0xFF)},
		"VCDU":                 {lrpt, bare(lrpt)},
		"correctable":          {lrpt, flipped(lrpt, len(lrpt)/100)},
		"HRPT shifted":         {hrpt, shifted(hrpt, 1, 0)},
		"HRPT inverted":        {hrpt, shifted(hrpt, 7, 0xFF)},
		"HRPT amid noise":      {hrpt, slices.Concat([]byte{0}, noise(SplitBytes-100_001), hrpt, noise(5000))},
		"KMSS across splits":   {kmss, slices.Concat([]byte{0}, noise(SplitBytes-250_001), shifted(kmss, 4, 0))},
	} {
		t.Run(name, func(t *testing.T) {
			whole := mustDecode(t, allHints(t), save(t, "plain", c.plain))
			d := mustDecode(t, allHints(t), save(t, "other", []byte(header), c.other))
			if lost, wrong := d.against(whole); lost+wrong > 0 || whole.Passes[0].LostLines > 0 {
				t.Errorf("%d lines lost and %d wrong; %+v", lost, wrong, d.Losses)
			}
			if got := d.Cuts[0].Scene.StationHeader; got == nil || !strings.HasPrefix(string(*got), header) {
				t.Errorf("the header is %v", got)
			}
		})
	}
}

func TestPacketsRunAcrossFiles(t *testing.T) {
	frames := bare(meteortest.Bytes(pass(48).LRPT))
	whole := mustDecode(t, Hints{}, save(t, "whole", frames))
	if lost, wrong := mustDecode(t, Hints{}, save(t, "a", frames[:20*892]), save(t, "b", frames[20*892:])).against(whole); lost+wrong > 0 {
		t.Errorf("%d lines lost and %d wrong", lost, wrong)
	}
}

func TestDamageIsMaskedAndCounted(t *testing.T) {
	lrpt, hrpt, kmss := meteortest.Bytes(pass(96).LRPT), meteortest.Bytes(pass(40).HRPT), meteortest.Bytes(pass(16).KMSS)
	for name, c := range map[string]struct {
		plain, damaged []byte
		mostLost       int
	}{
		"LRPT burst":      {lrpt, slices.Concat(lrpt[:30_000], noise(200), lrpt[30_200:]), 16},
		"LRPT slip":       {lrpt, slices.Concat(lrpt[:30_000], lrpt[30_333:]), 16},
		"HRPT lost frame": {hrpt, slices.Concat(hrpt[:100<<10], hrpt[101<<10:]), 12},
		"HRPT fade":       {hrpt, slices.Concat(hrpt[:110<<10], noise(50_000), hrpt[160<<10:]), 30},
		"HRPT truncated":  {hrpt, hrpt[:len(hrpt)-30_000], 18},
		"KMSS lost frame": {kmss, slices.Concat(kmss[:330*1536], kmss[331*1536:]), 6},
	} {
		t.Run(name, func(t *testing.T) {
			whole, d := mustDecode(t, allHints(t), save(t, "plain", c.plain)), mustDecode(t, allHints(t), save(t, "damaged", c.damaged))
			if lost, wrong := d.against(whole); wrong > 0 || lost == 0 || lost > c.mostLost || d.Losses.Breaks == 0 {
				t.Errorf("%d lines lost and %d wrong; %+v", lost, wrong, d.Losses)
			}
		})
	}
}

func TestFlippedBitsWithoutParityLeaveOnePass(t *testing.T) {
	for name, plain := range map[string][]byte{"VCDU": bare(meteortest.Bytes(pass(400).LRPT)), "HRPT": meteortest.Bytes(pass(400).HRPT)} {
		d := mustDecode(t, allHints(t), save(t, name, flipped(plain, len(plain)/300)))
		if p := d.Passes[0]; len(d.Passes) != 1 || p.Lines != 400 || p.LostLines > 0 || d.damaged+d.Losses.MendedLines == 0 {
			t.Errorf("%s: %+v, %+v", name, d.Passes, d.Losses)
		}
	}
}

func TestReedSolomonCorrectsSixteenBytesAndNoMore(t *testing.T) {
	sent, random := [1020]byte(meteortest.Bytes(pass(8).LRPT)[4:]), rand.New(rand.NewPCG(2, 2))
	for trial := range 600 {
		got, n := sent, trial%24
		for _, symbol := range random.Perm(255)[:n] {
			got[4*symbol+trial/24%4] ^= byte(1 + random.IntN(255))
		}
		if wrong, ok := theCode().correct(&got); ok != (n <= 16) || ok && (wrong != n || got != sent) {
			t.Fatalf("%d errors: found %d, %v", n, wrong, ok)
		}
	}
}

func TestBadParityCanBeIgnored(t *testing.T) {
	frames := meteortest.Bytes(pass(48).LRPT)
	for frame := range slices.Chunk(frames, 1024) {
		clear(frame[896:])
	}
	path := save(t, "pass", frames)
	if _, err := decode(t, Hints{}, path); err == nil || !strings.Contains(option.Flags.Text(err), "--ignore-parity") {
		t.Errorf("got %v", err)
	}
	d, err := decodeStream(t, Hints{}, &Stream{Files: []File{{Path: path, Size: int64(len(frames))}}, IgnoreParity: true})
	testkit.Must(t, err)
	if d.Passes[0].Lines != 48 {
		t.Errorf("got %+v", d.Passes)
	}
}

func TestClockGlitchesMoveNoLine(t *testing.T) {
	for name, c := range map[string]struct {
		encode          func(meteortest.Pass, io.Writer) error
		glitches        map[int]float64
		mended, dropped int64
	}{
		"single lines":   {meteortest.Pass.HRPT, map[int]float64{5: -1, 20: 2, 21: 2, 33: 3600, 50: -40000}, 5, 0},
		"runs of lines":  {meteortest.Pass.HRPT, map[int]float64{10: -1, 11: -1, 12: -1, 13: -1, 30: 2, 31: 2, 32: 2}, 7, 0},
		"strips":         {meteortest.Pass.LRPT, map[int]float64{16: -1, 40: 5000}, 16, 0},
		"the last strip": {meteortest.Pass.LRPT, map[int]float64{88: -1e6}, 0, 8},
	} {
		p := pass(96)
		encode := func(w io.Writer) error { return c.encode(p, w) }
		whole := mustDecode(t, allHints(t), save(t, "plain", meteortest.Bytes(encode)))
		p.Clock = func(line int) float64 { return c.glitches[line] }
		d := mustDecode(t, allHints(t), save(t, "glitches", meteortest.Bytes(encode)))
		if lost, wrong := d.against(whole); wrong > 0 || int64(lost) != 3*c.dropped || d.Losses.MendedLines != c.mended || d.Losses.UntimedLines != c.dropped {
			t.Errorf("%s: %d lines lost and %d wrong; %+v", name, lost, wrong, d.Losses)
		}
		if off := d.Cuts[0].Scene.Start - float64(meteortest.Epoch.Unix()) - p.After; len(d.Passes) != 1 || math.Abs(off) > 0.001 {
			t.Errorf("%s: %d passes, and the start is off by %v s", name, len(d.Passes), off)
		}
	}
}

func TestDates(t *testing.T) {
	day := func(d int) time.Time { return meteortest.Epoch.AddDate(0, 0, d) }
	for _, c := range []struct {
		name  string
		given time.Time
		after float64
	}{
		{"2026-03-01.bin", time.Time{}, 21*3600 - 1}, // Moscow's clock wraps
		{"2026.03.01.bin", time.Time{}, 0},
		{"meteor_20260301.bin", time.Time{}, 86400 - 1},
		{"2026_03_01_23_59_30.bin", time.Time{}, 86400 + 60},
		{"2026-03-02_02-10_moscow_time.bin", time.Time{}, 86400 - 3000},
		{"2019-01-01.bin", day(2), 2*86400 + 5},
	} {
		p, hints := pass(24), allHints(t)
		p.After, hints.Date = c.after, c.given
		d := mustDecode(t, hints, save(t, c.name, meteortest.Bytes(p.HRPT)))
		if off := d.Passes[0].Start.Sub(meteortest.Epoch).Seconds() - c.after; len(d.Passes) != 1 || d.Passes[0].Lines != 24 || math.Abs(off) > 0.01 {
			t.Errorf("%s: %+v", c.name, d.Passes)
		}
	}
}

func TestWhatIsNotKnownIsAskedFor(t *testing.T) {
	hrpt, kmss := save(t, "hrpt", meteortest.Bytes(pass(8).HRPT)), save(t, "kmss", meteortest.Bytes(pass(8).KMSS))
	for _, c := range []struct {
		path   string
		change func(*Hints)
		want   string
	}{
		{hrpt, func(h *Hints) { h.Date = time.Time{} }, "pass --date"},
		{hrpt, func(h *Hints) { h.TLEs = nil }, "pass --tle"},
		{hrpt, func(h *Hints) { h.Date = h.Date.AddDate(0, 0, 20) }, "20.0 days away"},
		{hrpt, func(h *Hints) { h.TLEs[0].Number = 40069 }, "NORAD 57166"},
		{kmss, func(h *Hints) { h.Satellite = "" }, "pass --satellite"},
	} {
		hints := allHints(t)
		c.change(&hints)
		if _, err := decode(t, hints, c.path); err == nil || !strings.Contains(option.Flags.Text(err), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestForeignFiles(t *testing.T) {
	for _, data := range [][]byte{{1}, noise(300_000), make([]byte, 300_000), bytes.Repeat([]byte("ra,dec\n"), 9999), bytes.Repeat([]byte{0, 0x35, 0, 0, 0, 0}, 9999)} {
		if _, err := decode(t, Hints{}, save(t, "foreign", data)); !errors.Is(err, ErrForeign) {
			t.Errorf("% x: %v", data[:1], err)
		}
	}
}
