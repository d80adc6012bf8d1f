package publish

import (
	"bytes"
	"io"
	"io/fs"
	"os"

	"github.com/skybeam-project/skybeam/internal/storage"
)

// isStream reports whether the target is a device or a pipe, which must not be replaced.
func (t Target) isStream() bool {
	if !storage.IsLocal(t.Path) {
		return false
	}
	info, err := os.Stat(t.Path)
	return err == nil && info.Mode()&(fs.ModeCharDevice|fs.ModeNamedPipe|fs.ModeSocket) != 0
}

// IsLocalFile reports whether the target is one file on a disk, whose content is asked for once and can be taken back.
func (t Target) IsLocalFile() bool { return storage.IsLocal(t.Path) && !t.IsFolder() && !t.isStream() }

func writeStream(path string, write func(io.Writer) error) error {
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer f.Close()
	if err := write(f); err != nil {
		return err
	}
	return f.Close()
}

// stageStream holds a companion for a device or a pipe in memory. The pipe stays
// open until the output is there, so that its reader may go on to read that.
func stageStream(path string, write func(io.Writer) error) (*part, error) {
	var held bytes.Buffer
	if err := write(&held); err != nil {
		return nil, err
	}
	p := &part{}
	p.publish = func() error {
		f, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		p.discard = func() { _ = f.Close() } // nothing is buffered
		_, err = held.WriteTo(f)
		return err
	}
	return p, nil
}
