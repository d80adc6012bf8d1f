package meteor

import (
	"bytes"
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

// merged decodes some copies, and keeps the frames whose parity fails.
func merged(t *testing.T, copies ...[]byte) *decoded {
	t.Helper()
	var paths []string
	for _, data := range copies {
		paths = append(paths, save(t, "copy", data))
	}
	d, err := decodeFiles(t, allHints(t), true, paths)
	testkit.Must(t, err)
	return d
}

func expectSame(t *testing.T, name string, want *decoded, a, b []byte) {
	t.Helper()
	for order, got := range []*decoded{merged(t, a, b), merged(t, b, a)} {
		if lost, wrong := got.against(want); lost+wrong > 0 || len(got.Passes) != 1 {
			t.Errorf("%s, in order %d: %d lines lost and %d wrong, in %d passes", name, order, lost, wrong, len(got.Passes))
		}
	}
}

// spoilt returns CADUs of which one in ten is beyond correction.
func spoilt(random *rand.Rand, cadus []byte) []byte {
	cadus = slices.Clone(cadus)
	for frame := range slices.Chunk(cadus, 1024) {
		if random.IntN(10) > 0 {
			continue
		}
		for range 4 {
			frame[4+random.IntN(892)] ^= 1 << random.IntN(8)
		}
		clear(frame[896:])
	}
	return cadus
}

// packetIn returns the first packet that begins in a VCDU, from a given one on, and has its header there.
func packetIn(vcdus []byte, frame int) []byte {
	for ; ; frame++ {
		if vcdu := vcdus[frame*vcduSize:][:vcduSize]; zoneAt+firstHeader(vcdu)+packetHeader <= vcduSize {
			return vcdu[zoneAt+firstHeader(vcdu):]
		}
	}
}

func TestAWrongCounterCostsAMergeNothing(t *testing.T) {
	cadus := meteortest.Bytes(pass(64).LRPT)
	whole, frames := merged(t, cadus), len(cadus)/1024
	for _, frame := range []int{0, frames / 3, frames - 3} {
		for _, bit := range []int{0, 6, 12, 13} {
			vcdus := bare(cadus)
			packetIn(vcdus, frame)[3-bit/8] ^= 1 << (bit % 8)
			expectSame(t, "beside CADUs", whole, cadus, vcdus)
			expectSame(t, "beside VCDUs", whole, bare(cadus), vcdus)
		}
	}
}

// A packet with a damaged header may claim a place that the good copy lacks, which nothing in it can disprove.
func TestAMergeKeepsEveryPixelOfItsBestCopy(t *testing.T) {
	random, cadus := rand.New(rand.NewPCG(19, 6)), shared(t, "2026-06_passes/n2-4_0618_day.cadu")[:testkit.Size(250, 937)<<10]
	whole := merged(t, cadus)
	for round := range testkit.Rounds(1, 20) {
		weak := spoilt(random, cadus)
		for i, copies := range [][2][]byte{{cadus, weak}, {cadus, bare(weak)}, {bare(cadus), weak}, {bare(cadus), bare(weak)}} {
			for order := range copies {
				got, changed, added := merged(t, copies[order], copies[1-order]), 0, 0
				for key, line := range whole.lines {
					for x, want := range line {
						if value := got.at(key[0], x, key[1]); value != want && want >= 0 {
							changed++
						} else if value != want {
							added++
						}
					}
				}
				if changed > 0 || added > 8*packetColumns || len(got.Passes) != 1 {
					t.Errorf("round %d, copies %d in order %d: %d pixels changed and %d added, in %d passes", round, i, order, changed, added, len(got.Passes))
				}
			}
		}
	}
}

func TestSoftSymbolsKeepTheirParityInAMerge(t *testing.T) {
	cadus := meteortest.Bytes(pass(32).LRPT)
	// The quality of a packet changes its pixels, and leaves it sound.
	soft := func(wrongFrame int) []byte {
		frames := slices.Clone(cadus)
		frame := frames[1024*wrongFrame:][:1024]
		frame[4+zoneAt+firstHeader(frame[4:])+19] -= 40
		clear(frame[896:])
		meteortest.Randomise(frames)
		return meteortest.Link{}.Send(frames)
	}
	whole, a, b := merged(t, cadus), soft(3), soft(9)
	if _, wrong := merged(t, a).against(whole); wrong == 0 {
		t.Fatal("the copy was not spoilt")
	}
	expectSame(t, "soft symbols", whole, a, b)
}

func TestDroppedPacketsAreCounted(t *testing.T) {
	vcdus := bare(meteortest.Bytes(pass(64).LRPT))
	frames := len(vcdus) / vcduSize
	if d := merged(t, vcdus); d.damaged+d.StrayPackets != 0 {
		t.Errorf("%d damaged and %d stray packets in a sound pass", d.damaged, d.StrayPackets)
	}
	packetIn(vcdus, frames/3)[9] ^= 0x10
	if d := merged(t, vcdus); d.damaged != 0 || d.StrayPackets != 1 {
		t.Errorf("%d damaged and %d stray packets, of one with a wrong time", d.damaged, d.StrayPackets)
	}
	copy(packetIn(vcdus, frames/2)[6:packetHeader], packetIn(vcdus, 0)[6:])
	if d := merged(t, vcdus); d.damaged != 1 {
		t.Errorf("%d damaged packets, of one that came after its strip", d.damaged)
	}
}

func TestAWrongPacketDoesNotFillAGapThatBothCopiesHave(t *testing.T) {
	cadus := meteortest.Bytes(pass(32).LRPT)
	cadus = slices.Concat(cadus[:5<<10], cadus[6<<10:10<<10], cadus[11<<10:15<<10], cadus[16<<10:])
	want, vcdus := merged(t, cadus), bare(cadus)
	for _, frame := range []int{5, 9, 13} { // the last bytes before each gap become many short blocks
		copy(vcdus[frame*vcduSize-24:], bytes.Repeat([]byte{0b00101000, 0b10100010, 0b10001010}, 8))
	}
	if invented, _ := want.against(merged(t, vcdus)); invented == 0 {
		t.Fatal("the copy has no false blocks")
	}
	if invented, wrong := want.against(merged(t, vcdus, cadus)); invented+wrong > 0 {
		t.Errorf("%d lines have false blocks, and %d wrong ones", invented, wrong)
	}
}
