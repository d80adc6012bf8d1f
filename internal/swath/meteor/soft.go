package meteor

import (
	"cmp"
	"context"
	"slices"

	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/internal/swath/symbols"
)

// symbolSplitBytes is how much of a file of soft symbols one task decodes.
const symbolSplitBytes = 200 * symbols.Alignment

// SymbolSplits returns the number of tasks that it takes to decode the file's soft symbols, if it has those.
func (f *File) SymbolSplits() int64 {
	if f.Symbols == 0 {
		return 0
	}
	return (f.Size-1)/symbolSplitBytes + 1
}

// Part is a file of the VCDUs that one split of soft symbols gave.
type Part struct {
	storage.Entry
	// Losses has only the Frames that are not in the file.
	Losses Losses
	// Failed holds where the frames begin that were kept in spite of their parity.
	Failed []int64
}

// SymbolReader decodes soft symbols, reusing its buffers. The zero value is ready.
type SymbolReader struct {
	decoder       symbols.Decoder
	values, plain []byte
	absolute      bool // the last run was not differential, which only says what to try first
}

// placedFrame is a VCDU, and where it begins among the values.
type placedFrame struct {
	at     int
	vcdu   []byte
	parity Parity
}

// Read returns the VCDUs that begin in one split of a file, and their Part but for its path.
func (r *SymbolReader) Read(ctx context.Context, f *File, split int64, ignoreParity bool) (vcdus []byte, part Part, err error) {
	from, to := split*symbolSplitBytes, min((split+1)*symbolSplitBytes, f.Size)
	// Zeros beyond the file's ends let the frames at those ends be decoded like any other.
	start, end := from-int64(f.Symbols.Context()), to+int64(f.Symbols.Context())
	r.values = slices.Grow(r.values[:0], int(end-start))[:end-start]
	first, last := max(start, 0)-start, min(end, f.Size)-start
	clear(r.values[:first])
	clear(r.values[last:])
	if err := readEntry(ctx, f.Entry(), f.MayGrow, r.values[first:last], start+first); err != nil {
		return nil, part, err
	}
	s := scanner{ignoreParity: ignoreParity, from: from - start, to: to - start}
	for _, frame := range r.frames(&s, f.Symbols, r.values) {
		if frame.parity == failed {
			part.Failed = append(part.Failed, int64(len(vcdus)))
		}
		vcdus = append(vcdus, frame.vcdu...)
	}
	s.losses.SkippedBytes = to - from - f.Symbols.ValuesOf(s.losses.Frames*int64(caduFraming.size))
	s.losses.Frames -= int64(len(vcdus) / vcduSize)
	part.Size, part.Losses = int64(len(vcdus)), s.losses
	return vcdus, part, nil
}

// frames returns, in order, those with data that begin in the scanner's range of the values.
func (r *SymbolReader) frames(s *scanner, mode symbols.Mode, values []byte) (frames []placedFrame) {
	for run := range r.decoder.Decode(mode, values, int(s.from), int(s.to)) {
		for bit, frame := range caduFraming.frames(r.sentBits(run.Bits)) {
			at := run.Place(bit)
			if !s.owns(int64(at)) {
				continue
			}
			s.losses.Frames++
			if vcdu, ok := s.openCADU(frame, int64(at)); ok && !isIdle(vcdu) {
				frames = append(frames, placedFrame{at, slices.Clone(vcdu), s.parity})
			}
		}
	}
	slices.SortStableFunc(frames, func(a, b placedFrame) int { return cmp.Compare(a.at, b.at) })
	return frames
}

// sentBits undoes the differential coding of N2-2 and later, if more markers show that way.
func (r *SymbolReader) sentBits(bits []byte) []byte {
	r.plain = slices.Grow(r.plain[:0], len(bits))[:len(bits)]
	symbols.UndoDifferences(r.plain, bits)
	likely, other := r.plain, bits
	if r.absolute {
		likely, other = other, likely
	}
	found := countFrames(likely)
	if 2*found*caduFraming.size > len(bits) || found >= countFrames(other) {
		return likely
	}
	r.absolute = !r.absolute
	return other
}

func countFrames(bits []byte) (n int) {
	for range caduFraming.frames(bits) {
		n++
	}
	return n
}

// modeOf returns the mode in which some values hold LRPT, or 0.
func (r *SymbolReader) modeOf(values []byte) symbols.Mode {
	if symbols.IsInterleaved(values) {
		return symbols.Interleaved
	}
	// Chance makes a marker now and then, but not two, nor one with the right parity.
	s := scanner{to: int64(len(values))}
	if len(r.frames(&s, symbols.Plain, values)) > 0 || s.losses.Frames > 1 {
		return symbols.Plain
	}
	return 0
}
