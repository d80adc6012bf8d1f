package table

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"

	"github.com/skybeam-project/skybeam/schema"
)

// Source is the bytes of one input file, unpacked if it is compressed.
type Source struct {
	// IsLocal says that a small read costs little.
	IsLocal bool
	Size    int64 // as stored
	// Name is the file's own, without its folder. Beside, if set, returns a small file of that folder, or nil.
	Name   string
	Beside func(name string) []byte
	// Choice is the number or name of the table that the user chose, in a file that may have several.
	Choice string
	// AcceptOverflow lets a result be read although its service cut it short.
	AcceptOverflow bool
	// Visit, if set, is told of each table that an Opener considers, by a name such as "#1 NAME".
	Visit func(name string, fields []schema.Field)
	// Excuse, if set, is asked about each fault that spoils only one row of a Reader's batch. If it
	// returns nil, the Reader puts null for what it cannot read, and goes on.
	Excuse func(row int, err error) error
	file   io.ReaderAt
	// unpack is nil if the file is stored as it is.
	unpack func(io.Reader) (io.ReadCloser, error)
	// These are set by Converted.
	convert func() (Converter, error)
	line    string
}

var packings = []struct {
	magic  string
	unpack func(io.Reader) (io.ReadCloser, error)
}{
	{"\x1f\x8b", func(r io.Reader) (io.ReadCloser, error) { return gzip.NewReader(r) }},
	{"BZh", func(r io.Reader) (io.ReadCloser, error) { return io.NopCloser(bzip2.NewReader(r)), nil }},
	{"\x28\xb5\x2f\xfd", unpackZstd},
	{"\x50\x2a\x4d\x18", unpackZstd}, // pzstd starts with a frame to be skipped
	{"\xff\xfe", fromUTF16},
	{"\xfe\xff", fromUTF16},
	{"\xfd7zXZ", refuse("Skybeam reads gzip, bzip2 and zstd, and this is xz; unpack it first")},
}

func unpackZstd(r io.Reader) (io.ReadCloser, error) {
	const window = 128 << 20 // the most that the zstd program takes by default
	decoder, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(window))
	if err != nil {
		return nil, err
	}
	return decoder.IOReadCloser(), nil
}

func fromUTF16(r io.Reader) (io.ReadCloser, error) {
	return io.NopCloser(unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM).NewDecoder().Reader(r)), nil
}

func refuse(why string) func(io.Reader) (io.ReadCloser, error) {
	return func(io.Reader) (io.ReadCloser, error) { return nil, errors.New(why) }
}

// NewSource recognises a file's compression from its first bytes.
func NewSource(file io.ReaderAt, size int64) (*Source, error) {
	s := &Source{Size: size, file: file}
	head, _, err := s.Head(0, 8)
	for _, p := range packings {
		if bytes.HasPrefix(head, []byte(p.magic)) {
			s.unpack = p.unpack
		}
	}
	return s, err
}

// Packed reports whether the file is compressed or converted, and so can be read only from its start.
func (s *Source) Packed() bool { return s.unpack != nil || s.convert != nil }

// Spoilt returns the error for a fault in one row of a batch, or nil if it is excused.
func (s *Source) Spoilt(row int, err error) error {
	if s.Excuse == nil {
		return err
	}
	return s.Excuse(row, err)
}

// ErrStray is the cause when a number has no digits at all, so that null loses nothing of it.
var ErrStray = errors.New("not a number")

// ReadAt reads the bytes as they are stored.
func (s *Source) ReadAt(p []byte, offset int64) (int, error) { return s.file.ReadAt(p, offset) }

// Stream is the unpacked bytes of a Source from some offset on.
type Stream struct {
	io.ReadCloser
	// plain is nil unless the bytes are those that are stored.
	plain   *io.SectionReader
	unpacks bool
	share   func() float64
}

// Share estimates how much of the file has been read, from 0 to 1.
func (s *Stream) Share() float64 { return s.share() }

