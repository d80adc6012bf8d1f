package service

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"log/slog"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/skybeam-project/skybeam/service/internal/queue"
)

// recorder notes what a reply came to.
type recorder struct {
	http.ResponseWriter
	status int
	bytes  int64
}

func (r *recorder) WriteHeader(status int) {
	r.status = status
	r.ResponseWriter.WriteHeader(status)
}

func (r *recorder) Write(p []byte) (int, error) {
	n, err := r.ResponseWriter.Write(p)
	r.status, r.bytes = cmp.Or(r.status, http.StatusOK), r.bytes+int64(n)
	return n, err
}

// record logs and counts a request. The status of a refusal is its own, even where it was sent as 200.
func (c *call) record(route string, status int, took time.Duration, err error) {
	status = cmp.Or(status, http.StatusOK)
	c.metrics.requests.WithLabelValues(route, strconv.Itoa(status)).Inc()
	c.metrics.seconds.WithLabelValues(route).Observe(took.Seconds())
	path := c.r.URL.Path
	if id := c.r.PathValue("id"); id != "" {
		path = strings.Replace(path, id, shortID(id), 1)
	}
	level, fault := slog.LevelInfo, slog.Attr{}
	if err != nil {
		fault = slog.String("error", err.Error())
	}
	if status == http.StatusInternalServerError {
		level = slog.LevelError
	}
	line := slog.NewRecord(time.Now(), level, "request", 0)
	line.AddAttrs(slog.String("client", c.r.RemoteAddr), slog.String("call", c.r.Method+" "+path), slog.Int("status", status),
		slog.Int64("bytes", c.w.bytes), slog.Duration("took", took), fault)
	_ = c.log.Handler().Handle(context.Background(), line) // the client is answered whether or not the log can be written
}

// shortID tells jobs apart in the log, without giving its readers the key to them.
func shortID(id string) string { return id[:min(len(id), 6)] + "..." }

// batchedLog spares each request a system call.
type batchedLog struct {
	mu     sync.Mutex
	buffer *bufio.Writer
}

func (b *batchedLog) Write(line []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.buffer.Buffered() == 0 {
		time.AfterFunc(100*time.Millisecond, b.flush)
	}
	return b.buffer.Write(line)
}

func (b *batchedLog) flush() {
	b.mu.Lock()
	defer b.mu.Unlock()
	_ = b.buffer.Flush()
}

func (s *Server) startLog() {
	batched := &batchedLog{buffer: bufio.NewWriterSize(cmp.Or(s.config.Log, io.Discard), 64<<10)}
	s.log, s.cleanups = slog.New(slog.NewTextHandler(batched, nil)), append(s.cleanups, batched.flush)
}

type metrics struct {
	requests *prometheus.CounterVec
	seconds  *prometheus.HistogramVec
	http.Handler
}

func (s *Server) newMetrics() *metrics {
	registry := prometheus.NewRegistry()
	m := &metrics{
		prometheus.NewCounterVec(prometheus.CounterOpts{Name: "skybeam_requests_total", Help: "Requests that have ended."}, []string{"route", "status"}),
		prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "skybeam_request_seconds", Help: "How long requests took.", Buckets: prometheus.ExponentialBuckets(1e-4, 4, 11),
		}, []string{"route"}),
		promhttp.HandlerFor(registry, promhttp.HandlerOpts{}),
	}
	registry.MustRegister(m.requests, m.seconds, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	gauge := func(name, help string, labels prometheus.Labels, value func() int64) {
		options := prometheus.GaugeOpts{Name: name, Help: help, ConstLabels: labels}
		registry.MustRegister(prometheus.NewGaugeFunc(options, func() float64 { return float64(value()) }))
	}
	gauge("skybeam_cache_bytes", "Memory that holds decoded rows of the catalogues.", nil, s.cones.Cache.Held)
	gauge("skybeam_disk_bytes", "Disk that holds uploads, results and jobs.", nil, func() int64 { return s.space.Used() + s.jobSpace.Used() })
	gauge("skybeam_matches", "Matches that are running or waiting.", nil, s.matching.inside.Load)
	for _, phase := range []queue.Phase{queue.Pending, queue.Queued, queue.Executing, queue.Completed, queue.Failed, queue.Aborted} {
		gauge("skybeam_jobs", "Jobs that are kept.", prometheus.Labels{"phase": string(phase)}, func() int64 { return int64(s.jobs.Count(phase)) })
	}
	for _, c := range s.catalogs {
		gauge("skybeam_catalogue_rows", "Rows that are served.", prometheus.Labels{"catalogue": c.Name}, func() int64 { return c.now().Rows })
	}
	return m
}

func (c *call) sendMetrics() error {
	c.metrics.ServeHTTP(&c.w, c.r)
	return nil
}
