package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"path"
	"path/filepath"
	"strings"

	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/table/format"
	"github.com/skybeam-project/skybeam/schema"
)

// File is one file of a catalogue.
type File struct {
	Path string
	Size int64
	// Version is the storage's, where the file was listed or looked up.
	Version string
}

func fileOf(e storage.Entry) File { return File{e.Path, e.Size, e.Version} }

// Name is the path without any secret in its query.
func (f File) Name() string { return storage.Redact(f.Path) }

// openFile is a File with its header read.
type openFile struct {
	File
	table.Table
	io.Closer
	// plain is the table as its format shows it. The first stored of Table's fields are from that.
	plain  table.Table
	stored int
	// src is nil for a table in memory.
	src          *table.Source
	skipsBadRows bool
}

// whole returns all the table as one part.
func (f *openFile) whole() table.Part { return f.Parts(math.MaxInt64 / 4)[0] }

func (s Spec) open(ctx context.Context, f File) (*openFile, error) {
	if s.held != nil {
		return s.openHeld(f, s.held), nil
	}
	stored, err := s.reopen(ctx, f)
	if err != nil {
		return nil, err
	}
	// A leaf is known only by its size, but a local collection is replaced together with its description.
	if f.Version == "" && s.Index != nil && len(s.Index.Described) > 0 && storage.IsLocal(f.Path) {
		description, err := s.reopen(ctx, fileOf(s.Index.Described[0]))
		if err != nil {
			_ = stored.Close()
			return nil, err
		}
		_ = description.Close()
	}
	src, err := table.NewSource(stored, f.Size)
	var t table.Table
	if err == nil {
		src.Name, src.Beside = s.neighbours(ctx, f)
		src.IsLocal = storage.IsLocal(cmp.Or(s.Copy, f.Path))
		t, err = s.readHeader(src)
	}
	if err != nil {
		_ = stored.Close()
		return nil, fmt.Errorf("%s: %w", f.Name(), err)
	}
	opened := s.openHeld(f, t)
	opened.Closer, opened.src, opened.skipsBadRows = stored, src, s.SkipBadRows
	return opened, nil
}

func (s Spec) isWorker() bool { return s.Launcher.Process != "" && s.Launcher.Process != thisProcess() }

// asLaunched returns a path that names for a worker what it does for the launcher.
func (s Spec) asLaunched(path string) string {
	if s.isWorker() && storage.IsLocal(path) && !filepath.IsAbs(path) {
		return s.Launcher.Folder + string(filepath.Separator) + path
	}
	return path
}

// neighbours returns a file's own name, and the way to read the other files of its folder, if it has one.
func (s Spec) neighbours(ctx context.Context, f File) (name string, read func(name string) []byte) {
	folder, name := path.Split(filepath.ToSlash(f.Path))
	// A web server is asked only beside what is named as a CDS table is.
	if s.Copy != "" || storage.IsWeb(f.Path) && (!strings.Contains(name, ".dat") || strings.Contains(f.Path, "?")) {
		return name, nil
	}
	return name, func(other string) []byte {
		entry, err := storage.Stat(ctx, s.asLaunched(folder+path.Base(other)))
		if err != nil || entry.Size > table.MaxHeaderSize {
			return nil // object stores deny what they lack, so the cause says nothing
		}
		stored, err := storage.Reopen(ctx, entry)
		if err != nil {
			return nil
		}
		defer stored.Close()
		text, err := io.ReadAll(io.NewSectionReader(stored, 0, entry.Size))
		if err != nil {
			return nil
		}
		return text
	}
}

func (s Spec) reopen(ctx context.Context, f File) (storage.File, error) {
	was := storage.Entry{Path: f.Path, Size: f.Size, Version: f.Version}
	if s.Copy != "" {
		was.Path, was.Version = s.Copy, ""
	}
	was.Path = s.asLaunched(was.Path)
	stored, err := storage.Reopen(ctx, was)
	if errors.Is(err, fs.ErrNotExist) && s.isWorker() {
		return nil, fmt.Errorf("a worker cannot see %s; put the inputs where all the nodes have them under the same name", storage.Redact(was.Path))
	}
	return stored, err
}

func (s Spec) readHeader(src *table.Source) (table.Table, error) {
	src.Choice, src.AcceptOverflow = s.Table, s.AcceptOverflow
	if s.SkipBadRows {
		src.Excuse = func(int, error) error { return nil } // until a Scanner counts them
	}
	head, _, err := src.Head(0, 1024)
	if err != nil {
		return nil, err
	}
	if len(head) == 0 {
		return nil, errors.New("the file is empty")
	}
	return format.OpenerFor(head)(src, s.isHeader)
}

// locate returns the places in this file of the fields that the catalogue's first file has.
func (f *openFile) locate(fields []schema.Field) ([]int, error) {
	own := f.Info().Fields
	byName := schema.Places(own)
	columns := make([]int, len(fields))
	for i := range fields {
		at, ok := byName[fields[i].Name]
		if !ok {
			return nil, fmt.Errorf("%s: it has no column %s, which the first file has", f.Name(), fields[i].Name)
		}
		if typed := cmp.Or(ifTyped(&own[at]), ifTyped(&fields[i])); table.IsUntyped(&own[at]) != table.IsUntyped(&fields[i]) && !typed.IsNested() {
			return nil, &untypedError{f.Name(), *typed}
		} else if !own[at].SameType(&fields[i]) {
			return nil, fmt.Errorf("%s: column %s is %s, but in the first file it is %s", f.Name(), own[at].Name, own[at].TypeName(), fields[i].TypeName())
		}
		if own[at].Unit != fields[i].Unit && own[at].Unit != "" && fields[i].Unit != "" {
			return nil, fmt.Errorf("%s: column %s is in %s, but in the first file it is in %s", f.Name(), own[at].Name, own[at].Unit, fields[i].Unit)
		}
		columns[i] = at
	}
	return columns, nil
}

func ifTyped(f *schema.Field) *schema.Field {
	if table.IsUntyped(f) {
		return nil
	}
	return f
}

// untypedError says that some files give a column no type, since it is null in all their rows, and that others give it one.
type untypedError struct {
	file  string
	typed schema.Field
}

func (e *untypedError) Error() string {
	return fmt.Sprintf("%s: column %s is %s in some files, and has no type in others", e.file, e.typed.Name, e.typed.TypeName())
}
