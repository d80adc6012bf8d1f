package source

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"regexp"

	"golang.org/x/term"

	"github.com/skybeam-project/skybeam/internal/source/tap"
	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/internal/storage/publish"
	"github.com/skybeam-project/skybeam/schema/option"
)

// Origin is what an input's name says beyond its files.
type Origin struct {
	// Table is what follows # in a name such as file.fits#2.
	Table string
	// Stream marks standard input and pipes, which can be read only once. Copy is where CopyStream put one.
	Stream bool
	Copy   string
	// IsArchive marks a Stream that is a table of a TAP service. IsPartial says that only the rows within reach of others were fetched.
	IsArchive, IsPartial bool
}

const standardInput = "standard input"

var tableChoice = regexp.MustCompile(`^(.+)#([\w -]+)$`)

// findOrigin sets Files if the input is a stream, a table of an archive, or names a table in a file.
func (s *Spec) findOrigin(ctx context.Context) (found bool, err error) {
	path, isArchive := tap.Address(s.Path)
	if isArchive {
		s.Stream, s.IsArchive, s.Files = true, true, []storage.Entry{{Path: path, Version: rand.Text()}}
		return true, option.Usage(tap.Check(path))
	}
	if m := tableChoice.FindStringSubmatch(path); m != nil {
		// A name may have a # of its own, but a web address may not.
		if storage.IsWeb(path) || !exists(ctx, path) {
			path, s.Table = m[1], m[2]
		}
	}
	if info, err := os.Stat(path); path == "-" {
		path, s.Stream = standardInput, true
	} else {
		s.Stream = err == nil && (path == "/dev/stdin" || info.Mode()&(fs.ModeNamedPipe|fs.ModeSocket) != 0)
	}
	if s.Stream {
		s.Files = []storage.Entry{{Path: path, Version: rand.Text()}} // so that no output is ever up to date
	} else if s.Table != "" {
		s.Files, err = publish.Files(ctx, path)
	}
	return s.Stream || s.Table != "", err
}

func exists(ctx context.Context, path string) bool {
	_, err := storage.Stat(ctx, path)
	return err == nil
}

// IsDownload reports whether the input is one file that a web server may have computed, and might not send again.
func (s *Spec) IsDownload() bool {
	return s.Index == nil && len(s.Files) == 1 && s.Files[0].IsDownload()
}

// CopyStream copies a Stream or a download to a file, from which it is then read.
func (s *Spec) CopyStream(ctx context.Context, to string) error {
	copied, err := storage.Put(ctx, to, storage.PutOptions{}, func(w io.Writer) error {
		if s.IsDownload() {
			return copyDownload(ctx, w, s.Files[0])
		}
		// Opening and reading a pipe wait for its writer, and must not hold up an interrupt.
		r, relay := io.Pipe()
		defer context.AfterFunc(ctx, func() { r.CloseWithError(context.Cause(ctx)) })()
		defer r.Close()
		go func() { relay.CloseWithError(readStream(relay, s.Files[0].Path)) }()
		_, err := io.Copy(w, r)
		return err
	})
	s.Copy, s.Files[0].Size = to, copied.Size
	return err
}

func copyDownload(ctx context.Context, w io.Writer, entry storage.Entry) error {
	f, err := storage.Reopen(ctx, entry)
	if err != nil {
		return err
	}
	defer f.Close()
	_, err = io.Copy(w, io.NewSectionReader(f, 0, entry.Size))
	return err
}

func readStream(w io.Writer, path string) (err error) {
	file := os.Stdin
	if path != standardInput {
		if file, err = os.Open(path); err != nil {
			return err
		}
		defer file.Close()
	}
	if term.IsTerminal(int(file.Fd())) {
		return errors.New("- stands for standard input, which is a terminal; pipe a catalogue into the command")
	}
	_, err = io.Copy(w, file)
	return err
}
