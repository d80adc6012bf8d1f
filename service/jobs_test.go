package service_test

import (
	"encoding/xml"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/skybeam-project/skybeam/internal/testkit"
	"github.com/skybeam-project/skybeam/service"
)

type job struct {
	client `xml:"-"`
	path   string
	ID     string `xml:"jobId"`
	Phase  string `xml:"phase"`
	Error  string `xml:"errorSummary>message"`
}

func (c client) job(t testing.TB, path string, parameters ...string) job {
	t.Helper()
	j := job{client: c}
	testkit.Must(t, xml.Unmarshal([]byte(c.get(t, path, parameters...)), &j))
	j.path = "/jobs/" + j.ID
	return j
}

func (c client) startJob(t testing.TB, parameters ...string) job {
	t.Helper()
	return c.job(t, "/jobs", append(parameters[:len(parameters):len(parameters)], "PHASE=RUN")...)
}

// passing waits while the job is in any of some phases.
func (j job) passing(t testing.TB, phases string) job {
	t.Helper()
	for strings.Contains(phases, j.Phase) {
		j = j.job(t, j.path+"?WAIT=30&PHASE="+j.Phase)
	}
	return j
}

func (c client) finishJob(t testing.TB, parameters ...string) job {
	t.Helper()
	return c.startJob(t, parameters...).passing(t, "QUEUED EXECUTING")
}

func (j job) result(t testing.TB, id string) string {
	t.Helper()
	if j.Phase != "COMPLETED" {
		t.Fatalf("the job's phase is %s: %s", j.Phase, j.Error)
	}
	return j.get(t, j.path+"/results/"+id)
}

func TestTheLifeOfJobs(t *testing.T) {
	stars, list := save(t, "stars.csv", tableOf(patch(11, 2000), 0)), "cat1=@"+save(t, "<my> list.csv", tableOf(patch(11, 100), 0))
	config := service.Config{Folder: t.TempDir(), Limits: service.Limits{Queue: 1}}
	c := start(t, config, stars)

	done := c.job(t, "/jobs", list, "cat2=stars")
	if done.Phase != "PENDING" || len(done.ID) < 26 || c.ask(t, done.path+"/results/result").StatusCode != http.StatusNotFound {
		t.Fatalf("a new job is %+v", done)
	}
	done = c.job(t, done.path+"/phase", "PHASE=RUN").passing(t, "QUEUED EXECUTING")
	rows := done.result(t, "result")
	for _, text := range []string{rows, done.result(t, "report"), done.result(t, "summary")} {
		if strings.Contains(text, os.TempDir()) || strings.Contains(text, "<my>") || !strings.Contains(text, "list.csv") {
			t.Errorf("a result names its inputs wrongly:\n%.2000s", text[max(strings.Index(text, os.TempDir())-200, 0):])
		}
	}
	if strings.Count(rows, "<TR>") != 100 || !strings.Contains(c.get(t, done.path+"/preview"), `["1152921504606846977",`) {
		t.Errorf("the result is\n%.1000s", rows)
	}
	failed := c.finishJob(t, "cat1=@"+write(t, "bad.csv", "ra,dec\n1,2\n1,200\n"), "cat2=stars")
	if failed.Phase != "ERROR" || !strings.HasPrefix(failed.Error, "bad.csv, line 3") {
		t.Errorf("a job of a bad table is %+v", failed)
	}

	slow := slowMatch(t)
	aborted := c.startJob(t, slow...).passing(t, "QUEUED")
	running := c.startJob(t, slow...)
	if r := c.ask(t, "/jobs", "cat1=stars", "cat2=stars", "PHASE=RUN"); r.StatusCode != http.StatusServiceUnavailable || running.Phase != "QUEUED" {
		t.Errorf("behind a job that is %s, another got %s", running.Phase, r.Status)
	}
	c.get(t, aborted.path+"/phase", "PHASE=ABORT")
	running, queued := running.passing(t, "QUEUED"), c.startJob(t, "cat1=stars", "cat2=stars")
	if list := c.get(t, "/jobs"); strings.Contains(list, done.ID) {
		t.Errorf("the list of jobs gives one away: %s", list)
	}
	if _, err := service.Start(t.Context(), service.Config{Folder: config.Folder, Listen: "127.0.0.1:0"}); err == nil {
		t.Error("a second server took the same folder")
	}
	c.stop()
	if log := c.log.text.String(); strings.Contains(log, done.ID) || !strings.Contains(log, done.ID[:6]) {
		t.Errorf("the log should have only the start of a job's id:\n%s", log)
	}

	c = start(t, config, stars)
	for path, want := range map[string]string{done.path: "COMPLETED", failed.path: "ERROR", aborted.path: "ABORTED", running.path: "ERROR", queued.path: "ERROR"} {
		if j := c.job(t, path); j.Phase != want || want == "ERROR" && j.Error == "" {
			t.Errorf("after a restart a job is %+v, want %s", j, want)
		}
	}
	if c.job(t, done.path).result(t, "result") != rows {
		t.Error("the result has changed")
	}
	c.get(t, done.path, "ACTION=DELETE")
	if r := c.ask(t, done.path); r.StatusCode != http.StatusNotFound || c.metric(t, "skybeam_disk_bytes") > 5000 {
		t.Errorf("a deleted job gives %s, and the others hold %v bytes", r.Status, c.metric(t, "skybeam_disk_bytes"))
	}
}

func TestJobsExpire(t *testing.T) {
	config := service.Config{Folder: t.TempDir(), Limits: service.Limits{KeepJobs: 50 * time.Millisecond}}
	c := start(t, config)
	c.ask(t, "/jobs", "cat1=@"+write(t, "list.csv", "ra,dec\n1,2\n"), "REQUEST=group", "PHASE=RUN")
	await(t, "the job to go", func() bool {
		left, _ := filepath.Glob(filepath.Join(config.Folder, "*jobs", "*"))
		return len(left) == 0 && c.metric(t, "skybeam_disk_bytes") == 0
	})
	if c.metric(t, `skybeam_requests_total{route="jobs",status="303"}`) != 1 {
		t.Error("no job was made")
	}
}
