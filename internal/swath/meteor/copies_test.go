package meteor

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/skybeam-project/skybeam/internal/swath/meteor/meteortest"
	"github.com/skybeam-project/skybeam/internal/testkit"
)

// deal gives each frame to one receiver, or the other, or both.
func deal(random *rand.Rand, stream []byte, size int) (a, b []byte) {
	for frame := range slices.Chunk(stream, size) {
		kind := random.IntN(3)
		if kind != 0 {
			a = append(a, frame...)
		}
		if kind != 1 {
			b = append(b, frame...)
		}
	}
	return a, b
}

func expectWhole(t *testing.T, name string, whole *decoded, paths ...string) {
	t.Helper()
	got := mustDecode(t, allHints(t), paths...)
	if lost, wrong := got.against(whole); lost+wrong > 0 || len(got.Passes) != 1 || got.Passes[0].Copies != 2 || len(got.Passes[0].Files) != len(paths) {
		t.Errorf("%s: %d lines lost and %d wrong; %+v", name, lost, wrong, got.Passes)
	}
}

func TestCopiesAreMergedFrameByFrame(t *testing.T) {
	random, cadus := rand.New(rand.NewPCG(19, 2)), meteortest.Bytes(pass(400).LRPT)
	whole := mustDecode(t, allHints(t), save(t, "whole", cadus))
	for range testkit.Rounds(1, 30) {
		a, b := deal(random, cadus, 1024)
		expectWhole(t, "CADUs", whole, save(t, "a", a), save(t, "b", b))
		expectWhole(t, "two formats", whole, save(t, "a", bare(a)), save(t, "b", b))
		expectWhole(t, "in several files", whole, save(t, "a1", a[:50<<10]), save(t, "a2", a[50<<10:]), save(t, "b", b))
	}
	half := len(cadus) / 2 &^ 1023
	expectWhole(t, "a short overlap", whole, save(t, "a", cadus[:half+20<<10]), save(t, "b", cadus[half:]))
	expectWhole(t, "in the wrong order", whole, save(t, "b", cadus[half:]), save(t, "a", cadus[:half]))
}

func TestCopiesWithAStuckCounterAreMerged(t *testing.T) {
	var frames []byte
	for record := range slices.Chunk(shared(t, "jradio_lrpt/meteorDuplicates.bin"), 948) {
		frames = append(frames, record[12:904]...)
	}
	a, b := deal(rand.New(rand.NewPCG(19, 3)), frames, vcduSize)
	expectWhole(t, "N2-4", mustDecode(t, Hints{}, save(t, "whole", frames)), save(t, "a", a), save(t, "b", b))
}

func TestCopiesOfHRPTAreMergedLineByLine(t *testing.T) {
	const twoLines = 25 << 10
	frames := meteortest.Bytes(pass(60).HRPT)
	without := func(from, to int) []byte { return slices.Concat(frames[:from*twoLines], frames[to*twoLines:]) }
	whole := mustDecode(t, allHints(t), save(t, "whole", frames))
	expectWhole(t, "HRPT", whole, save(t, "a", without(5, 9)), save(t, "b", without(15, 22)))
}

func TestAPassWithNoDateOrOrbitCanBeKept(t *testing.T) {
	for name, stream := range map[string][]byte{"hrpt": meteortest.Bytes(pass(16).HRPT), "kmss": meteortest.Bytes(pass(9).KMSS)} {
		path := save(t, name, stream)
		got := mustDecode(t, Hints{Unplaced: true}, path)
		if lost, wrong := got.against(mustDecode(t, allHints(t), path)); lost+wrong > 0 || got.Passes[0].Orbit != NoOrbit || IsDated(got.Passes[0].Start) {
			t.Errorf("%s: %d lines lost and %d wrong; %+v", name, lost, wrong, got.Passes)
		}
		if twice := mustDecode(t, Hints{Unplaced: true}, path, path); len(twice.Passes) != 2 {
			t.Errorf("%s: lines that may be of different days were merged", name)
		}
	}
}
