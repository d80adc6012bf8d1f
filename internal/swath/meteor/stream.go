package meteor

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/internal/swath/symbols"
)

// File is one recording.
type File struct {
	Path     string
	Size     int64
	Version  string // the storage's
	Modified time.Time
	Format   Format
	Header   []byte // the text before its first frame
	// Symbols is set for soft symbols, which are read as the VCDUs in Parts once those have been made.
	Symbols symbols.Mode
	Parts   []Part
	// MayGrow reads its first Size bytes, even if it has changed since.
	MayGrow bool
}

// Entry describes the file as it was listed.
func (f *File) Entry() storage.Entry {
	return storage.Entry{Path: f.Path, Size: f.Size, Version: f.Version, Modified: f.Modified}
}

// length returns the file's bytes in its stream or, until its symbols are decoded, the most that they can be.
func (f *File) length() (n int64) {
	if f.Symbols == 0 {
		return f.Size
	} else if f.Parts == nil {
		return f.Size / f.Symbols.ValuesOf(1)
	}
	for _, part := range f.Parts {
		n += part.Size
	}
	return n
}

// Stream is recordings of one format, read as if joined: a recorder may start a new file in the middle of a packet.
type Stream struct {
	Files []File
	// IgnoreParity keeps the frames that Reed-Solomon cannot correct.
	IgnoreParity bool
}

const (
	// SplitBytes is how much of a stream one survey covers.
	SplitBytes = 4 << 20
	// context on each side of a range holds two of the longest records.
	contextBytes = 128 << 10
	probeBytes   = 256 << 10
	probes       = 64
)

// ErrForeign says that a file is none of the formats.
var ErrForeign = errors.New("found no Meteor-M image data in it; give LRPT soft symbols (.s) or frames (.cadu or .vcdu), HRPT or KMSS-2 frames, or scenes. " +
	"Baseband must be demodulated first, with SatDump for example")

// Recognise tells a file's format from its content. It looks in several places, since a recording may start in noise.
func Recognise(r io.ReaderAt, path string, size int64) (File, error) {
	file, data := File{Path: path, Size: size}, make([]byte, min(size, probeBytes))
	var soft SymbolReader
	for at := int64(0); at < size; at += max(size/probes, probeBytes/2) {
		n, err := r.ReadAt(data, at)
		if err != nil && !errors.Is(err, io.EOF) {
			return file, err
		}
		if at == 0 {
			file.Header = leadingText(data[:n])
		}
		for format := range formats {
			if !formats[format].foundIn(data[:n]) {
				continue
			}
			file.Format = Format(format)
			if at == 0 { // a frame's first bytes may look like text
				for bit := range formats[format].framing.frames(data[:n]) {
					file.Header = leadingText(data[:bit/8])
					break
				}
			}
			return file, nil
		}
		if file.Symbols = soft.modeOf(data[:n]); file.Symbols != 0 {
			file.Format, file.Header = VCDU, nil
			return file, nil
		}
	}
	return file, fmt.Errorf("%s: %w", storage.Redact(path), ErrForeign)
}

func (f *format) foundIn(data []byte) (found bool) {
	s, last := scanner{format: f, ignoreParity: true, to: int64(len(data))}, int64(-1)
	// Chance makes a packet now and then, but not two with one time.
	s.scan(data, 0, func(it item) { found, last = found || f.records != nil || it.key == last, it.key })
	return found
}

func leadingText(data []byte) []byte {
	if end := slices.IndexFunc(data, func(b byte) bool { return b < ' ' && (b < '\t' || b > '\r') }); end >= 0 {
		data = data[:end]
	}
	const shortest = 12 // noise has shorter runs
	if len(data) < shortest {
		return nil
	}
	return bytes.Clone(data)
}

func (s *Stream) format() *format { return &formats[s.Files[0].Format] }

// Size returns the stream's length in bytes.
func (s *Stream) Size() (size int64) {
	for i := range s.Files {
		size += s.Files[i].length()
	}
	return size
}