func shareOf(stored *io.SectionReader, unread int) float64 {
	used, _ := stored.Seek(0, io.SeekCurrent)
	return float64(used-int64(unread)) / float64(max(stored.Size(), 1))
}

// Stream starts at an offset into the unpacked bytes.
func (s *Source) Stream(offset int64) (*Stream, error) {
	if !s.Packed() {
		stored := io.NewSectionReader(s.file, offset, max(s.Size-offset, 0))
		return &Stream{ReadCloser: io.NopCloser(stored), plain: stored, share: func() float64 { return shareOf(stored, 0) }}, nil
	}
	stream, err := s.unpackedStream()
	if err != nil {
		return nil, err
	}
	if err := stream.Skip(offset); err != nil {
		_ = stream.Close()
		return nil, err
	}
	return stream, nil
}

func (s *Source) unpackedStream() (*Stream, error) {
	if s.convert != nil {
		return s.convertedStream()
	}
	stored := io.NewSectionReader(s.file, 0, s.Size)
	buffer := bufio.NewReaderSize(stored, 64<<10)
	unpacked, err := s.unpack(buffer)
	if err != nil {
		return nil, unpackError(err)
	}
	return &Stream{ReadCloser: unpacked, unpacks: true, share: func() float64 { return shareOf(stored, buffer.Buffered()) }}, nil
}

// Skip passes n bytes, or as many as there are.
func (s *Stream) Skip(n int64) (err error) {
	if s.plain != nil {
		_, err = s.plain.Seek(n, io.SeekCurrent)
	} else {
		_, err = io.Copy(io.Discard, io.LimitReader(s, n))
	}
	return err
}

// Read never returns io.ErrUnexpectedEOF, which callers of io.ReadFull take for a clean end.
func (s *Stream) Read(p []byte) (int, error) {
	n, err := s.ReadCloser.Read(p)
	if err != nil && err != io.EOF && s.unpacks { //nolint:errorlint // io.Reader returns io.EOF itself
		err = unpackError(err)
	}
	return n, err
}

// Fill reads until p is full or the stream ends, which it reports as end.
func (s *Stream) Fill(p []byte) (n int, end bool, err error) {
	n, err = io.ReadFull(s, p)
	if err == io.EOF || err == io.ErrUnexpectedEOF { //nolint:errorlint // a wrapped one is a lost connection
		return n, true, nil
	}
	return n, false, err
}

func unpackError(err error) error {
	if err == io.ErrUnexpectedEOF || err == io.EOF { //nolint:errorlint // a wrapped one is a lost connection
		return ErrTruncated
	}
	return fmt.Errorf("cannot unpack the file: %w", err)
}

// Drain reads a compressed file to its end, where its checksum is. It returns io.EOF if all is well.
func (s *Stream) Drain() error {
	if s.plain == nil {
		if _, err := io.Copy(io.Discard, s); err != nil {
			return err
		}
	}
	return io.EOF
}

// Head returns n unpacked bytes from an offset on, or all if there are fewer,
// with an estimate of how many there are from there to the end.
func (s *Source) Head(offset int64, n int) (head []byte, size int64, err error) {
	stream, err := s.Stream(offset)
	if err != nil {
		return nil, 0, err
	}
	defer stream.Close()
	if !s.Packed() {
		n = int(min(int64(n), max(s.Size-offset, 0)+1))
	}
	head = make([]byte, n)
	n, end, err := stream.Fill(head)
	switch {
	case end || err != nil:
		return head[:n], int64(n), err
	case !s.Packed():
		return head, s.Size - offset, nil
	}
	size = int64(float64(offset+int64(n)) / max(stream.Share(), 1e-9))
	if s.unpack != nil {
		const leastRatio = 2 // bzip2 and zstd read a whole block ahead, which hides theirs
		size = max(size, leastRatio*s.Size)
	}
	return head, max(size-offset, int64(n)+1), nil
}
