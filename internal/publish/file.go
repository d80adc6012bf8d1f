package publish

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/skybeam-project/skybeam/internal/storage"
)

// File publishes what write produces as one file, which appears in one step.
// On any failure an existing file is unharmed. For a local path write is handed
// an *os.File. A device or a pipe is simply written to.
func (t Target) File(ctx context.Context, fingerprint string, write func(io.Writer) error) error {
	if t.isStream() {
		return writeStream(t.Path, write)
	}
	path, err := t.resolve()
	if err != nil {
		return err
	}
	replacing, err := t.checkFile(ctx, path)
	if err != nil {
		return err
	}
	scratch, err := t.scratch(ctx, path)
	if err != nil {
		return err
	}
	defer scratch.Release() //nolint:errcheck // a later run clears what is left

	options := storage.PutOptions{IfAbsent: !t.Overwrite, Scratch: scratch.Dir(), Durable: replacing}
	file, err := storage.Put(ctx, path, options, write)
	switch {
	case errors.Is(err, storage.ErrConflict):
		return t.errLostRace()
	case err != nil:
		return err
	case fingerprint != "":
		note := sidecar{Fingerprint: fingerprint, Bytes: file.Size, Version: file.Version}
		_, err = storage.Put(ctx, sidecarPath(path), storage.PutOptions{Scratch: scratch.Dir()}, asJSON(note))
	case replacing:
		_ = storage.RemoveAll(ctx, sidecarPath(path)) // only tidiness: it no longer fits the file
	}
	return err
}

// checkFile reports whether publishing would replace a file.
func (t Target) checkFile(ctx context.Context, path string) (replacing bool, err error) {
	existing, found, err := lookUp(ctx, path)
	switch {
	case existing.Dir:
		return false, t.errorf("is a folder; end the name with / to write a folder of shards")
	case found && !t.Overwrite:
		return false, t.errExists()
	}
	return found, err
}

// isStream reports whether the target is a device or a pipe, which must not be replaced.
func (t Target) isStream() bool {
	if !storage.IsLocal(t.Path) {
		return false
	}
	info, err := os.Stat(t.Path)
	return err == nil && info.Mode()&(fs.ModeCharDevice|fs.ModeNamedPipe|fs.ModeSocket) != 0
}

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

// A sidecar records the fingerprint of one version of a file.
type sidecar struct {
	Fingerprint string `json:"fingerprint"`
	Bytes       int64  `json:"bytes"`
	Version     string `json:"version"`
}

func sidecarPath(path string) string {
	return storage.Join(storage.Dir(path), "."+storage.Base(path)+".skybeam.json")
}

func fileUnchanged(ctx context.Context, path, fingerprint string) (bool, error) {
	file, found, err := lookUp(ctx, path)
	if !found {
		return false, err
	}
	note, err := readJSON[sidecar](ctx, sidecarPath(path))
	return note == sidecar{Fingerprint: fingerprint, Bytes: file.Size, Version: file.Version}, err
}
