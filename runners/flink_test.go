package runners

import (
	"archive/zip"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	pipepb "github.com/apache/beam/sdks/v2/go/pkg/beam/model/pipeline_v1"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/skybeam-project/skybeam/internal/testkit"
)

type object = map[string]any

// mockFlink serves the part of Flink's REST API that the runner uses.
type mockFlink struct {
	version    string
	state      string   // Of the job, until it is cancelled.
	faults     []object // Its exception history.
	refusal    string   // Of the request to run it.
	cancelled  atomic.Bool
	jarDeleted atomic.Bool
	jar        string // Where the upload is saved.
}

func (m *mockFlink) serve(t *testing.T) Options {
	mux := http.NewServeMux()
	answer := func(pattern string, body func(*http.Request) object) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			content := body(r)
			if content["errors"] != nil {
				w.WriteHeader(http.StatusBadRequest)
			}
			_ = json.NewEncoder(w).Encode(content)
		})
	}
	fixed := func(pattern string, body object) { answer(pattern, func(*http.Request) object { return body }) }
	manager := func(address string, slots int) object {
		return object{"path": "pekko.tcp://flink@" + address + "/user/rpc/taskmanager_0", "slotsNumber": slots}
	}
	fixed("GET /v1/config", object{"flink-version": cmp.Or(m.version, "1.18.1")})
	fixed("GET /v1/taskmanagers", object{"taskmanagers": []object{manager("a:1", 2), manager("a:2", 2), manager("b:1", 3)}})
	m.jar = filepath.Join(t.TempDir(), "upload.jar")
	answer("POST /v1/jars/upload", func(r *http.Request) object {
		parts, _ := r.MultipartReader()
		part, _ := parts.NextPart()
		saved, _ := os.Create(m.jar)
		defer saved.Close()
		_, _ = saved.ReadFrom(part)
		return object{"filename": "/uploads/1_skybeam.jar"}
	})
	if m.refusal == "" {
		fixed("POST /v1/jars/1_skybeam.jar/run", object{"jobid": "7"})
	} else {
		fixed("POST /v1/jars/1_skybeam.jar/run", object{"errors": []string{m.refusal}})
	}
	answer("DELETE /v1/jars/1_skybeam.jar", func(*http.Request) object { m.jarDeleted.Store(true); return nil })
	answer("PATCH /v1/jobs/7", func(*http.Request) object { m.cancelled.Store(true); return nil })
	answer("GET /v1/jobs/7/status", func(*http.Request) object {
		if m.cancelled.Load() {
			return object{"status": "CANCELED"}
		}
		return object{"status": m.state}
	})
	fixed("GET /v1/jobs/7/exceptions", object{"exceptionHistory": object{"entries": m.faults}})
	fixed("GET /v1/jobs/7/execution-result",
		object{"job-execution-result": object{"failure-cause": object{"stack-trace": doFnTrace("disk full")}}})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)

	jars := t.TempDir()
	if err := os.WriteFile(filepath.Join(jars, "runner.jar"), []byte("classes"), 0o600); err != nil {
		t.Fatal(err)
	}
	return Options{Name: flinkName, Master: "user:secret@" + server.Listener.Addr().String(), Jars: jars}
}

func (m *mockFlink) run(ctx context.Context, t *testing.T, submitted func(string)) error {
	runner, err := Connect(ctx, m.serve(t))
	if err != nil {
		t.Fatal(err)
	}
	p, s := beam.NewPipelineWithRoot()
	beam.Impulse(s)
	err = runner.Run(ctx, p, Job{Name: "match", Staging: t.TempDir(), Submitted: submitted})
	if !m.jarDeleted.Load() {
		t.Error("the uploaded jar was left")
	}
	return err
}

func TestFlinkCapacity(t *testing.T) {
	o := new(mockFlink).serve(t)
	for workers, want := range map[int]Capacity{0: {Workers: 7, SlotsPerNode: 4}, 3: {Workers: 3, SlotsPerNode: 3}} {
		o.Workers = workers
		runner, err := Connect(t.Context(), o)
		if err != nil {
			t.Fatal(err)
		}
		if got := runner.Capacity(); got != want {
			t.Errorf("--workers %d gives %+v, want %+v", workers, got, want)
		}
	}
}

func TestFlinkJarHoldsTheJobAndNothingElse(t *testing.T) {
	flink := &mockFlink{state: "FINISHED"}
	var page string
	if err := flink.run(t.Context(), t, func(address string) { page = address }); err != nil {
		t.Fatal(err)
	}
	if !strings.HasPrefix(page, "http://127.0.0.1:") || !strings.HasSuffix(page, "/7/overview") {
		t.Errorf("the job's web address is %q", page)
	}
	jar, err := zip.OpenReader(flink.jar)
	if err != nil {
		t.Fatal(err)
	}
	defer jar.Close()
	for name, want := range map[string]string{
		"lib/runner.jar":                       "classes",
		"BEAM-PIPELINE/pipeline/pipeline.json": "beam:env:process:v1",
		"BEAM-PIPELINE/pipeline/pipeline-options.json": `{"beam:option:app_name:v1":"match",` +
			`"beam:option:execution_mode_for_batch:v1":"BATCH_FORCED","beam:option:experiments:v1":["beam_fn_api"],` +
			`"beam:option:job_name:v1":"match","beam:option:max_bundle_size:v1":"1000000000000",` +
			`"beam:option:max_bundle_time_mills:v1":"1000000000000","beam:option:parallelism:v1":7}`,
	} {
		content, err := fs.ReadFile(jar, name)
		if !strings.Contains(strings.ReplaceAll(string(content), " ", ""), want) {
			t.Errorf("%s holds %s (%v), want %s", name, content, err, want)
		}
	}
}

