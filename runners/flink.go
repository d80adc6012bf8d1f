package runners

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"strings"
	"time"

	"github.com/skybeam-project/skybeam/schema/option"
)

const (
	flinkMainClass = "org.apache.beam.runners.flink.FlinkPipelineRunner"

	flinkAttempts = 5
	// flinkRetryDelay grows by this much with each attempt, so that they outlast the
	// 20 s or so for which Flink still offers a lost TaskManager's slots.
	flinkRetryDelay = 3 * time.Second
)

// flinkCluster submits pipeline jars to a Flink session cluster, over REST.
type flinkCluster struct {
	api  restAPI
	jars []string
	// streaming is true from Flink 2 on, where Beam runs every job as a stream: all
	// its stages at once, each in as many slots as the job's parallelism.
	streaming bool
}

func flinkOptions(workers int) jobOptions {
	return jobOptions{
		"parallelism": workers,
		// Stages hand over through files. The job can then run on fewer slots than
		// its parallelism, and a cluster that restarts tasks repeats only the lost ones.
		"execution_mode_for_batch": "BATCH_FORCED",
		// Flink 2 would end a bundle every few seconds, and each one's end stages files.
		"max_bundle_size":       "1000000000000",
		"max_bundle_time_mills": "1000000000000",
	}
}

func connectFlink(ctx context.Context, o Options) (submitter, Capacity, error) {
	address := o.Master
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	base, err := url.Parse(address)
	if err != nil {
		return nil, Capacity{}, option.Errorf("%s: %w; give Flink's REST address, as HOST:8081", option.Master, networkCause(err))
	}
	f := flinkCluster{api: restAPI{base}}
	version, slots, err := f.describe(ctx)
	capacity := slots.capacity(o.Workers)
	switch {
	case err != nil:
		err = option.Errorf("cannot reach Flink at %s: %w; %s is its REST address, as HOST:8081", f.api.address(), err, option.Master)
	case capacity.Workers == 0:
		err = option.Errorf("the cluster at %s has no slots; start a TaskManager, or give %s if it starts them on demand", f.api.address(), option.Workers)
	default:
		f.jars, err = release{engine: flinkName, version: version}.jars(ctx, o.Jars)
	}
	f.streaming = !strings.HasPrefix(version, "1.")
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
	return withConfinedJars(f.jars, func(jars []string, _ string) error {
		f.jars = jars
		return f.runWithRetries(ctx, job)
	})
}

// runWithRetries runs the job again when it fails. By default Flink restarts nothing, and
// 1.20 drops the restart strategy that a DataSet job, as Beam's is, asks for.
func (f flinkCluster) runWithRetries(ctx context.Context, job portableJob) error {
	previous, workers := "", job.options["parallelism"].(int)
	for attempt := 1; ; attempt++ {
		err := f.attempt(ctx, job)
		failure, failed := errors.AsType[flinkTrace](err)
		if !failed {
			return err
		}
		trace := string(failure)
		err = job.worker.failure(trace)
		repeated := strings.Contains(trace, bundleFailed) && err.Error() == previous
		if attempt == flinkAttempts || repeated || job.worker.startFailure(trace) != nil {
			return err
		}
		previous = err.Error()
		pause(ctx, time.Duration(attempt-1)*flinkRetryDelay)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if f.streaming {
			job.options["parallelism"] = f.slotsLeft(ctx, workers)
		}
	}
}

// slotsLeft returns how many of the wanted slots the cluster has, or all of them if it shows none.
func (f flinkCluster) slotsLeft(ctx context.Context, wanted int) int {
	_, slots, _ := f.describe(ctx) // The next attempt reports a cluster that does not answer.
	return min(wanted, cmp.Or(slots.capacity(0).Workers, wanted))
}

func (f flinkCluster) attempt(ctx context.Context, job portableJob) error {
	// A request that was cut short could leave a jar or a job under an unknown id.
	calls, release := outlive(ctx)
	defer release()
	jar, err := f.upload(calls, job)
	if err != nil {
		return fmt.Errorf("cannot upload the job to Flink at %s: %w; the cluster needs web.submit.enable", f.api.address(), err)
	}
	var started struct{ JobID string }
	if err = ctx.Err(); err == nil {
		err = f.api.post(calls, jar+"/run", map[string]string{"entryClass": flinkMainClass}, &started)
	}
	// The job has its own copy by now. A jar that stays does no harm to it.
	_ = f.api.ask(context.WithoutCancel(ctx), http.MethodDelete, jar, nil)
	if err != nil {
		return fmt.Errorf("the job was not accepted by Flink at %s: %w", f.api.address(), err)
	}
	job.announce(f.api.address() + "/#/job/running/" + started.JobID + "/overview")
	return flinkJob{f.api, "/v1/jobs/" + started.JobID, job.worker}.follow(ctx)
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
