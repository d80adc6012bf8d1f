package runners

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"github.com/skybeam-project/skybeam/runners/internal/child"
)

func (s sparkCluster) submit(ctx context.Context, job portableJob) error {
	return withConfinedJars(s.jars, func(jars []string, dir string) error {
		s.jars = jars
		return s.runDriver(ctx, job, dir)
	})
}

// runDriver runs the job's driver as a child process, and so ends the job by ending it.
func (s sparkCluster) runDriver(ctx context.Context, job portableJob, dir string) error {
	jar, err := os.Create(filepath.Join(dir, "skybeam.jar"))
	if err != nil {
		return err
	}
	var toStage []any // Else Beam sends the executors its whole class path, with Spark in it.
	for _, path := range s.jars {
		toStage = append(toStage, path)
	}
	job.options["files_to_stage"] = toStage
	job.options["spark_master"] = s.master
	job.options["runner"] = "org.apache.beam.runners.spark.SparkRunner" // Beam's default is not among the jars
	if err := errors.Join(writePipelineJar(jar, job.model, job.options, nil), jar.Close()); err != nil {
		return plainError(err)
	}

	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	driver := exec.CommandContext(ctx, s.sparkSubmit, s.arguments(job, jar.Name())...)
	driver.WaitDelay = cancelTimeout
	driver.Cancel = func() error {
		// On SIGTERM the driver releases its executors. Windows has no such signal.
		if driver.Process.Signal(syscall.SIGTERM) == nil {
			return nil
		}
		return driver.Process.Kill()
	}
	output, feed := io.Pipe()
	driver.Stdout, driver.Stderr = feed, feed
	ended, err := child.Start(driver)
	if err != nil {
		return fmt.Errorf("cannot start spark-submit: %w", err)
	}
	var exit error
	go func() {
		exit = <-ended
		feed.Close()
	}()
	trace := watchDriver(output, job, stop)
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case exit == nil:
		return nil
	case trace == "":
		return fmt.Errorf("spark-submit failed: %w", exit)
	}
	return job.worker.failure(trace)
}

func (s sparkCluster) arguments(job portableJob, jar string) []string {
	arguments := []string{
		"--master", s.master,
		"--deploy-mode", "client",
		"--class", "org.apache.beam.runners.spark.SparkPipelineRunner",
		"--jars", strings.Join(s.jars, ","),
	}
	for _, setting := range append(s.slotSettings(),
		fmt.Sprint("spark.default.parallelism=", s.workers),
		// A stage has one task for each slot, so none should queue behind another:
		// not for an executor that is still starting, nor to be near its few bytes.
		"spark.scheduler.minRegisteredResourcesRatio=1",
		"spark.scheduler.maxRegisteredResourcesWaitingTime=15s",
		"spark.locality.wait=0",
		"spark.task.maxFailures=24", // Retries come at once: enough to outlast a dead worker's expiry.
		"spark.log.level=INFO",      // For watchDriver.
	) {
		arguments = append(arguments, "--conf", setting)
	}
	if job.worker.shipped {
		arguments = append(arguments, "--files", job.worker.copy)
	}
	return append(arguments, jar)
}

// slotSettings ask the cluster's manager for one slot for each worker.
func (s sparkCluster) slotSettings() []string {
	if s.master != "yarn" && !strings.HasPrefix(s.master, "k8s://") {
		return []string{fmt.Sprint("spark.cores.max=", s.workers)}
	}
	// These two count executors, not cores. With one slot in each, a worker has its container to itself.
	return []string{fmt.Sprint("spark.executor.instances=", s.workers), "spark.executor.cores=1", "spark.dynamicAllocation.enabled=false"}
}

var (
	sparkWebPort = regexp.MustCompile(`started service 'SparkUI' on port (\d+)`)
	// sparkFatal matches the start of the JVM's last words, or of spark-submit's.
	sparkFatal = regexp.MustCompile(`^(Exception in thread "main"|Error: |JAVA_HOME is not set)`)
	// sparkLogRecord matches Spark's default log layout.
	sparkLogRecord = regexp.MustCompile(`^\d\d/\d\d/\d\d `)
)

// watchDriver reads the driver's output to its end, and returns the part that
// reports the job's failure, if any. It calls stop on a fault that no retry cures.
func watchDriver(output io.Reader, job portableJob, stop func(error)) string {
	var trace []string
	var webAddress string
	announced := false
	for lines := bufio.NewReader(output); ; {
		line, err := lines.ReadString('\n')
		if fault := job.worker.startFailure(line); fault != nil {
			stop(fault)
		}
		if match := sparkWebPort.FindStringSubmatch(line); match != nil {
			host, _ := os.Hostname()
			webAddress = "http://" + net.JoinHostPort(host, match[1])
		}
		if !announced && strings.Contains(line, "Running job ") {
			announced = true
			job.announce(webAddress)
		}
		if trace != nil || sparkFatal.MatchString(line) {
			trace = append(trace, line)
		}
		if err != nil {
			return strings.Join(slices.DeleteFunc(trace, sparkLogRecord.MatchString), "")
		}
	}
}
