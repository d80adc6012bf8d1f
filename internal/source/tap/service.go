package tap

import (
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/skybeam-project/skybeam/internal/engine"
	"github.com/skybeam-project/skybeam/internal/storage"
)

// queriesAtOnce is the most that a process has with one host, whatever its jobs.
const queriesAtOnce = 4

var turnsByHost sync.Map

// syncPatience is how long a query may take to start its answer. Gateways commonly give up after a minute.
var syncPatience = 45 * time.Second

// service sends queries to one TAP service.
type service struct {
	url   *url.URL
	name  string // for messages
	turns *semaphore.Weighted
	// isSlow says that a query has run out of time, so that the rest are sent as jobs.
	isSlow atomic.Bool
	// reading lets only one result be in memory.
	reading sync.Mutex
}

func newService(at *url.URL, name string) *service {
	turns, _ := turnsByHost.LoadOrStore(at.Host, semaphore.NewWeighted(queriesAtOnce))
	return &service{url: at, name: name, turns: turns.(*semaphore.Weighted)}
}

// send makes a request, with a form if there is one, and returns what read does. started is called before each attempt.
func (s *service) send(ctx context.Context, method string, to *url.URL, form url.Values, started func(), read func(*http.Response) error) error {
	err := storage.Ask(ctx, s.name, func() (*http.Request, error) {
		r, err := http.NewRequestWithContext(ctx, method, to.String(), strings.NewReader(form.Encode()))
		if err != nil {
			return nil, err
		}
		r.Header.Set("User-Agent", "Skybeam/"+engine.Version())
		if form != nil {
			r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		}
		if user := s.url.User; user != nil && to.Host == s.url.Host && to.Scheme == s.url.Scheme {
			password, _ := user.Password()
			r.SetBasicAuth(user.Username(), password) // unlike the URL's own, this follows a redirect on the same host
		}
		if started != nil {
			started()
		}
		return r, nil
	}, read)
	if named, ok := errors.AsType[*os.PathError](err); ok && named.Path == s.name {
		return named.Err // the table names itself, once
	}
	return err
}

func isBusy(reply *http.Response) bool {
	return reply.StatusCode == http.StatusTooManyRequests || reply.StatusCode == http.StatusServiceUnavailable
}

const mostDocumentBytes = 4 << 20

// rowLimit returns the most rows that the service says it will send, or 0. It also learns where a service has moved to,
// since a redirect turns the POST of a query into a GET without it.
func (s *service) rowLimit(ctx context.Context) (limit int64, err error) {
	const resource = "/capabilities"
	err = s.send(ctx, http.MethodGet, s.url.JoinPath(resource), nil, nil, func(reply *http.Response) error {
		if isBusy(reply) {
			return storage.Refusal(reply)
		}
		var capabilities struct {
			Limits []struct {
				Unit  string `xml:"unit,attr"`
				Value string `xml:",chardata"`
			} `xml:"capability>outputLimit>hard"`
		}
		if reply.StatusCode != http.StatusOK || decodeXML(reply.Body, &capabilities) != nil {
			return nil //nolint:nilerr // a service that does not describe itself still answers queries
		}
		for _, l := range capabilities.Limits {
			if l.Unit == "row" {
				limit, _ = strconv.ParseInt(strings.TrimSpace(l.Value), 10, 64)
			}
		}
		if now := reply.Request.URL; strings.HasSuffix(now.Path, resource) && s.url.User == nil && s.url.RawQuery == "" {
			s.url = &url.URL{Scheme: now.Scheme, Host: now.Host, Path: strings.TrimSuffix(now.Path, resource)}
		}
		return nil
	})
	return max(limit, 0), err
}

func decodeXML(body io.Reader, into any) error {
	decoder := xml.NewDecoder(io.LimitReader(body, mostDocumentBytes))
	decoder.Strict, decoder.CharsetReader = false, func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	return decoder.Decode(into)
}

var (
	// errSlow is the cause when a query needs more time than it had.
	errSlow = errors.New("the query ran out of time")
	// errBroken is the cause when a query failed in a way that another try might not.
	errBroken = errors.New("the service did not finish its answer")

	timeWords = regexp.MustCompile(`(?i)timed?[ -]?out|time limit|too long|execution (time|duration)`)
)

