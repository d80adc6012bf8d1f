package runners

import (
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestSparkSlotsAreTheLivingWorkersCores(t *testing.T) {
	// One port plays both the master's and its web page's.
	page := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"url": "spark://%s", "workers": [{"host": "a", "state": "ALIVE", "cores": 4},
			{"host": "a", "state": "ALIVE", "cores": 2}, {"host": "b", "state": "DEAD", "cores": 8}]}`, r.Host)
	}))
	defer page.Close()
	other := httptest.NewServer(http.NotFoundHandler())
	defer other.Close()
	_, webPort, _ := net.SplitHostPort(page.Listener.Addr().String())
	for master, want := range map[net.Addr]slotsByHost{page.Listener.Addr(): {"a": 6}, other.Listener.Addr(): {}} {
		if got, err := describeSpark(t.Context(), "spark://"+master.String(), webPort); err != nil || !maps.Equal(got.slots, want) {
			t.Errorf("got %v, %v; want %v", got, err, want)
		}
	}
}

func TestWorkersAskEachManagerForSlots(t *testing.T) {
	const executors = "--conf spark.executor.instances=6 --conf spark.executor.cores=1 --conf spark.dynamicAllocation.enabled=false"
	for master, want := range map[string]string{"spark://a:7077": "--conf spark.cores.max=6", "yarn": executors, "k8s://https://a:6443": executors} {
		got := strings.Join(sparkCluster{master: master, workers: 6}.arguments(portableJob{}, "job.jar"), " ")
		if !strings.Contains(got, want) || strings.Contains(got, "instances") == strings.Contains(got, "cores.max") {
			t.Errorf("%s gets %s, want %s", master, got, want)
		}
	}
}

func TestWatchDriver(t *testing.T) {
	output := "27/01/02 10:00:00 INFO Utils: Successfully started service 'SparkUI' on port 4041.\n" +
		"27/01/02 10:00:01 INFO SparkPipelineRunner: Running job match_1 on Spark master local\n" +
		"27/01/02 10:00:02 WARN TaskSetManager: Lost task 0.0: " + doFnTrace("an earlier fault") +
		`Exception in thread "main" ` + doFnTrace("disk full") +
		"27/01/02 10:00:03 INFO SparkContext: Invoking stop() from shutdown hook\n"
	var page string
	var stopped error
	job := portableJob{Job: Job{Submitted: func(address string) { page = address }}}
	trace := watchDriver(strings.NewReader(output), job, func(err error) { stopped = err })
	if cause := rootCause(trace); cause != "disk full" || !strings.HasSuffix(page, ":4041") || stopped != nil {
		t.Errorf("got cause %q, web address %q, stop %v", cause, page, stopped)
	}
	watchDriver(strings.NewReader(missingProgramTrace), job, func(err error) { stopped = err })
	if stopped == nil {
		t.Error("a worker that cannot start did not stop the driver")
	}
}
