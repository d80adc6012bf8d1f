package table

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
)

const searchSize = 256 << 10

// Index returns the offset of the first of some words, from an offset on, or -1.
// It is quickest if they start with rare characters.
func (s *Source) Index(from int64, words ...string) (int64, error) {
	stream, err := s.Stream(from)
	if err != nil {
		return -1, err
	}
	defer stream.Close()
	const overlap = 32 // longer than any word
	for buf, kept := make([]byte, searchSize), 0; ; kept = copy(buf, buf[len(buf)-overlap:]) {
		n, end, err := stream.Fill(buf[kept:])
		first := len(buf)
		for _, word := range words {
			if i := bytes.Index(buf[:kept+n], []byte(word)); i >= 0 {
				first = min(first, i)
			}
		}
		if first < len(buf) {
			return from + int64(first), nil
		} else if end || err != nil {
			return -1, err
		}
		from += searchSize - overlap
	}
}

// PartsBefore cuts the bytes from start on into parts of about size. No part
// starts after the first of the stop words, which may be where the table ends.
func (s *Source) PartsBefore(start, size int64, stops ...string) []Part {
	if s.Packed() {
		return []Part{{Start: start, End: math.MaxInt64, Bytes: s.Size}}
	}
	end := s.Size
	if len(stops) > 0 && end-start > size {
		if at, err := s.Index(start, stops...); err != nil {
			end = start // the reader will meet the error too
		} else if at >= 0 {
			end = at
		}
	}
	parts := EvenParts(start, end, end-start, size)
	last := &parts[len(parts)-1]
	last.End, last.Bytes = s.Size, last.Bytes+s.Size-end+start
	return parts
}

// LineAt names the line that has an offset, for a message. It reads the file up
// to there again, which is cheaper than counting lines in every job.
func (s *Source) LineAt(offset int64, newline byte) string {
	stream, err := s.Stream(0)
	if err != nil {
		return fmt.Sprint("byte ", offset)
	}
	defer stream.Close()
	line, buf := 1, make([]byte, searchSize)
	for left := offset; left > 0; left -= searchSize {
		n, _, err := stream.Fill(buf[:min(left, searchSize)])
		line += bytes.Count(buf[:n], []byte{newline})
		if err != nil {
			return fmt.Sprint("byte ", offset)
		}
	}
	return fmt.Sprint(cmp.Or(s.line, "line"), " ", line)
}
