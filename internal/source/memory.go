package source

import (
	"io"

	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/internal/table"
)

// InMemory returns the spec of a table that is held in memory, and takes about so many bytes. The input's Path is only its name in messages.
func InMemory(in Input, t table.Table, bytes int64) Spec {
	return Spec{Input: in, Files: []storage.Entry{{Path: in.Path, Size: bytes}}, held: t}
}

// IsInMemory reports whether the spec is that of a table in memory.
func (s Spec) IsInMemory() bool { return s.held != nil }

func (s Spec) openHeld(f File, t table.Table) *openFile {
	opened := &openFile{File: f, Closer: io.NopCloser(nil), plain: t}
	opened.Table, opened.stored = s.conform(t, f.Path)
	return opened
}