// IndexBytes returns about how much memory it takes to plan the stream's scenes.
func (s *Stream) IndexBytes() int64 { return s.Size() / s.format().unitBytes * 200 }

// fileAt returns the index of the file that holds a place.
func (s *Stream) fileAt(at int64) (i int) {
	for ; i < len(s.Files)-1 && at >= s.Files[i].length(); i++ {
		at -= s.Files[i].length()
	}
	return i
}

// widen returns a range with a margin, as far as the files in which it begins and ends have one.
func (s *Stream) widen(from, to, margin int64) (_, _ int64) {
	first, last := s.fileAt(from), s.fileAt(to-1)
	return max(from-margin, (&Stream{Files: s.Files[:first]}).Size()), min(to+margin, (&Stream{Files: s.Files[:last+1]}).Size())
}

// entries yields the files that hold the stream's bytes, and whether each may grow.
func (s *Stream) entries(yield func(storage.Entry, bool) bool) {
	for i := range s.Files {
		file := &s.Files[i]
		if file.Symbols == 0 && !yield(file.Entry(), file.MayGrow) {
			return
		}
		for _, part := range file.Parts {
			if !yield(part.Entry, false) {
				return
			}
		}
	}
}

func (s *Stream) read(ctx context.Context, data []byte, at int64) error {
	for entry, mayGrow := range s.entries {
		if n := min(entry.Size-at, int64(len(data))); n > 0 {
			if err := readEntry(ctx, entry, mayGrow, data[:n], at); err != nil {
				return err
			}
			data = data[n:]
		}
		at = max(at-entry.Size, 0)
	}
	return nil
}

// Open opens a file that was listed. Unless it may grow, a read fails once it has changed.
func Open(ctx context.Context, f storage.Entry, mayGrow bool) (storage.File, error) {
	if mayGrow {
		return storage.Open(ctx, f.Path)
	}
	return storage.Reopen(ctx, f)
}

func readEntry(ctx context.Context, f storage.Entry, mayGrow bool, data []byte, at int64) error {
	file, err := Open(ctx, f, mayGrow)
	if err != nil {
		return err
	}
	defer file.Close()
	switch n, err := file.ReadAt(data, at); {
	case n == len(data):
		return nil
	case err == io.EOF: //nolint:errorlint // a wrapped one is a lost connection
		return fmt.Errorf("%s: it changed while the job ran, and is now shorter", storage.Redact(f.Path))
	default:
		return err
	}
}

// Reader surveys and decodes streams, reusing its buffers. The zero value is ready.
type Reader struct {
	scanner scanner
	data    []byte
}

// ReaderMemory is about the most that a Reader holds.
const ReaderMemory = 4 * SplitBytes

// scan visits the items that begin in a range.
func (r *Reader) scan(ctx context.Context, s *Stream, from, to int64, visit func(item)) (Losses, error) {
	return r.read(ctx, s, from, to, func(data []byte, base int64) { r.scanner.scan(data, base, visit) })
}

// read sets the scanner to each split of a range in turn, and passes on its bytes with their context.
func (r *Reader) read(ctx context.Context, s *Stream, from, to int64, use func(data []byte, base int64)) (Losses, error) {
	r.scanner.format, r.scanner.ignoreParity, r.scanner.losses = s.format(), s.IgnoreParity, Losses{}
	for size := s.Size(); from < to; from += SplitBytes {
		r.scanner.from, r.scanner.to = from, min(from+SplitBytes, to)
		start, end := max(from-contextBytes, 0), min(r.scanner.to+contextBytes, size)
		r.data = slices.Grow(r.data[:0], int(end-start))[:end-start]
		if err := s.read(ctx, r.data, start); err != nil {
			return Losses{}, err
		}
		r.scanner.parts = s.partsWithin(start, end)
		use(r.data, start)
	}
	return r.scanner.losses, nil
}
