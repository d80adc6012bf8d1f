package publish

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/skybeam-project/skybeam/internal/storage"
	st "github.com/skybeam-project/skybeam/internal/storage/storagetest"
	"github.com/skybeam-project/skybeam/schema"
)

var errBroken = errors.New("broken")

func text(content string) func(io.Writer) error { return storage.Bytes([]byte(content)) }

// after returns a write that runs step between its two halves.
func after(step func() error, content string) func(io.Writer) error {
	return func(w io.Writer) error {
		if err := errors.Join(text(content[:1])(w), step()); err != nil {
			return err
		}
		return text(content[1:])(w)
	}
}

func shardsOf(writes ...func(io.Writer) error) []Shard {
	shards := make([]Shard, len(writes))
	for i, write := range writes {
		shards[i] = Shard{Shard: schema.Shard{Name: fmt.Sprintf("part-%d.csv", i), Rows: 2}, Write: write}
	}
	return shards
}

// alone publishes what stage adds to a commit of its own.
func alone(ctx context.Context, stage func(*Commit) error) error {
	commit := Begin(ctx)
	defer commit.Close()
	if err := stage(commit); err != nil {
		return err
	}
	return commit.Publish()
}

func (t Target) publishShards(ctx context.Context, fingerprint string, shards []Shard) error {
	return alone(ctx, func(c *Commit) error { return c.Folder(t, fingerprint, shards) })
}

// stage stages a file, or a folder of one shard.
func (t Target) stage(c *Commit, fingerprint string, write func(io.Writer) error) error {
	if t.IsFolder() {
		return c.Folder(t, fingerprint, shardsOf(write))
	}
	return c.File(t, fingerprint, write)
}

func (t Target) publish(ctx context.Context, fingerprint string, write func(io.Writer) error) error {
	return alone(ctx, func(c *Commit) error { return t.stage(c, fingerprint, write) })
}

// readBack returns an output as Skybeam would read it.
func readBack(t *testing.T, path string) string {
	t.Helper()
	files, err := Files(t.Context(), path)
	st.Must(t, err)
	var parts []string
	for _, f := range files {
		parts = append(parts, st.Read(t, f.Path))
	}
	return strings.Join(parts, " ")
}

func unchanged(t *testing.T, target Target, fingerprint string) bool {
	t.Helper()
	same, err := target.Unchanged(t.Context(), fingerprint)
	st.Must(t, err)
	return same
}

// eachTarget runs test for a file and a folder named out, on every kind of storage.
func eachTarget(t *testing.T, test func(t *testing.T, fresh, overwrite Target)) {
	st.Each(t, func(t *testing.T, root string) {
		for kind, name := range map[string]string{"file": "/out", "folder": "/out/"} {
			t.Run(kind, func(t *testing.T) {
				path := storage.Join(root, kind) + name
				test(t, Target{Path: path}, Target{Path: path, Overwrite: true})
			})
		}
	})
}

// assertTidy checks that the output of publish is all that is left.
func assertTidy(t *testing.T, target Target) {
	t.Helper()
	st.Equal(t, st.Names(t, storage.Dir(target.Path)), "out")
	if !target.IsFolder() {
		return
	}
	if names := st.Names(t, target.Path); len(strings.Fields(names)) != 2 {
		t.Errorf("the folder holds %s, want a manifest and one shard", names)
	}
}

func TestReplacingTakesOverwrite(t *testing.T) {
	eachTarget(t, func(t *testing.T, fresh, overwrite Target) {
		st.Must(t, fresh.Check(t.Context()))
		st.Must(t, fresh.publish(t.Context(), "", text("old")))
		st.Fails(t, fresh.Check(t.Context()), fresh.Path, "--overwrite")
		st.Fails(t, fresh.publish(t.Context(), "", text("new")), "--overwrite")
		st.Equal(t, readBack(t, fresh.Path), "old")

		st.Must(t, overwrite.Check(t.Context()))
		st.Must(t, overwrite.publish(t.Context(), "", after(func() error {
			st.Equal(t, readBack(t, fresh.Path), "old")
			return nil
		}, "new")))
		st.Equal(t, readBack(t, fresh.Path), "new")
		assertTidy(t, fresh)

		mixedUp, cause := Target{Path: fresh.Path + "/", Overwrite: true}, "is a file"
		if fresh.IsFolder() {
			mixedUp.Path, cause = strings.TrimSuffix(fresh.Path, "/"), "is a folder"
		}
		st.Fails(t, mixedUp.Check(t.Context()), cause)
		st.Equal(t, unchanged(t, mixedUp, "any"), false)
	})
}