func TestFlinkFailures(t *testing.T) {
	fault := func(task string) object { return object{"taskName": task, "stacktrace": doFnTrace("bad sector")} }
	for want, c := range map[string]struct {
		flink  *mockFlink
		cancel bool
	}{
		"cancelled on the cluster": {flink: &mockFlink{state: "CANCELED"}},
		": no main class":          {flink: &mockFlink{refusal: "org.a.RestException: no\nCaused by: java.io.IOException: no main class\n\tat a.B"}},
		"the nodes cannot see":     {&mockFlink{state: "RUNNING", faults: []object{{"stacktrace": missingProgramTrace}}}, true},
		"bad sector": {&mockFlink{state: "RUNNING", faults: []object{
			fault("Match (1/7) - execution #0"), fault("Match (1/7) - execution #1"),
			fault("Match (1/7) - execution #2"), fault("Match (1/7) - execution #3"),
		}}, true},
	} {
		err := c.flink.run(t.Context(), t, nil)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") || c.flink.cancelled.Load() != c.cancel {
			t.Errorf("got %q, cancelled %v; want %q, %v", err, c.flink.cancelled.Load(), want, c.cancel)
		}
	}
}

func TestFailedFlinkJobRunsAgainUntilItsErrorRepeats(t *testing.T) {
	attempts := 0
	err := (&mockFlink{state: "FAILED"}).run(t.Context(), t, func(string) { attempts++ })
	if err == nil || err.Error() != "disk full" || attempts != 2 {
		t.Errorf("got %v after %d attempts", err, attempts)
	}
}

func TestOnlyFlink2RunsAgainOnFewerSlotsAndKeepsIdleWorkers(t *testing.T) {
	for version, parallelism := range map[string]string{"1.20.3": "9", "2.1.3": "7"} {
		flink := &mockFlink{version: version, state: "FAILED"}
		o := flink.serve(t)
		o.Workers = 9
		runner, err := Connect(t.Context(), o)
		testkit.Must(t, err)
		p, s := beam.NewPipelineWithRoot()
		beam.Impulse(s)
		if runner.Run(t.Context(), p, Job{Staging: t.TempDir()}) == nil {
			t.Error("a failed job gave no error")
		}
		jar, err := zip.OpenReader(flink.jar)
		testkit.Must(t, err)
		options, _ := fs.ReadFile(jar, "BEAM-PIPELINE/pipeline/pipeline-options.json")
		model, _ := fs.ReadFile(jar, "BEAM-PIPELINE/pipeline/pipeline.json")
		jar.Close()
		if !strings.Contains(strings.ReplaceAll(string(options), " ", ""), `parallelism:v1":`+parallelism) {
			t.Errorf("the last attempt on Flink %s had %s, want a parallelism of %s", version, options, parallelism)
		}
		var pipeline pipepb.Pipeline
		testkit.Must(t, protojson.Unmarshal(model, &pipeline))
		if exits := strings.Contains(pipeline.String(), exitWhenIdleVariable); exits != (version == "1.20.3") {
			t.Errorf("on Flink %s, idle workers exit: %v", version, exits)
		}
	}
}

func TestCancelReachesFlink(t *testing.T) {
	flink, cause := &mockFlink{state: "RUNNING"}, errors.New("interrupted")
	ctx, cancel := context.WithCancelCause(t.Context())
	defer cancel(nil)
	if err := flink.run(ctx, t, func(string) { cancel(cause) }); !errors.Is(err, cause) || !flink.cancelled.Load() {
		t.Errorf("got %v, cancelled %v", err, flink.cancelled.Load())
	}
}

func TestConnectFailures(t *testing.T) {
	other := httptest.NewServer(http.NotFoundHandler())
	defer other.Close()
	closed := httptest.NewServer(nil)
	closed.Close()
	nobody := closed.Listener.Addr().String()
	flink := new(mockFlink).serve(t).Master
	for want, o := range map[string]Options{
		"cannot reach Flink at http://" + nobody:  {Name: flinkName, Master: "user:secret@" + nobody},
		"cannot reach Spark at spark://" + nobody: {Name: sparkName, Master: "spark://" + nobody},
		"cannot reach a job server at " + nobody:  {Name: flinkName, Endpoint: nobody, Workers: 1},
		"HTTP 404 Not Found":                      {Name: flinkName, Master: other.URL},
		"runs Flink 1.18.1, and Skybeam has":      {Name: flinkName, Master: flink},
		"holds no jars":                           {Name: flinkName, Master: flink, Jars: t.TempDir()},
		"give --workers":                          {Name: sparkName, Master: "yarn"},
	} {
		_, err := Connect(t.Context(), o)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") || strings.Contains(err.Error(), "secret") {
			t.Errorf("got %q, want %q", err, want)
		}
	}
}
