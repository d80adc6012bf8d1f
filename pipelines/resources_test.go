package pipelines_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/engine/budget"
	"github.com/skybeam-project/skybeam/internal/testkit"
	"github.com/skybeam-project/skybeam/pipelines"
	"github.com/skybeam-project/skybeam/pipelines/match"
)

const jobsMemory = 512 << 20

// twentyJobs starts them all at once. Every fourth has the larger inputs.
func twentyJobs(t *testing.T, small, large []match.Catalog) {
	resources, dir := pipelines.NewResources(0, jobsMemory), t.TempDir()
	var jobs errgroup.Group
	var pairs [20]int64
	for i := range pairs {
		job := match.Job{Catalogs: small, Radius: healpix.Arcsec, Find: []match.Find{match.All, match.Best}[i%2], Output: filepath.Join(dir, fmt.Sprint(i, ".parquet"))}
		if i%4 == 0 {
			job.Catalogs = large
		}
		job.Resources = resources
		jobs.Go(func() error {
			result, err := match.Run(t.Context(), job)
			pairs[i] = result.Pairs
			return err
		})
	}
	testkit.Must(t, jobs.Wait())
	for i, n := range pairs {
		if n == 0 || n != pairs[i%4] {
			t.Errorf("job %d found %d pairs, and the same job before it %d", i, n, pairs[i%4])
		}
	}
}

func skyOf(t *testing.T, rows int64) []match.Catalog {
	a, b := makeSky(t.Context(), t, pipelines.Options{}, rows, "parquet")
	return []match.Catalog{match.File(a), match.File(b)}
}

func TestTwentyJobsAtOnceAllFinish(t *testing.T) { twentyJobs(t, skyOf(t, 2000), skyOf(t, 20_000)) }

// The jobs run in a process of their own, whose peak the kernel keeps.
func TestTwentyJobsAtOnceStayInOneBudget(t *testing.T) {
	testkit.Long(t)
	const inputs = "SKYBEAM_TEST_INPUTS"
	if paths := filepath.SplitList(os.Getenv(inputs)); len(paths) > 0 {
		pipelines.LimitMemory(jobsMemory)
		twentyJobs(t, []match.Catalog{match.File(paths[0]), match.File(paths[1])}, []match.Catalog{match.File(paths[2]), match.File(paths[3])})
		status, _ := os.ReadFile("/proc/self/status")
		fmt.Println(string(status))
		return
	}
	small, large := skyOf(t, 300_000), skyOf(t, 3_000_000)
	child := exec.Command(os.Args[0], "-test.run", t.Name())
	child.Env = append(os.Environ(), inputs+"="+small[0].Path+":"+small[1].Path+":"+large[0].Path+":"+large[1].Path)
	if _, err := os.Stat("/proc/self/status"); err != nil {
		t.Skip("only Linux tells a process's peak")
	}
	said, err := child.CombinedOutput()
	peak := regexp.MustCompile(`VmHWM:\s*(\d+) kB`).FindSubmatch(said)
	if err != nil || peak == nil {
		t.Fatalf("%v: %s", err, said)
	}
	kiB, _ := strconv.Atoi(string(peak[1]))
	t.Logf("the peak was %d MiB", kiB>>10)
	if kiB<<10 > jobsMemory*5/4 {
		t.Errorf("that is over the budget of %d MiB", jobsMemory>>20)
	}
}

func TestAJobThatWaitsForMemoryCanBeCancelled(t *testing.T) {
	job := match.Job{Catalogs: skyOf(t, 100), Output: filepath.Join(t.TempDir(), "out.csv")}
	job.Resources = pipelines.NewResources(1, jobsMemory)
	all, err := job.Resources.Claim(t.Context(), budget.Needs{})
	testkit.Must(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	_, err = match.Run(ctx, job)
	if left, _ := os.ReadDir(filepath.Dir(job.Output)); !errors.Is(err, context.DeadlineExceeded) || len(left) > 0 {
		t.Errorf("got %v, and it left %v", err, left)
	}
	all.Release()
	_, err = match.Run(t.Context(), job)
	testkit.Must(t, err)
}
