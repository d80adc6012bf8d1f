package disk

import (
	"bytes"
	"crypto/rand"
	"io"
	"sync"
)

// spoolMemory is what a slow client can hold of the server's memory.
const spoolMemory = 64 << 10

// Spool holds bytes in memory while they are few, and else in a file.
type Spool struct {
	folder *Folder
	memory []byte
	file   *File
}

var spools = sync.Pool{New: func() any { return new(Spool) }}

// NewSpool returns an empty spool, which the caller must Close.
func (f *Folder) NewSpool() *Spool {
	s := spools.Get().(*Spool)
	s.folder = f
	return s
}

func (s *Spool) Write(p []byte) (n int, err error) {
	if s.file == nil && len(s.memory)+len(p) <= spoolMemory {
		s.memory = append(s.memory, p...)
		return len(p), nil
	}
	if s.file == nil {
		if s.file, err = s.folder.Create(rand.Text()); err != nil {
			return 0, err
		}
		if _, err := s.file.Write(s.memory); err != nil {
			return 0, err
		}
	}
	return s.file.Write(p)
}

// Size returns the bytes that were written.
func (s *Spool) Size() int64 {
	if s.file != nil {
		return s.file.Size
	}
	return int64(len(s.memory))
}

// CopyTo writes some of those bytes to w.
func (s *Spool) CopyTo(w io.Writer, offset, size int64) (err error) {
	if s.file != nil {
		_, err = io.CopyN(w, io.NewSectionReader(s.file, offset, size), size)
	} else {
		_, err = bytes.NewReader(s.memory[offset : offset+size]).WriteTo(w)
	}
	return err
}

// Close ends the use of the spool. Its file goes with its folder.
func (s *Spool) Close() {
	if s.file != nil {
		_ = s.file.Close() // it is not read again
	}
	*s = Spool{memory: s.memory[:0]}
	spools.Put(s)
}
