package runners

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"
)

const (
	flinkPollInterval = 200 * time.Millisecond
	// flinkOutageLimit lets a standby JobManager take over.
	flinkOutageLimit = time.Minute
	// maxSameError is how often one task may fail with one DoFn error.
	maxSameError = 4
)

// flinkJob is a job that Flink has accepted.
type flinkJob struct {
	api    restAPI
	path   string
	worker workerBinary
}

// flinkTrace is the Java trace of a job that Flink gave up on.
type flinkTrace string

func (r flinkTrace) Error() string { return rootCause(string(r)) }

// follow waits for the job's end. If it returns before that, it cancels the job.
func (j flinkJob) follow(ctx context.Context) error {
	for answered := time.Now(); ; pause(ctx, flinkPollInterval) {
		state, err := j.state(ctx)
		if err == nil {
			answered = time.Now()
		}
		var stop error
		switch {
		case state == "FINISHED":
			return nil
		case state == "CANCELED":
			return errCancelledElsewhere
		case state == "FAILED":
			return j.failure(ctx)
		case ctx.Err() != nil:
			stop = ctx.Err()
		case time.Since(answered) > flinkOutageLimit:
			stop = fmt.Errorf("lost the job on Flink at %s: %w", j.api.address(), err)
		default:
			stop = j.incurableFault(ctx)
		}
		if stop != nil {
			j.cancel(ctx)
			return stop
		}
	}
}

func (j flinkJob) state(ctx context.Context) (string, error) {
	var job struct{ Status string }
	err := j.api.ask(ctx, http.MethodGet, j.path+"/status", &job)
	return job.Status, err
}

func (j flinkJob) failure(ctx context.Context) error {
	// Unlike /exceptions, this is never served from a stale cache.
	var answer struct {
		Result struct {
			Cause struct {
				Trace string `json:"stack-trace"`
			} `json:"failure-cause"`
		} `json:"job-execution-result"`
	}
	if err := j.api.ask(ctx, http.MethodGet, j.path+"/execution-result", &answer); err != nil || answer.Result.Cause.Trace == "" {
		return errors.New("the job failed on Flink, which gave no cause; see its web page")
	}
	return flinkTrace(answer.Result.Cause.Trace)
}

// incurableFault returns an error if the faults so far show that the restarts are
// in vain which a cluster may be set to make, perhaps without end.
func (j flinkJob) incurableFault(ctx context.Context) error {
	var answer struct {
		ExceptionHistory struct {
			Entries []struct{ TaskName, Stacktrace string }
		}
	}
	_ = j.api.ask(ctx, http.MethodGet, j.path+"/exceptions", &answer) // The next poll asks again.
	repeats := map[[2]string]int{}
	for _, fault := range answer.ExceptionHistory.Entries {
		if err := j.worker.startFailure(fault.Stacktrace); err != nil {
			return err
		}
		if strings.Contains(fault.Stacktrace, bundleFailed) {
			task, _, _ := strings.Cut(fault.TaskName, " - execution #")
			same := [2]string{task, rootCause(fault.Stacktrace)}
			repeats[same]++
			if repeats[same] == maxSameError {
				return j.worker.failure(fault.Stacktrace)
			}
		}
	}
	return nil
}

// cancel stops the job, and waits a while for its tasks to end.
func (j flinkJob) cancel(ctx context.Context) {
	ctx, release := context.WithTimeout(context.WithoutCancel(ctx), cancelTimeout)
	defer release()
	for accepted := false; ctx.Err() == nil; pause(ctx, flinkPollInterval) {
		accepted = accepted || j.api.ask(ctx, http.MethodPatch, j.path+"?mode=cancel", nil) == nil
		if state, _ := j.state(ctx); state == "CANCELED" || state == "FAILED" || state == "FINISHED" {
			return
		}
	}
}

func pause(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}