// query runs a query, and hands use at most so many rows. Only a result that has come to its end is used.
func (s *service) query(ctx context.Context, adql string, mostRows int64, use func(*result) error) error {
	if err := s.turns.Acquire(ctx, 1); err != nil {
		return context.Cause(ctx)
	}
	defer s.turns.Release(1)
	form := url.Values{"REQUEST": {"doQuery"}, "LANG": {"ADQL"}, "QUERY": {adql}, "MAXREC": {fmt.Sprint(mostRows)}}
	const syncTries, allTries = 2, 4
	var broken error
	for try := 0; ; try++ {
		ask, asJob := s.askNow, try >= syncTries || s.isSlow.Load()
		if asJob {
			ask = s.askAsJob
		}
		err := s.answer(ctx, ask, form, mostRows, use)
		switch {
		case err == nil:
			return nil
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case errors.Is(err, errSlow) && !asJob:
			s.isSlow.Store(true)
		case errors.Is(err, errBroken) && try+1 < allTries:
			broken = err
		case errors.Is(err, os.ErrNotExist) && broken != nil:
			return broken
		case errors.Is(err, os.ErrNotExist) && asJob:
			return fmt.Errorf("%w, and the service has no job for it (HTTP 404)", errSlow)
		case errors.Is(err, os.ErrNotExist):
			return errors.New("no TAP service is there (HTTP 404); check the address before the #")
		default:
			return err
		}
	}
}

// An asker sends a query, and hands the reply that should have its result to read.
type asker func(ctx context.Context, form url.Values, read func(*http.Response) error) error

// answer keeps the reply on disk until it is whole.
func (s *service) answer(ctx context.Context, ask asker, form url.Values, mostRows int64, use func(*result) error) error {
	file, err := storage.TempFile()
	if err != nil {
		return err
	}
	defer file.Close()
	var size int64
	err = ask(ctx, form, func(reply *http.Response) (err error) {
		if reply.StatusCode != http.StatusOK {
			return refusalOf(reply)
		}
		const mostBytes = 2 << 30
		size, err = io.Copy(file, io.LimitReader(reply.Body, mostBytes))
		if _, onDisk := errors.AsType[*os.PathError](err); err != nil && !onDisk {
			return fmt.Errorf("%w: the connection was cut", errBroken)
		} else if size == mostBytes {
			return fmt.Errorf("the service sent %d GiB where %d rows were asked for", mostBytes>>30, mostRows)
		}
		return err
	})
	if err != nil {
		return err
	}
	s.reading.Lock()
	defer s.reading.Unlock()
	r, err := readResult(ctx, file, size)
	if err != nil {
		return err
	}
	return use(r)
}

// refusalOf explains a reply that has no result, in the service's words if it gives any.
func refusalOf(reply *http.Response) error {
	body, _ := io.ReadAll(io.LimitReader(reply.Body, mostDocumentBytes)) // the status says enough
	words, status := errorWords(body), reply.StatusCode
	switch {
	case status == http.StatusGatewayTimeout || status == http.StatusRequestTimeout:
		return errSlow
	case words == "" || isBusy(reply):
		return storage.Refusal(reply)
	case status >= http.StatusInternalServerError && !timeWords.MatchString(words):
		return fmt.Errorf("%w: %s", errBroken, words)
	}
	return errRefused(words)
}

func errRefused(words string) error {
	words = fmt.Sprintf("%.400s", strings.Join(strings.Fields(words), " "))
	if timeWords.MatchString(words) {
		return fmt.Errorf("%w: %s", errSlow, words)
	}
	return fmt.Errorf("the service says: %s", words)
}

// askNow is an asker for the synchronous endpoint.
func (s *service) askNow(ctx context.Context, form url.Values, read func(*http.Response) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	timer := time.AfterFunc(syncPatience, func() { cancel(errSlow) })
	defer timer.Stop()
	return s.send(ctx, http.MethodPost, s.url.JoinPath("sync"), form, func() { timer.Reset(syncPatience) }, func(reply *http.Response) error {
		timer.Stop()
		return read(reply)
	})
}
