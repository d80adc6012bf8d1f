// Package service offers catalogues over HTTP: by Simple Cone Search, by the API of CDS's
// xMatch, as jobs of the Universal Worker Service, and on one web page.
package service

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"text/template"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/net/netutil"

	"github.com/skybeam-project/skybeam/catalog"
	"github.com/skybeam-project/skybeam/schema/option"
	"github.com/skybeam-project/skybeam/service/internal/disk"
	"github.com/skybeam-project/skybeam/service/internal/queue"
)

// Server is a service that has its port and its catalogues.
type Server struct {
	config     Config
	listener   net.Listener
	isLoopback bool
	started    time.Time
	// stopping is closed when the server begins to stop.
	stopping chan struct{}
	// cleanups undo what Start has done, from last to first.
	cleanups []func()

	catalogs []*served
	// Cones, matches and jobs each have a part of the memory, so that no kind can hold up another.
	cones, matches, forJobs *catalog.Resources
	matching                *gate
	// Jobs keep their files for days, so they have a part of the disk to themselves.
	space, jobSpace disk.Space
	requests        string // the folder of their uploads and results
	jobs            *queue.Queue

	documents *template.Template
	log       *slog.Logger
	metrics   *metrics
}

// Start takes the port, and opens the catalogues, indexing those that are plain files. The caller must then call Serve.
func Start(ctx context.Context, config Config) (_ *Server, err error) {
	config.Catalogs = slices.Clone(config.Catalogs)
	address, err := config.check()
	if err != nil {
		return nil, option.Usage(err)
	}
	s := &Server{config: config, isLoopback: address.IP.IsLoopback(), started: time.Now().UTC(), stopping: make(chan struct{}), documents: parseDocuments()}
	s.startLog()
	s.divideResources()
	for _, step := range []func() error{func() error { return s.listen(address) }, s.takeFolder, func() error { return s.openCatalogs(ctx) }} {
		if err := step(); err != nil {
			s.cleanUp()
			return nil, err
		}
	}
	s.metrics = s.newMetrics()
	return s, nil
}

func (s *Server) divideResources() {
	workers := s.config.Jobs.Runner.Workers
	if s.config.Jobs.Runner.IsCluster() {
		workers = 0
	}
	all := catalog.NewResources(workers, s.config.Jobs.Memory)
	s.cones, s.matches, s.forJobs = all.Part(0.2), all.Part(0.4), all.Part(0.4)
	s.matching = newGate(all.Workers(), s.config.Limits.Queue)
}

func (s *Server) listen(address *net.TCPAddr) error {
	listener, err := net.ListenTCP("tcp", address)
	if err != nil {
		return option.Errorf("%w; choose another address with %s", err, option.Listen)
	}
	s.cleanups = append(s.cleanups, func() { _ = listener.Close() })
	s.listener = netutil.LimitListener(listener, mostConnections)
	if s.config.CertificateFile == "" {
		return nil
	}
	certificate, err := tls.LoadX509KeyPair(s.config.CertificateFile, s.config.KeyFile)
	if err != nil {
		return option.Errorf("%s and %s: %w", option.TLSCertificate, option.TLSKey, err)
	}
	s.listener = tls.NewListener(s.listener, &tls.Config{Certificates: []tls.Certificate{certificate}})
	return nil
}

// takeFolder locks the server's folder, and finds the jobs that are in it.
func (s *Server) takeFolder() (err error) {
	if err := s.chooseFolder(); err != nil {
		return option.Errorf("%w; choose another folder with %s", err, option.Folder)
	}
	folder := s.config.Folder
	lock := flock.New(filepath.Join(folder, "skybeam-serve.lock"))
	switch locked, err := lock.TryLock(); {
	case err != nil:
		return err
	case !locked:
		return option.Errorf("another server is using %s; give this one a %s of its own", folder, option.Folder)
	}
	s.cleanups = append(s.cleanups, func() { _ = lock.Close() })
	// The folder may have the user's own files too, so only these names are ever cleared.
	s.space.Limit, s.jobSpace.Limit = s.config.Limits.Disk/4, s.config.Limits.Disk/4*3
	s.requests = filepath.Join(folder, "skybeam-requests")
	if err := os.RemoveAll(s.requests); err != nil {
		return err
	}
	s.jobs, err = queue.Open(filepath.Join(folder, "skybeam-jobs"), &s.jobSpace, queue.Limits{Waiting: s.config.Limits.Queue, Keep: s.config.Limits.KeepJobs})
	if err == nil {
		s.cleanups = append(s.cleanups, s.jobs.Close)
	}
	return err
}

func (s *Server) chooseFolder() (err error) {
	folder := s.config.Folder
	if _, port, _ := net.SplitHostPort(s.config.Listen); folder == "" && port == "0" { // no later server would find its jobs
		folder, err = os.MkdirTemp("", "skybeam-serve-")
		s.cleanups = append(s.cleanups, func() { _ = os.RemoveAll(folder) })
	} else if folder == "" {
		folder, err = os.UserCacheDir()
		folder = filepath.Join(folder, "skybeam", "serve-"+port)
	}
	if err != nil {
		return err
	}
	if s.config.Folder, err = filepath.Abs(folder); err != nil {
		return err
	}
	return os.MkdirAll(s.config.Folder, 0o700)
}

func (s *Server) cleanUp() {
	for _, cleanup := range slices.Backward(s.cleanups) {
		cleanup()
	}
}

// URL returns the address of the page.
func (s *Server) URL() string {
	return fmt.Sprintf("%s://%s", scheme(s.config.CertificateFile != ""), s.listener.Addr())
}

func scheme(isSecure bool) string {
	if isSecure {
		return "https"
	}
	return "http"
}

// Serve answers requests until ctx ends. Those that have begun then get some seconds to finish.
func (s *Server) Serve(ctx context.Context) (err error) {
	const grace = 10 * time.Second
	defer s.cleanUp()
	var background, handlers sync.WaitGroup
	defer background.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	for _, c := range s.catalogs {
		background.Go(func() { c.watch(ctx) })
	}
	whole := s.config.Limits.Time + 2*transferTime
	server := &http.Server{
		Handler: s.routes(), ErrorLog: slog.NewLogLogger(s.log.Handler(), slog.LevelWarn), MaxHeaderBytes: allParameters,
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: whole, WriteTimeout: whole, IdleTimeout: 30 * time.Second,
		ConnState: func(_ net.Conn, state http.ConnState) {
			switch state {
			case http.StateNew:
				handlers.Add(1)
			case http.StateClosed:
				handlers.Done()
			}
		},
	}
	background.Go(func() {
		<-ctx.Done()
		close(s.stopping)
		waiting, cancel := context.WithTimeout(context.Background(), grace)
		defer cancel()
		_ = server.Shutdown(waiting)
		_ = server.Close() // which cancels the requests that are left
	})
	if err = server.Serve(s.listener); errors.Is(err, http.ErrServerClosed) {
		err = nil
	}
	stop()
	handlers.Wait()
	return err
}
