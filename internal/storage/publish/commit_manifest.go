package publish

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/internal/storage/lease"
	"github.com/skybeam-project/skybeam/schema"
)

// A marker is the first file that a commit writes and the last that it removes.
// It shows that the folder is Skybeam's while no manifest does.
type marker struct {
	// Replaces names the files that the commit removes once it has succeeded.
	Replaces []string `json:"replaces"`
}

const markerPrefix = "_unfinished-run-"

// runTag is in the name of every marker and shard of a remote folder.
var runTag = regexp.MustCompile(`-run-[0-9a-f]{16}(\.|$)`)

// tagged puts the run's tag before the extension of name.
func tagged(name, run string) string {
	stem, _, _ := strings.Cut(name, ".")
	return stem + "-run-" + run + name[len(stem):]
}

// stageForManifest serves where folders cannot be swapped. It writes shards under names of
// this run's own. The manifest publishes them, provided that it is still the one in old.
//
// That one conditional write decides every race. Once it succeeds, any run that
// wrote a file in old has either been replaced or is bound to fail its own
// condition, so all of old can go. Files of later runs are not in old.
func (c *Commit) stageForManifest(t Target, old contents, scratch, fingerprint string, shards []Shard) (*part, error) {
	ctx, run := c.ctx, lease.NewID()

	shards = slices.Clone(shards)
	written := make([]string, len(shards))
	for i := range shards {
		shards[i].Name = tagged(shards[i].Name, run)
		written[i] = shards[i].Name
	}
	replaced := slices.DeleteFunc(old.names(), func(name string) bool { return name == schema.ManifestName })
	markerPath := storage.Join(old.dir, markerPrefix+run)
	if _, err := storage.Put(ctx, markerPath, storage.PutOptions{Scratch: scratch}, asJSON(marker{replaced})); err != nil {
		return nil, err
	}
	manifest, err := c.writeShards(old.dir, fingerprint, shards)
	if err != nil {
		return nil, t.withdraw(ctx, old, markerPath, written, err)
	}
	manifest.Run = run
	publish := func() error {
		condition := storage.PutOptions{IfAbsent: old.manifest == nil, IfVersion: old.manifestVersion, Scratch: scratch}
		_, err := storage.Put(ctx, storage.Join(old.dir, schema.ManifestName), condition, asJSON(manifest))
		if errors.Is(err, storage.ErrConflict) {
			return t.withdraw(ctx, old, markerPath, written, t.errLostRace())
		}
		return err // after any other error the manifest may have landed, so its shards stay
	}
	tidy := func() {
		err := removeNames(ctx, old.dir, replaced)
		if err == nil { // else the marker stays for the next run
			_ = storage.RemoveAll(ctx, markerPath)
		}
	}
	discard := func() { _ = t.withdraw(context.WithoutCancel(ctx), old, markerPath, written, nil) }
	return &part{publish: publish, tidy: tidy, discard: discard}, nil
}

// withdraw removes what a failed commit wrote, and returns the error to report.
// What it cannot remove in a few seconds stays, with the marker, for the next run.
func (t Target) withdraw(ctx context.Context, old contents, markerPath string, written []string, failure error) error {
	interrupted := ctx.Err() != nil
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	manifest, finished, err := lookUp(ctx, storage.Join(old.dir, schema.ManifestName))
	if err != nil {
		return failure
	}
	// A cut upload may yet land, and with no manifest only the marker shows it to be ours.
	keepMarker := !finished && (interrupted || storage.Transient(failure))
	if removeNames(ctx, old.dir, written) == nil && !keepMarker {
		_ = storage.RemoveAll(ctx, markerPath)
	}
	if !interrupted && manifest.Version != old.manifestVersion {
		return t.errLostRace() // the winner removes our shards, even as we write them
	}
	return failure
}

func removeNames(ctx context.Context, dir string, names []string) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(16)
	for _, name := range names {
		group.Go(func() error { return storage.RemoveAll(ctx, storage.Join(dir, name)) })
	}
	return group.Wait()
}
