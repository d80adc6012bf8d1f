package meteor

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/skybeam-project/skybeam/internal/swath/meteor/meteortest"
	"github.com/skybeam-project/skybeam/internal/testkit"
)

// framesIn returns the VCDUs in a file of soft symbols.
func framesIn(t *testing.T, values []byte) (frames [][]byte) {
	t.Helper()
	file, err := Recognise(bytes.NewReader(values), save(t, "pass.s", values), int64(len(values)))
	testkit.Must(t, err)
	var reader SymbolReader
	for split := range file.SymbolSplits() {
		vcdus, _, err := reader.Read(t.Context(), &file, split, false)
		testkit.Must(t, err)
		frames = slices.AppendSeq(frames, slices.Chunk(vcdus, vcduSize))
	}
	return frames
}

func TestRealSymbolsGiveTheirFrames(t *testing.T) {
	if frames := framesIn(t, shared(t, "jradio_lrpt/8bitsoft.s")); len(frames) != 1 || !bytes.Equal(frames[0], shared(t, "jradio_lrpt/vcdu.bin")) {
		t.Errorf("N2's symbols give %d frames, or a wrong one", len(frames))
	}
	var unpacked []byte
	for _, b := range shared(t, "jradio_lrpt/meteormn22_72k.hard") {
		for bit := range 8 {
			unpacked = append(unpacked, 64+b<<bit&128)
		}
	}
	for name, values := range map[string][]byte{"MeteorMN22_72k.json": unpacked, "MeteorMN22.json": shared(t, "jradio_lrpt/meteormn22soft8bit.s")} {
		var want struct {
			Counter uint32
			Payload []int8
		}
		testkit.Must(t, json.Unmarshal(shared(t, "jradio_lrpt/"+name), &want))
		frames := framesIn(t, values)
		at := slices.IndexFunc(frames, func(f []byte) bool { return frameCounter(f) == want.Counter })
		t.Logf("%s: frame %d of %d", name, at, len(frames))
		if at < 0 || !slices.EqualFunc(frames[at][zoneAt:], want.Payload, func(a byte, b int8) bool { return int8(a) == b }) {
			t.Errorf("the frame of %s is not among the %d that were found", name, len(frames))
		}
	}
}

// sentFrames returns a pass as it goes to the coder, with idle bytes around it, and its VCDUs.
func sentFrames(lines int) (sent []byte, vcdus [][]byte) {
	cadus := meteortest.Bytes(pass(lines).LRPT)
	vcdus = slices.Collect(slices.Chunk(bare(cadus), vcduSize))
	meteortest.Randomise(cadus)
	return slices.Concat(cadus[100:137], cadus, cadus[100:137]), vcdus
}

func TestEveryPhaseAndCodingIsDecoded(t *testing.T) {
	sent, want := sentFrames(8)
	for i := range 96 {
		link := meteortest.Link{Decibels: 3.5, Seed: uint64(i), Turns: i % 4, Mirrored: i/4%2 == 1, Differential: i/8%2 == 1, Lag: i/16%3 - 1}
		if got := framesIn(t, link.Send(sent)[i/48:]); !slices.EqualFunc(got, want, bytes.Equal) {
			t.Errorf("%+v, less %d values: %d of %d frames", link, i/48, len(got), len(want))
		}
	}
}

func TestTheFramesAtAFilesEndsAreKept(t *testing.T) {
	sent, want := sentFrames(8)
	for i := range 8 {
		link := meteortest.Link{Turns: i % 4, Differential: i >= 4}
		if got := framesIn(t, link.Send(sent[37:len(sent)-37])); !slices.EqualFunc(got, want, bytes.Equal) {
			t.Errorf("%+v: %d of %d frames", link, len(got), len(want))
		}
	}
}

func TestASlipCostsOneFrame(t *testing.T) {
	sent, want := sentFrames(48)
	random := rand.New(rand.NewPCG(19, 1))
	for round := range testkit.Rounds(6, 200) {
		link := meteortest.Link{Decibels: 4, Seed: uint64(round), Differential: round%2 == 0}
		before := link.Send(sent)
		link.Turns, link.Lag = random.IntN(4), random.IntN(3)-1
		at := len(before)/4 + random.IntN(len(before)/2)
		got := framesIn(t, slices.Concat(before[:at], link.Send(sent)[at+random.IntN(5):]))
		if len(got) < len(want)-1 || slices.ContainsFunc(got, func(f []byte) bool { return !bytes.Equal(f, want[frameCounter(f)]) }) {
			t.Errorf("a slip to %+v at %d leaves %d of %d frames", link, at, len(got), len(want))
		}
	}
}

// The pass lies across the end of the first split, after noise.
func TestSplitsGiveEachFrameOnce(t *testing.T) {
	sent, want := sentFrames(48)
	noise := make([]byte, symbolSplitBytes)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise) // it does not fail
	for round := range testkit.Rounds(2, 48) {
		link := meteortest.Link{Decibels: 3.5, Seed: uint64(round), Interleaved: round%2 == 0, Differential: true, Turns: (1 + round/2) % 4, Mirrored: round/8%2 == 0, Lag: round/16%3 - 1}
		values := link.Send(sent)
		if link.Interleaved { // it bridges a slip, a turn of the phase and a second of silence
			link.Turns++
			values = slices.Concat(values[:1_000_000], link.Send(sent)[1_000_003:])
			clear(values[2_000_000:2_160_000])
		}
		if got := framesIn(t, slices.Concat(noise[len(values)/2+round:], values)); !slices.EqualFunc(got, want, bytes.Equal) {
			t.Errorf("%+v: %d of %d frames", link, len(got), len(want))
		}
	}
}

func TestAWeakSignalGivesItsFrames(t *testing.T) {
	sent, want := sentFrames(testkit.Size(96, 960))
	// With Reed-Solomon behind it, the code breaks down at about 2 dB.
	got := framesIn(t, meteortest.Link{Decibels: 2.5, Differential: true}.Send(sent))
	if 100*len(got) < 95*len(want) {
		t.Errorf("%d of %d frames", len(got), len(want))
	}
}

func TestSatDumpsFilesGiveTheSameLines(t *testing.T) {
	cadus := meteortest.Bytes(pass(32).LRPT)
	old := bytes.Clone(cadus)
	for at := 0; at < len(old); at += 1024 {
		old[at] = 0x1D
	}
	for name, files := range map[string][2][]byte{"cadu": {cadus, old}, "frm": {meteortest.Bytes(pass(9).KMSS), meteortest.Bytes(pass(9).PartedKMSS)}} {
		want, got := mustDecode(t, allHints(t), save(t, "link", files[0])), mustDecode(t, allHints(t), save(t, name, files[1]))
		if lost, wrong := got.against(want); lost+wrong > 0 || got.Losses.SkippedBytes+got.Losses.Breaks > 0 || got.Passes[0].Start != want.Passes[0].Start {
			t.Errorf("%s: %d lines lost and %d wrong; %+v, %+v", name, lost, wrong, got.Losses, got.Passes)
		}
	}
}
