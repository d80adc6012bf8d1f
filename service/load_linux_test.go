package service_test

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/skybeam-project/skybeam/internal/testkit"
	"github.com/skybeam-project/skybeam/internal/testkit/brute"
)

// load is the requests of many clients, with the answers that the command gives before and after an append.
type load struct {
	client
	questions []question
	bad, long string
}

type question struct {
	path       string
	parameters []string
	// right has the values of the first column, sorted.
	right [][]string
}

// SKYBEAM_LOAD, such as 5m, makes this test longer.
func TestMixedLoad(t *testing.T) {
	testkit.Long(t)
	const clients, memory = 64, 512 << 20
	length, err := time.ParseDuration(cmp.Or(os.Getenv("SKYBEAM_LOAD"), "12s"))
	testkit.Must(t, err)
	t.Chdir(t.TempDir())
	// Decoded, the index is larger than the memory.
	testkit.Succeed(t, "synth", "sky", "--rows1", "5e4", "--rows2", "3e6", "--wide")
	testkit.Succeed(t, "synth", "more", "--rows1", "1", "--rows2", "2e5", "--wide", "--seed", "1")
	testkit.Succeed(t, "index", "sky/b.parquet", "-o", "b.hats")
	testkit.Must(t, os.CopyFS("later.hats", os.DirFS("b.hats")))
	testkit.Succeed(t, "index", "more/b.parquet", "-o", "later.hats", "--append")
	l := load{questions: questions(t), bad: write(t, "bad.csv", "ra,dec\n1,2\n1,200\n"), long: write(t, "long.csv", strings.Repeat("1,2\n", 3<<20))}

	server := testkit.Serve(t, "b.hats", "--folder", "work", "--memory", fmt.Sprint(memory), "--max-upload", "10MiB", "--max-queue", "8")
	l.url = server.URL
	goroutines, files := l.metric(t, "go_goroutines"), l.metric(t, "process_open_fds")

	var all sync.WaitGroup
	var mu sync.Mutex
	outcomes, end := map[string]int{}, time.Now().Add(length)
	for seed := range uint64(clients) {
		all.Go(func() {
			for r := rand.New(rand.NewPCG(seed, 3)); time.Now().Before(end) && !t.Failed(); {
				outcome := l.once(t, r)
				mu.Lock()
				outcomes[outcome]++
				mu.Unlock()
			}
		})
	}
	time.Sleep(length / 2)
	testkit.Succeed(t, "index", "more/b.parquet", "-o", "b.hats", "--append")
	all.Wait()
	for _, outcome := range slices.Sorted(maps.Keys(outcomes)) {
		t.Log(outcome, outcomes[outcome])
	}

	await(t, "the append to be served", func() bool { return l.metric(t, `skybeam_catalogue_rows{catalogue="b"}`) == 3.2e6 })
	await(t, "the goroutines and the files to be given back", func() bool {
		web.CloseIdleConnections()
		return l.metric(t, "go_goroutines") <= goroutines+1 && l.metric(t, "process_open_fds") <= files && l.metric(t, "skybeam_disk_bytes") == 0
	})
	if left, _ := filepath.Glob("work/*/*"); left != nil {
		t.Error("left behind:", left)
	}
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", server.Process.Pid))
	testkit.Must(t, err)
	var peak int64
	_, err = fmt.Sscanf(string(status[strings.Index(string(status), "VmHWM"):]), "VmHWM: %d", &peak)
	testkit.Must(t, err)
	t.Logf("the peak was %d MiB", peak>>10)
	if peak<<10 > memory*5/4 {
		t.Error("that is over the bound")
	}
	out := server.Stop(t)
	if out.Status != 0 || strings.Contains(out.Stderr, "panic") || strings.Contains(out.Stderr, "level=ERROR") {
		t.Errorf("the server ended with %d: %.3000s", out.Status, out.Stderr[max(strings.Index(out.Stderr, "level=ERROR"), strings.Index(out.Stderr, "panic"), 0):])
	}
}