func TestFailureHarmsNothing(t *testing.T) {
	eachTarget(t, func(t *testing.T, fresh, overwrite Target) {
		fail := after(func() error { return errBroken }, "new")
		st.Fails(t, fresh.publish(t.Context(), "", fail), "broken")
		_, err := Files(t.Context(), fresh.Path)
		st.Fails(t, err)

		st.Must(t, fresh.publish(t.Context(), "", text("old")))
		st.Fails(t, overwrite.publish(t.Context(), "", fail), "broken")
		ctx, cancel := context.WithCancel(t.Context())
		err = overwrite.publish(ctx, "", func(w io.Writer) error {
			defer cancel()
			return text("cut short")(w)
		})
		st.Equal(t, errors.Is(err, context.Canceled), true)
		st.Equal(t, readBack(t, fresh.Path), "old")
		assertTidy(t, fresh)
	})
}

func TestRacingRunsNeverMix(t *testing.T) {
	eachTarget(t, func(t *testing.T, fresh, overwrite Target) {
		overtaken := func(target Target, by string) error {
			return target.publish(t.Context(), "", after(func() error { return target.publish(t.Context(), "", text(by)) }, "slow"))
		}
		st.Fails(t, overtaken(fresh, "fast"), fresh.Path, "another writer")
		st.Equal(t, readBack(t, fresh.Path), "fast")
		assertTidy(t, fresh)

		want := "slow"
		if err := overtaken(overwrite, "faster"); err != nil {
			st.Fails(t, err, "another writer")
			want = "faster"
		}
		st.Equal(t, readBack(t, fresh.Path), want)
		assertTidy(t, fresh)
	})
}

func TestUnchanged(t *testing.T) {
	eachTarget(t, func(t *testing.T, fresh, overwrite Target) {
		st.Equal(t, unchanged(t, fresh, "a"), false)
		st.Must(t, fresh.publish(t.Context(), "a", text("old")))
		st.Equal(t, unchanged(t, fresh, "a"), true)
		st.Equal(t, unchanged(t, fresh, "b"), false)

		files, err := Files(t.Context(), fresh.Path)
		st.Must(t, err)
		st.Write(t, files[0].Path, "edited")
		st.Equal(t, unchanged(t, fresh, "a"), false)

		st.Must(t, overwrite.publish(t.Context(), "", text("old")))
		st.Equal(t, unchanged(t, fresh, "a"), false)
		st.Equal(t, unchanged(t, fresh, ""), false)
		assertTidy(t, fresh)
	})
}

func TestFolderAndItsManifest(t *testing.T) {
	st.Each(t, func(t *testing.T, root string) {
		target := Target{Path: storage.Join(root, "results", "out") + "/", Overwrite: true}
		st.Must(t, storage.MkdirAll(t.Context(), target.Path))
		shards := shardsOf(func(io.Writer) error { return errBroken }, text("written"))
		shards[0].Staged, shards[1].Staged = storage.Join(root, "staged"), storage.Join(root, "missing")
		st.Write(t, shards[0].Staged, "moved")
		st.Must(t, Target{Path: target.Path}.publishShards(t.Context(), "print", shards))
		manifest, err := readJSON[schema.Manifest](t.Context(), storage.Join(target.Path, schema.ManifestName))
		st.Must(t, err)
		if manifest.Version != 1 || manifest.Rows != 4 || manifest.Shards[1].Bytes != 7 || manifest.Fingerprint != "print" {
			t.Errorf("manifest is %+v", manifest)
		}

		short := shardsOf(text("abc"))
		short[0].Bytes = 4
		st.Fails(t, target.publishShards(t.Context(), "", short), "3 bytes")

		st.Write(t, storage.Join(target.Path, "notes.csv"), "mine")
		st.Fails(t, target.Check(t.Context()), "notes.csv", "did not write")
		st.Fails(t, target.publishShards(t.Context(), "", nil), "notes.csv")
		st.Equal(t, readBack(t, target.Path), "moved written")
		st.Equal(t, readBack(t, storage.Dir(target.Path)), "moved written")

		shard := storage.Join(target.Path, manifest.Shards[0].Name)
		st.Write(t, shard, "cut")
		_, err = Files(t.Context(), target.Path)
		st.Fails(t, err, shard, "manifest says 5")
		st.Must(t, storage.RemoveAll(t.Context(), shard))
		_, err = Files(t.Context(), target.Path)
		st.Fails(t, err, manifest.Shards[0].Name, "missing")
	})
}

func TestOtherPeoplesFoldersAreKept(t *testing.T) {
	for name, content := range map[string]string{
		schema.ManifestName:               `{"version": 1, "shards": []}`,
		"part-0-run-0123456789abcdef.csv": "a shard copied by its owner",
	} {
		target := Target{Path: t.TempDir() + "/", Overwrite: true}
		st.Write(t, target.Path+name, content)
		st.Write(t, target.Path+"z.csv", "rows")
		st.Fails(t, target.Check(t.Context()), name, "did not write")
		st.Equal(t, strings.HasSuffix(readBack(t, target.Path), "rows"), true)
	}
}

func TestNewerManifestIsRefused(t *testing.T) {
	dir := t.TempDir()
	st.Write(t, storage.Join(dir, schema.ManifestName), `{"skybeam_manifest": 2}`)
	_, err := Files(t.Context(), dir)
	st.Fails(t, err, "newer Skybeam")
}
