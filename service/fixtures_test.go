package service_test

import (
	"bytes"
	"context"
	"encoding/xml"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"mime/multipart"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/skybeam-project/skybeam/internal/testkit"
	"github.com/skybeam-project/skybeam/internal/testkit/brute"
	"github.com/skybeam-project/skybeam/pipelines/index"
	"github.com/skybeam-project/skybeam/service"
)

const syncPath = "/xmatch/api/v1/sync"

// patch returns stars within about a degree of RA 0 and Dec 0.
func patch(seed uint64, n int) (stars []brute.Star) {
	r := rand.New(rand.NewPCG(seed, 15))
	for range n {
		stars = append(stars, brute.Star{RA: math.Mod(359+2*r.Float64(), 360), Dec: 2*r.Float64() - 1})
	}
	return stars
}

// firstID is beyond what a float holds.
const firstID = 1<<60 + 1

func tableOf(stars []brute.Star, first int) testkit.Table {
	table := testkit.Table{Names: []string{"id", "ra", "dec", "mag", "note"}}
	for i, star := range stars {
		table.Rows = append(table.Rows, []string{
			fmt.Sprint(firstID + first + i), testkit.Float(star.RA), testkit.Float(star.Dec), fmt.Sprint(10+i%10, ".5"), fmt.Sprintf("<b>%d & co</b>", i),
		})
	}
	return table
}

func save(t testing.TB, name string, table testkit.Table) string {
	t.Helper()
	return table.WriteCSV(t, filepath.Join(t.TempDir(), name))
}

func makeIndex(t testing.TB, job index.Job, from string) string {
	t.Helper()
	job.Input.Path = from
	_, err := index.Run(t.Context(), job)
	testkit.Must(t, err)
	return job.Output
}

// client talks to one server.
type client struct {
	url  string
	stop func()
	log  *lockedText
}

type lockedText struct {
	mu   sync.Mutex
	text strings.Builder
}

func (l *lockedText) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(p)
}

func start(t *testing.T, config service.Config, paths ...string) client {
	t.Helper()
	for _, path := range paths {
		config.Catalogs = append(config.Catalogs, service.Catalog{Path: path})
	}
	if config.Folder == "" {
		config.Folder = t.TempDir()
	}
	log := &lockedText{}
	config.Listen, config.Log = "127.0.0.1:0", log
	server, err := service.Start(t.Context(), config)
	testkit.Must(t, err)
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan error)
	go func() { ended <- server.Serve(ctx) }()
	stop := sync.OnceFunc(func() {
		cancel()
		testkit.Must(t, <-ended)
	})
	t.Cleanup(stop)
	return client{server.URL(), stop, log}
}

type reply struct {
	*http.Response
	body string
}

// request takes parameters as NAME=VALUE, or NAME=@FILE for an upload. With none it is a GET.
func (c client) request(ctx context.Context, path string, parameters ...string) (*http.Request, error) {
	if len(parameters) == 0 {
		return http.NewRequestWithContext(ctx, http.MethodGet, c.url+path, nil)
	}
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	for _, parameter := range parameters {
		name, value, _ := strings.Cut(parameter, "=")
		file, isFile := strings.CutPrefix(value, "@")
		if !isFile {
			_ = form.WriteField(name, value)
			continue
		}
		data, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		part, _ := form.CreateFormFile(name, filepath.Base(file))
		_, _ = part.Write(data)
	}
	_ = form.Close()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.url+path, &body)
	if err == nil {
		request.Header.Set("Content-Type", form.FormDataContentType())
	}
	return request, err
}

var web = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 100}}

func send(request *http.Request) (reply, error) {
	response, err := web.Do(request)
	if err != nil {
		return reply{}, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return reply{response, string(body)}, err
}

func (c client) try(ctx context.Context, path string, parameters ...string) (reply, error) {
	request, err := c.request(ctx, path, parameters...)
	if err != nil {
		return reply{}, err
	}
	return send(request)
}

func (c client) ask(t testing.TB, path string, parameters ...string) reply {
	t.Helper()
	r, err := c.try(t.Context(), path, parameters...)
	testkit.Must(t, err)
	return r
}

func (c client) get(t testing.TB, path string, parameters ...string) string {
	t.Helper()
	r := c.ask(t, path, parameters...)
	if r.StatusCode != http.StatusOK || r.refusal() != "" {
		t.Fatalf("%s %v: %s: %s", path, parameters, r.Status, r.body)
	}
	return r.body
}

// refusal returns the message of a VOTable that reports an error in the ways of both protocols.
func (r reply) refusal() string {
	var document struct {
		Error struct {
			Value string `xml:"value,attr"`
		} `xml:"INFO"`
		Status string `xml:"RESOURCE>INFO"`
	}
	if xml.Unmarshal([]byte(r.body), &document) != nil || document.Status != document.Error.Value {
		return ""
	}
	return document.Status
}

// metric returns the value of the first line of /metrics that starts with a name.
func (c client) metric(t testing.TB, name string) float64 {
	t.Helper()
	for line := range strings.Lines(c.get(t, "/metrics")) {
		if text, found := strings.CutPrefix(line, name+" "); found {
			value, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
			testkit.Must(t, err)
			return value
		}
	}
	return 0
}

func await(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting for", what)
		}
	}
}

// idsInCone returns, nearest first, the ids of the stars within so many degrees.
func idsInCone(stars []brute.Star, centre brute.Star, radius float64) (ids []string) {
	for _, pair := range brute.Pairs([]brute.Star{centre}, stars, brute.Within(radius), false) {
		ids = append(ids, fmt.Sprint(firstID+pair.B))
	}
	return ids
}

func conePath(name string, centre brute.Star, radius float64) string {
	return fmt.Sprintf("/scs/%s?RA=%v&DEC=%v&SR=%v&RESPONSEFORMAT=csv", name, centre.RA, centre.Dec, radius)
}

// firstColumn returns that of CSV whose first values need no quotes.
func firstColumn(csv string) (values []string) {
	for _, line := range slices.Collect(strings.Lines(csv))[1:] {
		values = append(values, line[:strings.IndexByte(line, ',')])
	}
	return values
}
