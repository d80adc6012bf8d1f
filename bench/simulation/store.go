package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"
)

// Each worker knows the job's bucket under a name of its own, by which its requests are told apart.
const (
	inputBucket  = "inputs"
	jobBucket    = "launcher"
	workerPrefix = "worker-"
)

// traffic is what some requests came to.
type traffic struct{ requests, uploads, read, written int64 }

func (t *traffic) add(other traffic) {
	*t = traffic{t.requests + other.requests, t.uploads + other.uploads, t.read + other.read, t.written + other.written}
}

func (t traffic) bytes() int64 { return t.read + t.written }

// stageCounts is the traffic of a stage, by bucket.
type stageCounts struct {
	name    string
	buckets map[string]traffic
}

// sum adds up the buckets whose names have a prefix, and also returns the most bytes of any of them.
func (s stageCounts) sum(prefix string) (all traffic, most int64) {
	for bucket, t := range s.buckets {
		if strings.HasPrefix(bucket, prefix) {
			all.add(t)
			most = max(most, t.bytes())
		}
	}
	return all, most
}

// countingStore is an S3 emulator on loopback that counts requests and bytes, and delays each request.
type countingStore struct {
	*httptest.Server
	objects *s3mem.Backend
	fake    http.Handler
	latency time.Duration

	mu     sync.Mutex
	stages []stageCounts
}

// startStore also points this process's S3 client at the store, and at nothing else.
func startStore(latency time.Duration, setenv func(name, value string)) (*countingStore, error) {
	s := &countingStore{objects: s3mem.New(), latency: latency}
	for _, bucket := range []string{inputBucket, jobBucket} {
		if err := s.objects.CreateBucket(bucket); err != nil {
			return nil, err
		}
	}
	s.fake = gofakes3.New(s.objects).Server()
	s.Server = httptest.NewServer(s)
	for name, value := range map[string]string{
		"AWS_ENDPOINT_URL": s.URL, "AWS_ENDPOINT_URL_S3": s.URL, "AWS_EC2_METADATA_DISABLED": "true",
		"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test", "AWS_SESSION_TOKEN": "", "AWS_PROFILE": "",
		"AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull,
	} {
		setenv(name, value)
	}
	return s, nil
}

// begin counts the requests that follow under a stage's name.
func (s *countingStore) begin(stage string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.stages) == 0 || s.stages[len(s.stages)-1].name != stage {
		s.stages = append(s.stages, stageCounts{stage, map[string]traffic{}})
	}
}

func (s *countingStore) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	time.Sleep(s.latency)
	bucket, key, _ := strings.Cut(r.URL.Path[1:], "/")
	if strings.HasPrefix(bucket, workerPrefix) {
		r.URL.Path, r.URL.RawPath = "/"+jobBucket+"/"+key, ""
	}
	reply := httptest.NewRecorder()
	s.fake.ServeHTTP(reply, r)
	// Leases and progress go by the clock, and the simulation's is not a cluster's.
	if !strings.HasSuffix(key, "/.lease") && !strings.Contains(key, "/progress-") {
		s.count(bucket, r, reply)
	}
	for name, values := range reply.Header() {
		w.Header()[name] = values
	}
	w.WriteHeader(reply.Code)
	_, _ = w.Write(reply.Body.Bytes())
}

func (s *countingStore) count(bucket string, r *http.Request, reply *httptest.ResponseRecorder) {
	s.mu.Lock()
	defer s.mu.Unlock()
	buckets := s.stages[len(s.stages)-1].buckets
	t := traffic{requests: 1, read: int64(reply.Body.Len()), written: max(r.ContentLength, 0)}
	if r.Method == http.MethodPut && r.ContentLength > 0 {
		t.uploads = 1
	}
	t.add(buckets[bucket])
	buckets[bucket] = t
}