func questions(t *testing.T) (all []question) {
	t.Helper()
	add := func(q question, args ...string) {
		for _, index := range []string{"b.hats", "later.hats"} {
			rows := testkit.Succeed(t, slices.Replace(slices.Clone(args), slices.Index(args, "B"), slices.Index(args, "B")+1, index)...).Stdout
			q.right = append(q.right, slices.Sorted(slices.Values(firstColumn(rows))))
		}
		all = append(all, q)
	}
	r := rand.New(rand.NewPCG(1, 2))
	for i := range 40 {
		centre, radius := brute.Star{RA: 360 * r.Float64(), Dec: 160*r.Float64() - 80}, []float64{0.1, 0.3, 1, 0.2, 8}[i%5]
		add(question{path: conePath("b", centre, radius)}, "cone", "B", fmt.Sprint(centre.RA), fmt.Sprint(centre.Dec), fmt.Sprint(radius, "deg"), "--columns1", "id")
	}
	for _, rows := range []int{10, 100, 1000, 50_000} {
		list := fmt.Sprint(rows, ".parquet")
		testkit.Succeed(t, "cone", "sky/a.parquet", "0", "0", "180deg", "--columns1", "id,ra,dec", "--where1", fmt.Sprint("id < ", 1500000000000000000+rows), "-o", list)
		// The partner's id is first, once the separation is cut off.
		add(question{path: syncPath, parameters: []string{"cat1=b", "cat2=@" + list, "distMaxArcsec=30", "RESPONSEFORMAT=csv"}}, "match", "B", list, "--radius", "30", "--columns1", "id")
	}
	return all
}

// once makes one request, of any kind, and returns what became of it.
func (l *load) once(t *testing.T, r *rand.Rand) string {
	ctx, q := t.Context(), l.questions[r.IntN(len(l.questions))]
	switch r.IntN(40) {
	case 0:
		return l.refused(t, l.bad, http.StatusBadRequest)
	case 1:
		return l.refused(t, l.long, http.StatusRequestEntityTooLarge)
	case 2:
		leaving, cancel := context.WithTimeout(ctx, time.Duration(r.IntN(50))*time.Millisecond)
		defer cancel()
		_, _ = l.try(leaving, q.path, q.parameters...)
		return "dropped connections"
	case 3:
		connection, err := net.Dial("tcp", strings.TrimPrefix(l.url, "http://"))
		if err != nil {
			t.Error(err)
			return ""
		}
		defer connection.Close()
		fmt.Fprintf(connection, "GET %s HTTP/1.1\r\nHost: localhost\r\n\r\n", l.questions[4].path)
		_, _ = io.CopyN(io.Discard, connection, 100)
		time.Sleep(2 * time.Second)
		return "slow readers"
	case 4:
		if r.IntN(20) == 0 {
			return l.asJob(t, l.questions[len(l.questions)-1])
		}
	}
	got, err := l.try(ctx, q.path, q.parameters...)
	if q.parameters != nil && (err != nil || got.StatusCode == http.StatusServiceUnavailable) { // it may close before the upload has ended
		time.Sleep(50 * time.Millisecond)
		return "busy"
	}
	if err != nil || got.StatusCode != http.StatusOK {
		t.Errorf("%s %v: %v %s", q.path, q.parameters, err, got.body)
		return ""
	}
	kind := "right cones"
	if q.parameters != nil {
		var rest strings.Builder
		for line := range strings.Lines(got.body) {
			rest.WriteString(line[strings.IndexByte(line, ',')+1:])
		}
		kind, got.body = "right matches", rest.String()
	}
	q.check(t, got.body)
	return kind
}

func (q question) check(t *testing.T, csv string) {
	ids := slices.Sorted(slices.Values(firstColumn(csv)))
	if !slices.Equal(ids, q.right[0]) && !slices.Equal(ids, q.right[1]) {
		t.Errorf("%s %v has %d rows, which are not the right %d or %d", q.path, q.parameters, len(ids), len(q.right[0]), len(q.right[1]))
	}
}

func (l *load) refused(t *testing.T, file string, want int) string {
	got, err := l.try(t.Context(), syncPath, "cat1=@"+file, "cat2=b")
	if err != nil || got.StatusCode == http.StatusServiceUnavailable {
		return "busy"
	}
	if got.StatusCode != want {
		t.Errorf("%s: %s %s", file, got.Status, got.body)
	}
	return fmt.Sprint("refused with ", want)
}

func (l *load) asJob(t *testing.T, q question) string {
	made, err := l.try(t.Context(), "/jobs", append(slices.Clone(q.parameters), "PHASE=RUN")...)
	if err != nil || made.StatusCode == http.StatusServiceUnavailable {
		return "busy"
	}
	j := l.job(t, made.Request.URL.Path).passing(t, "QUEUED EXECUTING")
	q.check(t, j.result(t, "result"))
	l.get(t, j.path, "ACTION=DELETE")
	return "right jobs"
}
