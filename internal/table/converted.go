package table

import (
	"errors"
	"io"
)

// Converter turns a file into other text, a row at a time.
type Converter interface {
	// Next appends some rows, or returns io.EOF.
	Next(dst []byte) ([]byte, error)
	// Share estimates how much of the file has been converted, from 0 to 1.
	Share() float64
	Close() error
}

// Converted returns a Source of what a Converter makes of s. Messages call its lines by another word, such as row.
func (s *Source) Converted(line string, start func() (Converter, error)) *Source {
	return &Source{Size: s.Size, Excuse: s.Spoilt, file: s.file, convert: start, line: line}
}

func (s *Source) convertedStream() (*Stream, error) {
	c, err := s.convert()
	if err != nil {
		return nil, err
	}
	r := &convertedReader{Converter: c}
	return &Stream{ReadCloser: r, share: r.share}, nil
}

type convertedReader struct {
	Converter
	text []byte
	at   int
	made int64
	err  error
}

func (r *convertedReader) Read(p []byte) (int, error) {
	const enough = 16 << 10
	if r.at == len(r.text) {
		for r.text, r.at = r.text[:0], 0; r.err == nil && len(r.text) < enough; {
			var text []byte
			if text, r.err = r.Next(r.text); r.err == nil {
				r.text = text
			} else if errors.Is(r.err, io.ErrUnexpectedEOF) {
				r.err = ErrTruncated
			}
		}
		r.made += int64(len(r.text))
	}
	if len(r.text) == 0 {
		return 0, r.err
	}
	n := copy(p, r.text[r.at:])
	r.at += n
	return n, nil
}

func (r *convertedReader) share() float64 {
	return r.Share() * (1 - float64(len(r.text)-r.at)/float64(max(r.made, 1)))
}
