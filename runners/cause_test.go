package runners

import (
	"strings"
	"testing"
)

// doFnTrace is the shape in which a Java runner reports a DoFn's error.
func doFnTrace(message string) string {
	return "java.lang.Exception: The user defined 'open()' method failed\n\tat org.apache.flink.Task.run(Task.java:1)\n" +
		"Caused by: java.lang.RuntimeException: Error received from SDK harness for instruction 2: " +
		"process bundle failed for instruction 2 using plan 1-2 : while executing Process for Plan[1-2]:\n" +
		"2: ParDo[match] Out:[]\n\tcaused by:\nDoFn[UID:2, PID:e4, Name: match] failed:\n" + message +
		"\n\tat org.apache.beam.Client.onNext(Client.java:2)\n\t... 3 more\n"
}

const missingProgramTrace = "java.lang.Exception: open failed\n\tat a.B.c(B.java:1)\n" +
	`Caused by: java.io.IOException: Cannot run program "/shared/job/worker": error=2, No such file or directory` + "\n" +
	"Caused by: java.io.IOException: error=2, No such file or directory\n"

func TestFailureIsOneLine(t *testing.T) {
	died := func(status string) string {
		return "Caused by: java.lang.IllegalStateException: Process died with exit code " + status + "\n"
	}
	copied := workerBinary{command: "/shared/job/worker", copy: "/shared/job/worker"}
	installed := workerBinary{command: "/opt/skybeam", env: map[string]string{stagingVariable: "/data/job"}}
	for _, c := range []struct {
		worker      workerBinary
		trace, want string
	}{
		{copied, doFnTrace("a.csv: disk full"), "a.csv: disk full"},
		{copied, doFnTrace("hdfs: org.apache.hadoop.QuotaException: full"), "hdfs: org.apache.hadoop.QuotaException: full"},
		{copied, "org.a.JobException: gave up\n\tat a.B.c(B.java:1)\nCaused by: java.util.TimeoutException: no slots\n" +
			"\tSuppressed: java.io.IOException: closing\n", "the job failed: no slots"},
		{copied, "Caused by: java.lang.OutOfMemoryError: Java heap space\n", "the job failed: OutOfMemoryError: Java heap space"},
		{copied, "Exception in thread \"main\" java.lang.NullPointerException\n\tat a.B.c(B.java:1)", "the job failed: java.lang.NullPointerException"},
		{copied, "Error: Master must start\nwith spark", "the job failed: Error: Master must start with spark"},
		{copied, "Caused by: org.a.SparkException: Lost task 0.3: io.grpc.StatusRuntimeException: CANCELLED: client cancelled", "a worker died on every attempt"},
		{copied, missingProgramTrace, "the nodes cannot see /shared/job;"},
		{installed, missingProgramTrace, "the nodes cannot run /opt/skybeam: no such file or directory;"},
		{installed, "java.io.IOException: error=13, Permission denied", "the nodes cannot run /opt/skybeam: permission denied;"},
		{installed, died("77"), "the nodes cannot see /data/job;"},
		{installed, died("78"), "/opt/skybeam on the nodes is another build"},
		{installed, died("126"), "/opt/skybeam does not start as a worker"},
		{installed, died("137"), "the job failed: Process died with exit code 137"},
	} {
		got := strings.ReplaceAll(c.worker.failure(c.trace).Error(), `\`, "/")
		if !strings.HasPrefix(got, c.want) || strings.ContainsAny(got, "\n\t") {
			t.Errorf("got %q, want %q, from:\n%s", got, c.want, c.trace)
		}
	}
}
