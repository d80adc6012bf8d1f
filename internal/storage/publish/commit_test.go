package publish

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"

	"github.com/skybeam-project/skybeam/internal/storage"
	st "github.com/skybeam-project/skybeam/internal/storage/storagetest"
	"github.com/skybeam-project/skybeam/schema"
)

// outputKinds stage an output named out in dir, with this content.
var outputKinds = map[string]func(c *Commit, dir string, write func(io.Writer) error) error{
	"file": func(c *Commit, dir string, write func(io.Writer) error) error {
		return c.File(Target{Path: storage.Join(dir, "out"), Overwrite: true}, "print", write)
	},
	"folder": func(c *Commit, dir string, write func(io.Writer) error) error {
		return c.Folder(Target{Path: storage.Join(dir, "out") + "/", Overwrite: true}, "", shardsOf(write))
	},
	"tree": func(c *Commit, dir string, write func(io.Writer) error) error {
		tree := Tree{Target: Target{Path: storage.Join(dir, "out") + "/", Overwrite: true}, Head: "head", Signature: "ours", Folders: []string{"rows"}}
		return c.Tree(tree, func(folders []string) ([]Shard, error) {
			return []Shard{
				{Shard: schema.Shard{Name: "head"}, Write: text("ours " + folders[0])},
				{Shard: schema.Shard{Name: folders[0] + "/deep/leaf"}, Write: write},
			}, nil
		})
	},
}

// snapshot returns every file below dir, hidden ones too, with its content.
func snapshot(t *testing.T, dir string) string {
	t.Helper()
	entries, err := storage.List(t.Context(), dir)
	st.Must(t, err)
	var all strings.Builder
	for _, e := range entries {
		if e.Dir {
			all.WriteString(snapshot(t, e.Path))
		} else {
			fmt.Fprintf(&all, "%s=%s\n", e.Path, st.Read(t, e.Path))
		}
	}
	return all.String()
}

// stageAll stages an output and two companions in a random order. The one numbered broken fails.
func stageAll(c *Commit, r *rand.Rand, kind, dir, content string, broken int) error {
	for _, i := range r.Perm(3) {
		write := text(content)
		if i == broken {
			write = after(func() error { return errBroken }, content)
		}
		var err error
		if i == 0 {
			err = outputKinds[kind](c, dir, write)
		} else {
			err = c.Companion(Target{Path: storage.Join(dir, fmt.Sprint("companion", i)), Overwrite: true}, "", write)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

const noneBroken = -1

func TestAFailureInAnyPartChangesNothing(t *testing.T) {
	st.Each(t, func(t *testing.T, root string) {
		for kind := range outputKinds {
			r, dir := rand.New(rand.NewPCG(1, uint64(len(kind)))), storage.Join(root, kind)
			for _, content := range []string{"first", "second"} {
				before := snapshot(t, dir)
				for broken := range 3 {
					st.Fails(t, alone(t.Context(), func(c *Commit) error { return stageAll(c, r, kind, dir, content, broken) }), "broken")
					st.Equal(t, snapshot(t, dir), before)
				}
				ctx, cancel := context.WithCancel(t.Context())
				err := alone(ctx, func(c *Commit) error {
					defer cancel()
					return stageAll(c, r, kind, dir, content, noneBroken)
				})
				st.Equal(t, errors.Is(err, context.Canceled), true)
				st.Equal(t, snapshot(t, dir), before)

				st.Must(t, alone(t.Context(), func(c *Commit) error { return stageAll(c, r, kind, dir, content, noneBroken) }))
				st.Equal(t, strings.Count(snapshot(t, dir), "="+content), 3)
			}
		}
	})
}

func TestCompanionsAreTakenBackWhenTheOutputLosesARace(t *testing.T) {
	eachTarget(t, func(t *testing.T, fresh, _ Target) {
		dir := storage.Dir(fresh.Path)
		st.Write(t, storage.Join(dir, "replaced"), "old")
		err := alone(t.Context(), func(c *Commit) error {
			st.Must(t, c.Companion(Target{Path: storage.Join(dir, "replaced"), Overwrite: true}, "", text("new")))
			st.Must(t, c.Companion(Target{Path: storage.Join(dir, "added")}, "", text("new")))
			st.Must(t, fresh.stage(c, "", text("slow")))
			return fresh.publish(t.Context(), "", text("fast"))
		})
		st.Fails(t, err, "another writer")
		st.Equal(t, st.Names(t, dir), "out replaced")
		st.Equal(t, st.Read(t, storage.Join(dir, "replaced")), "old")
		st.Equal(t, readBack(t, fresh.Path), "fast")
	})
}

func TestARefusedUploadOfACompanionChangesNothing(t *testing.T) {
	st.EachObjectStore(t, func(t *testing.T, server *st.Server) {
		for kind := range outputKinds {
			r, dir := rand.New(rand.NewPCG(2, uint64(len(kind)))), storage.Join(server.URL, kind)
			st.Must(t, alone(t.Context(), func(c *Commit) error { return stageAll(c, r, kind, dir, "old", noneBroken) }))
			before := snapshot(t, dir)
			for _, refused := range []string{"companion1", "companion2"} {
				server.Inject(func(r *http.Request) st.Fault {
					if isWrite(r) && strings.Contains(r.URL.String(), refused) {
						return http.StatusForbidden
					}
					return st.None
				})
				st.Fails(t, alone(t.Context(), func(c *Commit) error { return stageAll(c, r, kind, dir, "new", noneBroken) }), refused, "access denied")
				server.Inject(nil)
				st.Equal(t, snapshot(t, dir), before)
			}
		}
	})
}
