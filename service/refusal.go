package service

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/skybeam-project/skybeam/catalog"
	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/schema/option"
	"github.com/skybeam-project/skybeam/service/internal/disk"
	"github.com/skybeam-project/skybeam/service/internal/queue"
)

// refusal is an error as a client may see it.
type refusal struct {
	status  int
	Message string `json:"error"`
	// Parameter is the one at fault, in lower case, if one is.
	Parameter string `json:"parameter,omitempty"`
	// NeedsJob says that the same request would succeed as a job.
	NeedsJob bool `json:"needs_job,omitempty"`
}

func (r *refusal) Error() string { return r.Message }

func refuse(status int, parameter, format string, args ...any) *refusal {
	return &refusal{status: status, Message: fmt.Sprintf(format, args...), Parameter: strings.ToLower(parameter)}
}

func invalid(parameter, format string, args ...any) *refusal {
	return refuse(http.StatusBadRequest, parameter, format, args...)
}

// beyond refuses what is too large to answer at once.
func beyond(parameter, format string, args ...any) *refusal {
	r := invalid(parameter, format, args...)
	r.NeedsJob = true
	return r
}

var (
	errBusy      = refuse(http.StatusServiceUnavailable, "", "the service is busy; try again in a few seconds")
	errTimeLimit = errors.New("the time limit has passed")
)

// clientLeft is the status that is logged for a request whose client did not wait, as nginx has it.
const clientLeft = 499

// refusalOf returns what a client is told of an error. Only the log gets the words of one that is not the client's doing.
func (s *Server) refusalOf(err error, uploads map[string]upload) *refusal {
	if r, is := errors.AsType[*refusal](err); is {
		return r
	}
	switch {
	case errors.Is(err, errTimeLimit):
		return beyond("", "the request took more than %s, which is the limit", s.config.Limits.Time)
	case errors.Is(err, context.Canceled):
		return refuse(clientLeft, "", "the request was cancelled")
	case errors.Is(err, catalog.ErrTooLarge):
		return beyond("", "the result is too large for the service's memory")
	case errors.Is(err, disk.ErrTooLarge):
		return refuse(http.StatusRequestEntityTooLarge, "", "%s", disk.ErrTooLarge)
	case errors.Is(err, queue.ErrUnknown):
		return refuse(http.StatusNotFound, "", "%s", queue.ErrUnknown)
	}
	for _, passing := range []error{disk.ErrFull, queue.ErrFull, queue.ErrTooMany, queue.ErrStopped} {
		if errors.Is(err, passing) {
			return refuse(http.StatusServiceUnavailable, "", "%s", passing)
		}
	}
	if r := s.clientsFault(err, uploads); r != nil {
		return r
	}
	return refuse(http.StatusInternalServerError, "", "the service has met a fault of its own, which is in its log")
}

// ofTheServer are the options that no client can set.
var ofTheServer = []option.Name{option.Runner, option.Master, option.Endpoint, option.Jars, option.WorkerPath, option.Staging, option.Output, option.Overwrite}

// clientsFault returns nil unless an error is about an upload or an option that the client gave.
func (s *Server) clientsFault(err error, uploads map[string]upload) *refusal {
	var parameter string
	isServers := errors.As(err, new(*fs.PathError)) || errors.As(err, new(net.Error))
	number := numberOf(err)
	text := option.Wording(func(m option.Mention) string {
		if number > 0 && m.Catalogue > 0 {
			m.Catalogue = number
		}
		isServers = isServers || slices.Contains(ofTheServer, m.Name)
		if parameter == "" {
			parameter = parameterOf(m)
		}
		return asParameters(m)
	}).Text(err)
	isClients := parameter != "" || errors.As(err, new(option.UsageError))
	for name, u := range uploads {
		if strings.Contains(text, u.path) {
			text, isClients = strings.ReplaceAll(text, u.path, u.name), true
			if parameter == "" {
				parameter = name
			}
		}
	}
	for _, c := range s.catalogs {
		within := regexp.MustCompile(regexp.QuoteMeta(strings.TrimSuffix(storage.Redact(c.index), "/")) + `[^\s:,;]*`)
		text = within.ReplaceAllLiteralString(text, c.Name)
		isClients = isClients || strings.HasPrefix(text, c.Name+", row ") // a value that the client's expression cannot use
	}
	if isServers || !isClients || strings.Contains(text, s.config.Folder+"/") {
		return nil
	}
	return invalid(parameter, "%s", text)
}

// ofCatalogue is an error from opening a catalogue by itself, which therefore names the options of the first.
type ofCatalogue struct {
	error
	number int
}

func (e ofCatalogue) Unwrap() error { return e.error }

func numberOf(err error) int {
	of, _ := errors.AsType[ofCatalogue](err)
	return of.number
}

// sendRefusal returns the refusal's own status.
func (c *call) sendRefusal(err error) int {
	r, header := c.refusalOf(err, c.uploads), c.w.Header()
	if c.r.Context().Err() != nil {
		return clientLeft
	}
	switch {
	case r.NeedsJob && c.isCone:
		r = invalid("SR", "%s; ask for a smaller cone", r.Message)
	case r.NeedsJob:
		r.Message += "; ask for less, or send the same request to /jobs"
	}
	status := r.status
	if status == http.StatusServiceUnavailable {
		header.Set("Retry-After", "5")
	}
	header.Del(overflowHeader)
	if c.isFromPage() && status != http.StatusUnauthorized { // a browser reports any other status as a fault of the page
		_ = c.sendJSON(r)
		return r.status
	}
	if c.refusesWithOK && status == http.StatusBadRequest {
		status = http.StatusOK
	}
	header.Set("Content-Type", xmlType)
	c.w.WriteHeader(status)
	_ = c.documents.ExecuteTemplate(&c.w, "refusal", r) // the client may have left
	return r.status
}
