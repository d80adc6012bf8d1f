package storagetest

import (
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
)

// A Fault is what a Server does to one request: a status to answer with, or one
// of the constants.
type Fault int

// The faults that are not a status.
const (
	None       Fault = iota
	CutRequest       // drop the connection before acting
	CutReply         // act, then drop the connection halfway through the reply
	DropReply        // act, then drop the connection with no reply
	Hang             // never answer
)

// A Server is a loopback HTTP server that can be made to fail.
type Server struct {
	// URL names the server's bucket or, for Serve, the server itself.
	URL     string
	http    *httptest.Server
	handler http.Handler

	mu     sync.Mutex
	choose func(*http.Request) Fault
}

// Serve serves handler until the test ends.
func Serve(t testing.TB, handler http.Handler) *Server {
	s := &Server{handler: handler}
	s.http = httptest.NewServer(http.HandlerFunc(s.serve))
	s.URL = s.http.URL
	t.Cleanup(s.Stop)
	return s
}

// Stop makes the server unreachable.
func (s *Server) Stop() {
	s.http.CloseClientConnections()
	s.http.Close()
}

// Inject lets choose pick the fault of each request, one at a time. Nil ends the faults.
func (s *Server) Inject(choose func(*http.Request) Fault) *Server {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.choose = choose
	return s
}

// Always gives every request the same fault.
func Always(fault Fault) func(*http.Request) Fault {
	return func(*http.Request) Fault { return fault }
}

// Flaky fails every fourth request, by turns with 429, 503 and cut connections.
// Retries get past it: one request never fails twice running, and replies are
// cut only for reads, whose outcome is not in doubt.
func Flaky() func(*http.Request) Fault {
	faults := []Fault{http.StatusTooManyRequests, CutReply, http.StatusServiceUnavailable, CutRequest}
	count, justFailed := 0, map[string]bool{}
	return func(r *http.Request) Fault {
		count++
		request := r.Method + r.URL.String()
		justFailed[request] = count%4 == 0 && !justFailed[request]
		if !justFailed[request] {
			return None
		}
		fault := faults[count/4%len(faults)]
		if fault == CutReply && r.Method != http.MethodGet {
			return CutRequest
		}
		return fault
	}
}

func (s *Server) faultOf(r *http.Request) Fault {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.choose == nil {
		return None
	}
	return s.choose(r)
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	switch fault := s.faultOf(r); fault {
	case None:
		s.handler.ServeHTTP(w, r)
	case CutRequest:
		panic(http.ErrAbortHandler)
	case CutReply:
		s.serveHalf(w, r)
		panic(http.ErrAbortHandler)
	case DropReply:
		s.handler.ServeHTTP(httptest.NewRecorder(), r)
		panic(http.ErrAbortHandler)
	case Hang:
		_, _ = io.Copy(io.Discard, r.Body) // only then is a hang-up noticed
		<-r.Context().Done()
	default:
		_, _ = io.Copy(io.Discard, r.Body)
		w.WriteHeader(int(fault))
	}
}

func (s *Server) serveHalf(w http.ResponseWriter, r *http.Request) {
	reply := httptest.NewRecorder()
	s.handler.ServeHTTP(reply, r)
	if reply.Body.Len() == 0 {
		return
	}
	maps.Copy(w.Header(), reply.Header())
	w.WriteHeader(reply.Code)
	_, _ = w.Write(reply.Body.Bytes()[:reply.Body.Len()/2])
	_ = http.NewResponseController(w).Flush()
}
