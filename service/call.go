package service

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/skybeam-project/skybeam/service/internal/disk"
)

// call is one request, with what has been made of it so far.
type call struct {
	*Server
	w recorder
	r *http.Request
	// folder has the request's uploads and its result, and is removed afterwards.
	folder *disk.Folder
	parameters
	// refusesWithOK says that the client reads a refusal only from a reply whose status is 200.
	refusesWithOK bool
	isCone        bool
}

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	add := func(name string, handle func(*call) error, patterns ...string) {
		for _, pattern := range patterns {
			mux.Handle(pattern, s.handler(name, handle))
		}
	}
	add("cone", (*call).cone, "GET /scs/{name...}", "POST /scs/{name...}")
	add("xmatch", (*call).xmatch, "GET /xmatch/api/v1/sync", "POST /xmatch/api/v1/sync")
	add("xmatch-tables", (*call).xmatchTables, "GET /xmatch/api/v1/sync/tables", "POST /xmatch/api/v1/sync/tables")
	for _, document := range vosiDocuments {
		add("vosi", func(c *call) error { return c.vosi(document, c.catalogs) }, "GET /"+document, "GET /scs/"+document)
	}
	add("jobs", (*call).listJobs, "GET /jobs")
	add("jobs", (*call).createJob, "POST /jobs")
	add("jobs", (*call).getJob, "GET /jobs/{id}")
	add("jobs", (*call).deleteJob, "DELETE /jobs/{id}", "POST /jobs/{id}")
	add("jobs", (*call).getPartOfJob, "GET /jobs/{id}/{part}")
	add("jobs", (*call).setPhase, "POST /jobs/{id}/phase")
	add("results", (*call).getResult, "GET /jobs/{id}/results/{result}")
	add("page", (*call).page, "GET /{$}", "GET /page/{file}")
	add("page", (*call).listCatalogs, "GET /catalogues")
	add("page", (*call).density, "GET /density/{name...}")
	add("page", (*call).previewJob, "GET /jobs/{id}/preview")
	add("page", (*call).inspect, "POST /inspect")
	add("health", func(c *call) error { return c.sendText("ok") }, "GET "+healthPath)
	add("metrics", (*call).sendMetrics, "GET /metrics")
	add("other", func(c *call) error {
		return refuse(http.StatusNotFound, "", "nothing here answers a %.10s of that path; the page at / shows what does", c.r.Method)
	}, "/")
	return mux
}

// handler guards, answers, logs and counts the requests of a route.
func (s *Server) handler(route string, handle func(*call) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		start, c := time.Now(), &call{Server: s, w: recorder{ResponseWriter: w}, r: r, folder: s.space.NewFolder(s.requests)}
		defer func() { c.folder.Remove() }()
		w.Header()["X-Content-Type-Options"] = noSniffing
		err := c.admit()
		if err == nil {
			err = handle(c)
		}
		status := c.w.status
		if err != nil && status == 0 {
			status = c.sendRefusal(err)
		}
		c.record(route, status, time.Since(start), err)
	}
}

var noSniffing = []string{"nosniff"}

// withinTime returns the context of the request's work.
func (c *call) withinTime() (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(c.r.Context(), c.config.Limits.Time, errTimeLimit)
}

// base returns the address under which the client has reached the server.
func (c *call) base() string {
	return scheme(c.r.TLS != nil || c.r.Header.Get("X-Forwarded-Proto") == "https") + "://" + c.r.Host
}

// spooled sends what fill has written, as the media type that it returns. A result thus
// has left the memory before a slow client reads it, and is never cut short by a fault.
func (c *call) spooled(fill func(*disk.Spool) (mediaType string, err error)) error {
	spool := c.folder.NewSpool()
	defer spool.Close()
	mediaType, err := fill(spool)
	if err != nil {
		return err
	}
	header := c.w.Header()
	header["Content-Type"], header["Content-Length"] = []string{mediaType}, []string{strconv.FormatInt(spool.Size(), 10)}
	c.w.WriteHeader(http.StatusOK)
	return spool.CopyTo(&c.w, 0, spool.Size())
}

const (
	plainText = "text/plain; charset=utf-8"
	jsonType  = "application/json"
	xmlType   = "text/xml; charset=utf-8"
	htmlType  = "text/html; charset=utf-8"
)

func (c *call) sendText(text any) error {
	c.w.Header().Set("Content-Type", plainText)
	_, err := fmt.Fprint(&c.w, text)
	return err
}

func (c *call) sendJSON(value any) error {
	return c.spooled(func(spool *disk.Spool) (string, error) { return jsonType, json.NewEncoder(spool).Encode(value) })
}
