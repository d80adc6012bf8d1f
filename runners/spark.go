package runners

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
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

func connectSpark(ctx context.Context, o Options) (submitter, Capacity, error) {
	slots, err := sparkSlots(ctx, o.Master, sparkMasterWebPort)
	if err != nil {
		return nil, Capacity{}, err
	}
	capacity := slots.capacity(o.Workers)
	if capacity.Workers == 0 {
		return nil, capacity, option.Errorf("give %s: %s shows no cores to count (a standalone master lists them on port %s)",
			option.Workers, o.Master, sparkMasterWebPort)
	}
	s := sparkCluster{master: o.Master, workers: capacity.Workers}
	if s.sparkSubmit, err = findSparkSubmit(); err == nil {
		s.jars, err = runnerJars(ctx, o)
	}
	return s, capacity, err
}

func findSparkSubmit() (string, error) {
	if home := os.Getenv("SPARK_HOME"); home != "" {
		if path, err := exec.LookPath(filepath.Join(home, "bin", "spark-submit")); err == nil {
			return path, nil
		}
	}
	path, err := exec.LookPath("spark-submit")
	if err != nil {
		return "", option.Errorf("%s needs spark-submit; put it on PATH, or set SPARK_HOME", option.Runner.As("spark"))
	}
	return path, nil
}

// sparkSlots returns the cluster's cores, or none if they cannot be counted. It
// fails if a standalone master is unreachable: spark-submit would try for a minute.
func sparkSlots(ctx context.Context, master, webPort string) (slotsByHost, error) {
	if strings.HasPrefix(master, "local") && !strings.Contains(master, ":") {
		return slotsByHost{"": runtime.GOMAXPROCS(0)}, nil
	}
	addresses, standalone := strings.CutPrefix(master, "spark://")
	if !standalone {
		return nil, nil
	}
	masters := strings.Split(addresses, ",") // One is alive, and the others stand by.
	var unreachable error
	reached := false
	for _, address := range masters {
		slots, err := standaloneSlots(ctx, address, webPort, connectTimeout/time.Duration(len(masters)))
		if len(slots) > 0 {
			return slots, nil
		}
		reached, unreachable = reached || err == nil, err
	}
	if !reached {
		return nil, fmt.Errorf("cannot reach Spark at %s: %w", master, networkCause(unreachable))
	}
	return nil, nil
}

func standaloneSlots(ctx context.Context, address, webPort string, timeout time.Duration) (slotsByHost, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	connection, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, err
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
	slots := slotsByHost{}
	// The page may be off, or belong to another master on that host.
	if web.ask(ctx, http.MethodGet, "/json/", &status) == nil && strings.HasSuffix(status.URL, ":"+port) {
		for _, worker := range status.Workers {
			if worker.State == "ALIVE" {
				slots[worker.Host] += worker.Cores
			}
		}
	}
	return slots, nil
}
