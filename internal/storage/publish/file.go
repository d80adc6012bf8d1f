package publish

import (
	"context"
	"errors"
	"io"
	"math"

	"github.com/skybeam-project/skybeam/internal/storage"
)

// File stages what write produces as an output of one file. For a local path write
// is handed an *os.File. A device or a pipe cannot be staged, and is written to at once.
func (c *Commit) File(t Target, fingerprint string, write func(io.Writer) error) error {
	if t.isStream() {
		return writeStream(t.Path, write)
	}
	p, err := c.stageFile(t, fingerprint, write)
	if err == nil {
		c.add(&c.outputs, p)
	}
	return err
}

// Companion is File for a small file that describes the output.
func (c *Commit) Companion(t Target, fingerprint string, write func(io.Writer) error) (err error) {
	var p *part
	if t.isStream() {
		p, err = stageStream(t.Path, write)
	} else {
		p, err = c.stageFile(t, fingerprint, write)
	}
	if err == nil {
		c.add(&c.companions, p)
	}
	return err
}

// A stagedFile is a file on its way to path.
type stagedFile struct {
	Target
	ctx                        context.Context
	path, scratch, fingerprint string
	replacing, durable         bool
	pending                    *storage.Pending
	published                  storage.Entry
}

func (c *Commit) stageFile(t Target, fingerprint string, write func(io.Writer) error) (_ *part, err error) {
	f := &stagedFile{Target: t, ctx: c.ctx, fingerprint: fingerprint, durable: !c.Temporary}
	if f.path, err = t.resolve(); err != nil {
		return nil, err
	}
	if f.replacing, err = t.checkFile(c.ctx, f.path); err != nil {
		return nil, err
	}
	if f.scratch, err = c.scratch(t, f.path); err != nil {
		return nil, err
	}
	options := storage.PutOptions{IfAbsent: !t.Overwrite, Scratch: f.scratch, Durable: f.durable}
	if f.pending, err = storage.Prepare(c.ctx, f.path, options, write); err != nil {
		return nil, err
	}
	return &part{publish: f.publish, keepOld: f.keepOld, tidy: f.tidy, discard: f.pending.Abort}, nil
}

func (f *stagedFile) publish() (err error) {
	f.published, err = f.pending.Finish()
	if errors.Is(err, storage.ErrConflict) {
		return f.errLostRace()
	}
	return err
}

func (f *stagedFile) keepOld() (undo func() error, err error) {
	existed, err := f.checkFile(f.ctx, f.path)
	if err != nil {
		return nil, err
	}
	kept := storage.Join(f.scratch, "old")
	if existed {
		old := Shard{Kept: f.path, Write: func(w io.Writer) error { return copyFile(f.ctx, w, f.path) }}
		if _, err := old.place(f.ctx, kept); err != nil {
			return nil, err
		}
	}
	return func() error {
		now, _, err := lookUp(f.ctx, f.path)
		switch {
		case err != nil || now.Version != f.published.Version: // another run's file stands
			return err
		case existed:
			return storage.Adopt(f.ctx, kept, f.path)
		}
		return storage.RemoveAll(f.ctx, f.path)
	}, nil
}

func copyFile(ctx context.Context, w io.Writer, path string) error {
	file, err := storage.Open(ctx, path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(w, io.NewSectionReader(file, 0, math.MaxInt64))
	return err
}

// tidy cannot fail the job, whose output stands. Without its sidecar the next job is merely not skipped.
func (f *stagedFile) tidy() {
	switch {
	case f.fingerprint != "":
		record := sidecar{Fingerprint: f.fingerprint, Bytes: f.published.Size, Version: f.published.Version}
		_, _ = storage.Put(f.ctx, sidecarPath(f.path), storage.PutOptions{Scratch: f.scratch, Durable: f.durable}, asJSON(record))
	case f.replacing:
		_ = storage.RemoveAll(f.ctx, sidecarPath(f.path)) // it no longer fits the file
	}
	if f.durable {
		flushNames(storage.Dir(f.path))
	}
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
	record, err := readJSON[sidecar](ctx, sidecarPath(path))
	return record == sidecar{Fingerprint: fingerprint, Bytes: file.Size, Version: file.Version}, err
}
