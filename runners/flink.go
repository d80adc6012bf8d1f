package runners

import (
	"context"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"strconv"
	"strings"
)

// flinkVersion is the release that the pom's Beam runner is built for.
const flinkVersion = "1.20"

// flinkCluster submits pipeline jars to a Flink session cluster, over REST.
type flinkCluster struct {
	api     restAPI
	jars    []string
	workers int
}

func flinkOptions(workers int) jobOptions {
	return jobOptions{
		"parallelism": workers,
		// Stages hand over through files. A fault then repeats only the work that it
		// lost, and the job goes on with fewer slots than its parallelism.
		"execution_mode_for_batch": "BATCH_FORCED",
	}
}

func connectFlink(ctx context.Context, o Options) (submitter, Capacity, error) {
	address := o.Master
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	base, err := url.Parse(address)
	if err != nil {
		return nil, Capacity{}, fmt.Errorf("--master: %w; give Flink's REST address, as HOST:8081", networkCause(err))
	}
	f := flinkCluster{api: restAPI{base}}
	version, slots, err := f.describe(ctx)
	capacity := slots.capacity(o.Workers)
	switch {
	case err != nil:
		err = fmt.Errorf("cannot reach Flink at %s: %w; --master is its REST address, as HOST:8081", f.api.address(), err)
	case o.Jars == "" && !strings.HasPrefix(version, flinkVersion+"."):
		err = fmt.Errorf("the cluster at %s runs Flink %s, not %s; give --jars with Beam's runner for that version", f.api.address(), version, flinkVersion)
	case capacity.Workers == 0:
		err = fmt.Errorf("the cluster at %s has no slots; start a TaskManager, or give --workers if it starts them on demand", f.api.address())
	default:
		f.workers = capacity.Workers
		f.jars, err = runnerJars(ctx, o)
	}
	return f, capacity, err
}

// taskManagerHost finds the host in "pekko.tcp://flink@HOST:PORT/user/...".
var taskManagerHost = regexp.MustCompile(`@(.*):\d+/`)

func (f flinkCluster) describe(ctx context.Context) (version string, slots slotsByHost, err error) {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	var config struct {
		Version string `json:"flink-version"`
	}
	if err := f.api.ask(ctx, http.MethodGet, "/v1/config", &config); err != nil {
		return "", nil, err
	}
	var cluster struct {
		TaskManagers []struct {
			Path        string
			SlotsNumber int
		}
	}
	err = f.api.ask(ctx, http.MethodGet, "/v1/taskmanagers", &cluster)
	slots = slotsByHost{}
	for _, manager := range cluster.TaskManagers {
		host := manager.Path
		if match := taskManagerHost.FindStringSubmatch(host); match != nil {
			host = match[1]
		}
		slots[host] += manager.SlotsNumber
	}
	return config.Version, slots, err
}

func (f flinkCluster) submit(ctx context.Context, job portableJob) error {
	// A request that was cut short could leave a jar or a job under an unknown id.
	calls, release := outlive(ctx)
	defer release()
	jar, err := f.upload(calls, job)
	if err != nil {
		return fmt.Errorf("cannot upload the job to Flink at %s: %w; the cluster needs web.submit.enable", f.api.address(), err)
	}
	var id string
	if err = ctx.Err(); err == nil {
		id, err = f.start(calls, jar)
	}
	// The job has its own copy by now. A jar that stays does no harm to it.
	_ = f.api.ask(context.WithoutCancel(ctx), http.MethodDelete, jar, nil)
	if err != nil {
		return fmt.Errorf("the job was not accepted by Flink at %s: %w", f.api.address(), err)
	}
	job.announce(f.api.address() + "/#/job/running/" + id + "/overview")
	return flinkJob{f.api, "/v1/jobs/" + id, job.worker}.follow(ctx)
}

// upload streams the pipeline jar to the cluster, and returns its path in the API.
func (f flinkCluster) upload(ctx context.Context, job portableJob) (string, error) {
	body, feed := io.Pipe()
	defer body.Close()
	form := multipart.NewWriter(feed)
	go func() {
		file, err := form.CreateFormFile("jarfile", "skybeam.jar")
		if err == nil {
			err = writePipelineJar(file, job.model, job.options, f.jars)
		}
		if err == nil {
			err = form.Close()
		}
		feed.CloseWithError(err)
	}()
	var uploaded struct{ Filename string }
	err := f.api.send(ctx, http.MethodPost, "/v1/jars/upload", form.FormDataContentType(), body, &uploaded)
	return "/v1/jars/" + path.Base(uploaded.Filename), err
}

func (f flinkCluster) start(ctx context.Context, jar string) (id string, err error) {
	var started struct{ JobID string }
	err = f.api.post(ctx, jar+"/run", map[string]any{
		"entryClass": "org.apache.beam.runners.flink.FlinkPipelineRunner",
		"flinkConfiguration": map[string]string{
			// Without checkpoints Flink's default is not to restart. It counts each
			// failed task as an attempt, and takes some 20 s to notice a lost
			// TaskManager, during which the retries that land there fail too.
			"restart-strategy.type":                 "fixed-delay",
			"restart-strategy.fixed-delay.delay":    "3 s",
			"restart-strategy.fixed-delay.attempts": strconv.Itoa(20 + 10*f.workers),
		},
	}, &started)
	return started.JobID, err
}
