package runners

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"runtime"
	"strings"
	"time"

	"github.com/skybeam-project/skybeam/schema/option"
)

// sparkMasterWebPort is where a standalone master lists its workers, by default.
const sparkMasterWebPort = "8080"

// sparkCluster submits pipeline jars through spark-submit.
type sparkCluster struct {
	sparkSubmit string
	master      string
	jars        []string
	workers     int
}

func sparkOptions() jobOptions {
	return jobOptions{
		// No task waits for its worker to stop; at the latest that ends with the executor.
		"environment_cache_millis": time.Hour.Milliseconds(),
		// Only tasks that start together share a worker. Beam never notices that a
		// cached one has died, and would hand it to every retry.
		"environment_expiration_millis": 500,
	}
}

// sparkStatus is what a master tells of its cluster. Either part may be unknown.
type sparkStatus struct {
	slots   slotsByHost
	version string
}

func connectSpark(ctx context.Context, o Options) (submitter, Capacity, error) {
	status, err := describeSpark(ctx, o.Master, sparkMasterWebPort)
	if err != nil {
		return nil, Capacity{}, err
	}
	capacity := status.slots.capacity(o.Workers)
	if capacity.Workers == 0 {
		return nil, capacity, option.Errorf("give %s: %s shows no cores to count (a standalone master lists them on port %s)",
			option.Workers, o.Master, sparkMasterWebPort)
	}
	s := sparkCluster{master: o.Master, workers: capacity.Workers}
	if s.sparkSubmit, err = findSparkSubmit(); err == nil {
		s.jars, err = s.fittingJars(ctx, status.version, o.Jars)
	}
	return s, capacity, err
}

func (s sparkCluster) fittingJars(ctx context.Context, masterVersion, folder string) ([]string, error) {
	driver, err := sparkRelease(ctx, s.sparkSubmit)
	if err != nil {
		return nil, err
	}
	if masterVersion != "" && minorVersion(masterVersion) != minorVersion(driver.version) {
		return nil, fmt.Errorf("the cluster at %s runs Spark %s, but %s belongs to Spark %s; set SPARK_HOME to the cluster's version",
			s.master, masterVersion, s.sparkSubmit, driver.version)
	}
	return driver.jars(ctx, folder)
}

// describeSpark fails if a standalone master is unreachable: spark-submit would try for a minute.
func describeSpark(ctx context.Context, master, webPort string) (sparkStatus, error) {
	if strings.HasPrefix(master, "local") && !strings.Contains(master, ":") {
		return sparkStatus{slots: slotsByHost{"": runtime.GOMAXPROCS(0)}}, nil
	}
	addresses, standalone := strings.CutPrefix(master, "spark://")
	if !standalone {
		return sparkStatus{}, nil
	}
	masters := strings.Split(addresses, ",") // One is alive, and the others stand by.
	var unreachable error
	reached := false
	for _, address := range masters {
		status, err := describeStandalone(ctx, address, webPort, connectTimeout/time.Duration(len(masters)))
		if len(status.slots) > 0 {
			return status, nil
		}
		reached, unreachable = reached || err == nil, err
	}
	if !reached {
		return sparkStatus{}, fmt.Errorf("cannot reach Spark at %s: %w", master, networkCause(unreachable))
	}
	return sparkStatus{}, nil
}

// sparkPageVersion finds the version beside the logo of a master's page. Its JSON has none.
var sparkPageVersion = regexp.MustCompile(`<span class="version"[^>]*>\s*(\d[^<\s]*)`)

func describeStandalone(ctx context.Context, address, webPort string, timeout time.Duration) (sparkStatus, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	connection, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return sparkStatus{}, err
	}
	connection.Close()

	host, port, _ := net.SplitHostPort(address) // It was just dialled.
	var status struct {
		URL     string
		Workers []struct {
			Host, State string
			Cores       int
		}
	}
	web := restAPI{&url.URL{Scheme: "http", Host: net.JoinHostPort(host, webPort)}}
	// The page may be off, or belong to another master on that host.
	listed := web.ask(ctx, http.MethodGet, "/json/", &status) == nil && strings.HasSuffix(status.URL, ":"+port)
	if !listed {
		return sparkStatus{}, nil
	}
	cluster := sparkStatus{slots: slotsByHost{}}
	for _, worker := range status.Workers {
		if worker.State == "ALIVE" {
			cluster.slots[worker.Host] += worker.Cores
		}
	}
	var page webPage
	_ = web.ask(ctx, http.MethodGet, "/", &page) // The version then stays unknown.
	if version := sparkPageVersion.FindSubmatch(page); version != nil {
		cluster.version = string(version[1])
	}
	return cluster, nil
}
