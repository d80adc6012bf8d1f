package publish

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/schema"
	"github.com/skybeam-project/skybeam/schema/option"
)

// parallelShards bounds the shards that are being written, each of which may hold
// an upload buffer. A remote folder's are mostly copied on the server, parallelCopies at once.
const parallelShards, parallelCopies = 4, 64

// A Shard is one file of a folder to publish. Its Bytes may be zero if unknown.
type Shard struct {
	schema.Shard
	// Staged optionally names a file with the shard's bytes, which may be renamed
	// away or copied on the server.
	Staged string
	// Kept is the same for a file that must stay where it is.
	Kept string
	// Write produces the bytes where neither can be used. Several shards are
	// written at once.
	Write func(io.Writer) error
}

// Folder stages the shards and their manifest as the output. A local folder appears or
// is replaced in one step; a remote one is finished once its manifest is written.
func (c *Commit) Folder(t Target, fingerprint string, shards []Shard) error {
	path, err := t.resolve()
	if err != nil {
		return err
	}
	old, err := t.checkFolder(c.ctx, path)
	if err != nil {
		return err
	}
	scratch, err := c.scratch(t, path)
	if err != nil {
		return err
	}
	stage := c.stageForManifest
	if storage.IsLocal(path) {
		stage = c.stageForRename
	}
	p, err := stage(t, old, scratch, fingerprint, shards)
	if err == nil {
		c.add(&c.outputs, p)
	}
	return err
}

// checkFolder returns what publishing would replace.
func (t Target) checkFolder(ctx context.Context, path string) (contents, error) {
	if storage.IsLocal(path) {
		if err := t.prepareRename(path); err != nil {
			return contents{}, err
		}
	}
	existing, found, err := lookUp(ctx, path)
	if !found {
		return contents{dir: path}, err
	}
	if !existing.Dir {
		return contents{}, t.errorf("is a file; drop the trailing / or choose another name")
	}
	old, err := inspect(ctx, path)
	if err != nil {
		return contents{}, err
	}
	switch name, err := old.foreign(ctx); {
	case err != nil:
		return contents{}, err
	case name != "":
		return contents{}, t.errorf("holds %s, which Skybeam did not write, so even %s will not replace it; choose another folder", name, option.Overwrite)
	case old.manifest != nil && !t.Overwrite:
		return contents{}, t.errExists()
	}
	return old, nil
}

// writeShards puts the shards in dir and returns their manifest.
func (c *Commit) writeShards(dir, fingerprint string, shards []Shard) (schema.Manifest, error) {
	ctx := c.ctx
	manifest := schema.Manifest{
		Version:     schema.ManifestVersion,
		Shards:      make([]schema.Shard, len(shards)),
		Fingerprint: fingerprint,
	}
	// A failure starts no more shards, but lets those in flight end, and a cancel gives
	// them a second: an upload that was cut could land after the clean-up.
	inFlight, cut := context.WithCancelCause(context.WithoutCancel(ctx))
	defer cut(nil)
	defer context.AfterFunc(ctx, func() { time.AfterFunc(time.Second, func() { cut(context.Cause(ctx)) }) })()
	group, failed := errgroup.WithContext(context.WithoutCancel(ctx))
	group.SetLimit(parallelShards)
	if !storage.IsLocal(dir) && len(shards) > parallelCopies {
		group.SetLimit(parallelCopies)
	}
	writing := make(chan struct{}, parallelShards)
	for i, shard := range shards {
		shard.Write = func(w io.Writer) error {
			writing <- struct{}{}
			defer func() { <-writing }()
			return shards[i].Write(w)
		}
		manifest.Rows += shard.Rows
		manifest.Shards[i] = shard.Shard
		group.Go(func() (err error) {
			if err := cmp.Or(context.Cause(failed), context.Cause(ctx)); err != nil {
				return err
			}
			path := storage.Join(dir, shard.Name)
			manifest.Shards[i].Bytes, err = shard.place(inFlight, path)
			if storage.IsLocal(dir) && !c.Temporary {
				startWriteBack(path)
			}
			return err
		})
	}
	return manifest, cmp.Or(group.Wait(), context.Cause(ctx))
}

// place puts the shard at path and returns its size.
func (s Shard) place(ctx context.Context, path string) (int64, error) {
	if (s.Staged == "" || storage.Adopt(ctx, s.Staged, path) != nil) && (s.Kept == "" || keep(ctx, s.Kept, path) != nil) {
		w, err := storage.Create(ctx, path)
		if err != nil {
			return 0, err
		}
		if err := storage.Fill(w, s.Write); err != nil {
			return 0, err
		}
	}
	file, err := storage.Stat(ctx, path)
	if err == nil && s.Bytes != 0 && file.Size != s.Bytes {
		err = fmt.Errorf("%s: has %d bytes where %d were staged", path, file.Size, s.Bytes)
	}
	return file.Size, err
}

// keep gives path the bytes of a file that stays, without passing them through this process.
func keep(ctx context.Context, from, path string) error {
	switch {
	case storage.IsLocal(from):
		return os.Link(from, path)
	case strings.HasPrefix(from, "gs://") || strings.HasPrefix(from, "s3://"):
		return storage.Adopt(ctx, from, path) // a copy on the server
	}
	return errors.ErrUnsupported
}
