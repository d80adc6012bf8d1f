package publish

import (
	"net/http"
	"strings"
	"testing"

	"github.com/skybeam-project/skybeam/internal/storage"
	st "github.com/skybeam-project/skybeam/internal/storage/storagetest"
	"github.com/skybeam-project/skybeam/schema"
)

func isWrite(r *http.Request) bool { return r.Method != http.MethodGet && r.Method != http.MethodHead }

// cutAfter refuses all writes but the first n: the store sees a run that died there.
func cutAfter(n int, reached *bool) func(*http.Request) st.Fault {
	return func(r *http.Request) st.Fault {
		if !isWrite(r) {
			return st.None
		}
		n--
		if n >= 0 {
			return st.None
		}
		*reached = true
		return http.StatusForbidden
	}
}

func TestACommitCutAtAnyStepIsRepaired(t *testing.T) {
	st.EachObjectStore(t, func(t *testing.T, server *st.Server) {
		for _, replacing := range []bool{false, true} {
			for step, reached := 0, true; reached; step++ {
				target := Target{Path: storage.Join(server.URL, "out") + "/", Overwrite: replacing}
				st.Must(t, storage.RemoveAll(t.Context(), target.Path))
				if replacing { // a local output that its owner uploaded, so its shard has no tag
					st.Write(t, target.Path+"part.csv", "old")
					st.Write(t, target.Path+schema.ManifestName, `{"skybeam_manifest":1,"shards":[{"name":"part.csv","bytes":3}]}`)
				}
				reached = false
				server.Inject(cutAfter(step, &reached))
				commitErr := target.publishShards(t.Context(), "", shardsOf(text("new"), text("rows")))
				server.Inject(nil)

				switch _, readErr := Files(t.Context(), target.Path); {
				case commitErr == nil:
					st.Equal(t, readBack(t, target.Path), "new rows")
					target.Overwrite = true
				case replacing:
					st.Equal(t, readBack(t, target.Path), "old")
				case strings.Contains(st.Names(t, target.Path), "part-"):
					st.Fails(t, readErr, "has not finished")
				default:
					st.Fails(t, readErr)
				}

				st.Must(t, target.publish(t.Context(), "", text("repaired")))
				st.Equal(t, readBack(t, target.Path), "repaired")
				left, err := inspect(t.Context(), target.Path)
				st.Must(t, err)
				if len(left.names()) != 2 {
					t.Errorf("cut at step %d, repaired to %q", step, left.names())
				}
			}
		}
	})
}

func TestALostReplyDoesNotUndoTheCommit(t *testing.T) {
	st.EachObjectStore(t, func(t *testing.T, server *st.Server) {
		for kind, stage := range outputKinds {
			dir := storage.Join(server.URL, kind)
			for _, content := range []string{"first", "second"} {
				lost := false
				st.Must(t, alone(t.Context(), func(c *Commit) error {
					defer server.Inject(func(r *http.Request) st.Fault { // the first write after staging is the one that publishes
						if lost || !isWrite(r) {
							return st.None
						}
						lost = true
						return st.DropReply
					})
					return stage(c, dir, text(content))
				}))
				server.Inject(nil)
				st.Equal(t, lost, true)
				left := snapshot(t, dir)
				if strings.Count(left, "\n"+dir+"/out") != 1 || strings.Count(left, "="+content) != 1 {
					t.Errorf("want two files, one with the %s content; got %s", content, left)
				}
			}
		}
	})
}

func TestPublishingThroughFaults(t *testing.T) {
	for _, bucket := range []func(testing.TB) string{st.FlakyGCS, st.FlakyS3} {
		target := Target{Path: bucket(t) + "/out/", Overwrite: true}
		for _, content := range []string{"old", "new"} {
			st.Must(t, target.publish(t.Context(), content, text(content)))
			st.Equal(t, readBack(t, target.Path), content)
			st.Equal(t, unchanged(t, target, content), true)
		}
		assertTidy(t, target)
	}
}

func TestCheckFindsRemoteTroubleEarly(t *testing.T) {
	st.EachObjectStore(t, func(t *testing.T, server *st.Server) {
		server.Inject(cutAfter(0, new(bool)))
		for _, name := range []string{"/out", "/out/"} {
			st.Fails(t, Target{Path: server.URL + "-misspelt" + name}.Check(t.Context()), "bucket does not exist")
			st.Fails(t, Target{Path: server.URL + name}.Check(t.Context()), server.URL+name, "access denied")
		}
	})
	web := st.Serve(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a read-only target was fetched") }))
	st.Fails(t, Target{Path: web.URL + "/out?key=secret"}.Check(t.Context()), web.URL+"/out: ", "read-only")
}
