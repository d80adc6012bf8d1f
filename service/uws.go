package service

import (
	"maps"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/skybeam-project/skybeam/service/internal/queue"
)

// listJobs lists none: a job's id is the key to it, and the service has no owners by which to choose them.
func (c *call) listJobs() error { return c.sendDocument("jobs", nil) }

func (c *call) createJob() error {
	c.folder = c.jobs.NewFolder()
	if err := c.readParameters(isCatalogParameter); err != nil {
		return err
	}
	phase := strings.ToUpper(c.take("phase"))
	if phase != "" && phase != "RUN" {
		return invalid("phase", "PHASE is %.40q; a new job takes only RUN", phase)
	}
	given := maps.Clone(c.values)
	t, err := c.takeTask()
	if err != nil {
		return err
	}
	work, err := c.workOf(t)
	if err != nil {
		return err
	}
	id := c.folder.Name()
	if err := c.jobs.Add(c.folder, given, work, phase == "RUN"); err != nil {
		return err
	}
	c.folder = c.space.NewFolder(c.requests) // the first is now the job's
	return c.seeOther("/jobs/" + id)
}

func (c *call) seeOther(path string) error {
	c.w.Header().Set("Location", c.base()+path)
	c.w.WriteHeader(http.StatusSeeOther)
	return nil
}

// jobView is a job as a client is shown it.
type jobView struct {
	queue.State
	URL         string `json:"url"`
	MostSeconds int64  `json:"-"`
}

func (c *call) job() (_ jobView, changed <-chan struct{}, err error) {
	state, changed, err := c.jobs.Get(c.r.PathValue("id"))
	c.w.Header().Set("Cache-Control", "no-store")
	return jobView{state, c.base() + "/jobs/" + state.ID, int64(c.config.Limits.JobTime.Seconds())}, changed, err
}

// getJob holds a request with WAIT until the job's phase changes.
func (c *call) getJob() error {
	const longestWait = 60
	if err := c.readParameters(nil); err != nil {
		return err
	}
	job, changed, err := c.job()
	seconds, _ := strconv.Atoi(c.take("wait")) // 0 if there is none
	if seconds < 0 || seconds > longestWait {
		seconds = longestWait
	}
	if from := c.take("phase"); err == nil && seconds > 0 && !job.Phase.IsFinal() && (from == "" || strings.EqualFold(from, string(job.Phase))) {
		select {
		case <-changed:
		case <-time.After(time.Duration(seconds) * time.Second):
		case <-c.r.Context().Done():
		case <-c.stopping:
		}
		job, _, err = c.job()
	}
	switch {
	case err != nil:
		return err
	case c.isFromPage():
		return c.sendJSON(job)
	}
	return c.sendDocument("job", job)
}

func (c *call) getPartOfJob() error {
	job, _, err := c.job()
	if err != nil {
		return err
	}
	part := c.r.PathValue("part")
	if part == "parameters" || part == "results" {
		return c.sendDocument(part, job)
	}
	text, known := map[string]any{
		"phase": job.Phase, "executionduration": job.MostSeconds, "destruction": isoDate(job.Expires), "error": job.Error, "quote": "", "owner": "",
	}[part]
	if !known {
		return refuse(http.StatusNotFound, "", "a job has no %.40q", part)
	}
	return c.sendText(text)
}

func (c *call) setPhase() error {
	if err := c.readParameters(nil); err != nil {
		return err
	}
	id, phase := c.r.PathValue("id"), strings.ToUpper(c.take("phase"))
	change, known := map[string]func(string) error{"RUN": c.jobs.Run, "ABORT": c.jobs.Abort}[phase]
	if !known {
		return invalid("phase", "PHASE is %.40q; it must be RUN or ABORT", phase)
	}
	if err := change(id); err != nil {
		return err
	}
	return c.seeOther("/jobs/" + id)
}

func (c *call) deleteJob() error {
	if err := c.readParameters(nil); err != nil {
		return err
	}
	if c.r.Method == http.MethodPost && !strings.EqualFold(c.take("action"), "delete") {
		return invalid("action", "a job takes only ACTION=DELETE; to change its parameters, make another")
	}
	if err := c.jobs.Delete(c.r.PathValue("id")); err != nil {
		return err
	}
	return c.seeOther("/jobs")
}

func (c *call) openResult(id string) (queue.Result, *os.File, error) {
	job, _, err := c.job()
	if err != nil {
		return queue.Result{}, nil, err
	}
	at := slices.IndexFunc(job.Results, func(r queue.Result) bool { return r.ID == id })
	if at < 0 {
		return queue.Result{}, nil, refuse(http.StatusNotFound, "", "the job has no such result; its phase is %s", job.Phase)
	}
	file, err := os.Open(c.jobs.Path(job.ID, job.Results[at]))
	return job.Results[at], file, err
}

func (c *call) getResult() error {
	const slowest = 100e3 // bytes a second
	result, file, err := c.openResult(c.r.PathValue("result"))
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	deadline, control := time.Now().Add(transferTime+time.Duration(info.Size()/slowest)*time.Second), http.NewResponseController(c.w.ResponseWriter)
	if err := control.SetWriteDeadline(deadline); err != nil {
		return err
	}
	header := c.w.Header()
	header.Set("Content-Type", result.MediaType)
	header.Set("Content-Security-Policy", "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:")
	if result.ID == resultID {
		header.Set("Content-Disposition", "attachment; filename="+result.File)
	}
	http.ServeContent(&c.w, c.r, "", info.ModTime(), file)
	return nil
}
