//go:build unix

package main

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skybeam-project/skybeam/internal/testkit"
	"github.com/skybeam-project/skybeam/runners/clustertest"
)

// followJob has pyvo follow a job of the service, and prints the pairs' ids.
const followJob = `
import sys, pyvo, requests
reply = requests.post(sys.argv[1] + "/jobs", {"cat2": "b", "distMaxArcsec": 2}, files={"cat1": open(sys.argv[2], "rb")})
job = pyvo.dal.AsyncTAPJob(reply.url).run().wait()
job.raise_if_error()
for row in job.fetch_result().to_table():
    print(row["id_1"], row["id_2"], sep=",")
`

func (c cluster) testServiceJob(t *testing.T) {
	if c.engine != clustertest.Flink {
		t.Skip("one engine is enough")
	}
	a, b := makeSky(t, "--rows1", "2e3", "--rows2", "1e4")
	server := testkit.Serve(t, c.with(b, "--folder", t.TempDir())...)
	client := exec.Command(filepath.Join(testkit.Root(), "build", "venv", "bin", "python"), "-c", followJob, server.URL, a)
	got := testkit.Start(t, client)()
	log := server.Stop(t).Stderr
	var want strings.Builder
	for _, row := range testkit.ParseCSV(t, testkit.Succeed(t, "match", a, b, "--radius", "2", "--columns1", "id", "--columns2", "id").Stdout).Rows {
		want.WriteString(row[0] + "," + row[1] + "\n")
	}
	if got.Stdout != want.String() || want.Len() == 0 || !strings.Contains(log, "msg=submitted") {
		t.Errorf("pyvo got\n%.300s\n%s\nwant\n%.300s\nThe service logged\n%s", got.Stdout, got.Stderr, want.String(), log)
	}
}
