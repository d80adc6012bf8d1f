// Package taptest is a TAP service on loopback. It knows only the ADQL that package tap writes.
package taptest

import (
	"cmp"
	"fmt"
	"html"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/skybeam-project/skybeam/internal/storage/storagetest"
	"github.com/skybeam-project/skybeam/internal/testkit"
)

// Service has one table, whose column id is a long, name a string, and any other a double. Its fields are set before Start.
type Service struct {
	testkit.Table
	Units map[string]string
	// Limit is the most rows of a result, if it is not 0. IsSilent keeps the service from saying that it has cut one.
	Limit    int
	IsSilent bool
	// IsHuge makes it claim 10 million rows, where they are counted up to some number.
	IsHuge bool
	// Answer, if set, is given each query with its result, to send in its own way.
	Answer func(w http.ResponseWriter, q Query, result string)

	numbers             [][]float64 // the rows, with NaN for null
	mu                  sync.Mutex
	queries             []Query
	jobs                map[string]*job
	rows, now, mostSeen int
}

// Query is one that the service was sent. They are numbered from 1.
type Query struct {
	Number int
	Text   string
	IsJob  bool
	most   int
}

// IsForRows reports whether the query selects rows by position.
func (q Query) IsForRows() bool {
	return strings.Contains(q.Text, " WHERE ") && !strings.Contains(q.Text, "COUNT(") && !strings.Contains(q.Text, "TAP_SCHEMA")
}

type job struct {
	Query
	phases []string
}

// Start serves until the test ends, and returns the table's address.
func (s *Service) Start(t testing.TB) string {
	s.jobs = map[string]*job{}
	s.numbers = make([][]float64, len(s.Rows))
	for i, row := range s.Rows {
		for _, value := range row {
			s.numbers[i] = append(s.numbers[i], number(value))
		}
	}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /tap/sync", func(w http.ResponseWriter, r *http.Request) { s.answer(w, s.note(r, false)) })
	mux.HandleFunc("POST /tap/async", func(w http.ResponseWriter, r *http.Request) {
		q := s.note(r, true)
		s.mu.Lock()
		defer s.mu.Unlock()
		s.jobs[fmt.Sprint(q.Number)] = &job{q, []string{"PENDING"}}
		http.Redirect(w, r, fmt.Sprint("/tap/async/", q.Number), http.StatusSeeOther)
	})
	s.handleJob(mux, "POST /tap/async/{id}/phase", func(w http.ResponseWriter, r *http.Request, j *job) {
		if r.FormValue("PHASE") == "RUN" {
			j.phases = []string{"QUEUED", "EXECUTING", "COMPLETED"}
		}
		http.Redirect(w, r, "/tap/async/"+r.PathValue("id"), http.StatusSeeOther)
	})
	s.handleJob(mux, "GET /tap/async/{id}", func(w http.ResponseWriter, _ *http.Request, j *job) {
		fmt.Fprintf(w, `<uws:job xmlns:uws="http://www.ivoa.net/xml/UWS/v1.0"><uws:jobId>%d</uws:jobId><uws:phase>%s</uws:phase></uws:job>`, j.Number, j.phases[0])
		j.phases = j.phases[min(1, len(j.phases)-1):]
	})
	s.handleJob(mux, "GET /tap/async/{id}/results/result", func(w http.ResponseWriter, _ *http.Request, j *job) { s.answer(w, j.Query) })
	s.handleJob(mux, "DELETE /tap/async/{id}", func(_ http.ResponseWriter, r *http.Request, _ *job) {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.jobs, r.PathValue("id"))
	})
	return "tap+" + storagetest.Serve(t, mux).URL + "/tap#sky.stars"
}

func (s *Service) handleJob(mux *http.ServeMux, pattern string, handle func(http.ResponseWriter, *http.Request, *job)) {
	mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		j := s.jobs[r.PathValue("id")]
		s.mu.Unlock()
		if j == nil {
			http.NotFound(w, r)
			return
		}
		handle(w, r, j)
	})
}

func (s *Service) note(r *http.Request, isJob bool) Query {
	most, _ := strconv.Atoi(r.FormValue("MAXREC"))
	s.mu.Lock()
	defer s.mu.Unlock()
	q := Query{len(s.queries) + 1, r.FormValue("QUERY"), isJob, min(most, cmp.Or(s.Limit, most))}
	s.queries = append(s.queries, q)
	return q
}

// Seen is what a service has been asked for.
type Seen struct {
	Queries []Query
	// Rows were sent, MostAtOnce queries were being answered at one time, and JobsLeft have not been deleted.
	Rows, MostAtOnce, JobsLeft int
}

// Seen returns what it has been asked for since the last call.
func (s *Service) Seen() Seen {
	s.mu.Lock()
	defer s.mu.Unlock()
	seen := Seen{s.queries, s.rows, s.mostSeen, len(s.jobs)}
	s.queries, s.rows, s.mostSeen = nil, 0, 0
	return seen
}

func (s *Service) count(now, rows int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.now, s.rows = s.now+now, s.rows+rows
	s.mostSeen = max(s.mostSeen, s.now)
}

// Status returns the element that says how a query ended.
func Status(value, words string) string {
	return fmt.Sprintf(`<INFO name="QUERY_STATUS" value="%s">%s</INFO>`, value, html.EscapeString(words))
}

// Document returns a VOTable with some content.
func Document(content string) string {
	return `<?xml version="1.0"?><VOTABLE version="1.4"><RESOURCE type="results">` + content + "</RESOURCE></VOTABLE>\n"
}

func (s *Service) answer(w http.ResponseWriter, q Query) {
	s.count(1, 0)
	defer s.count(-1, 0)
	result := Document(Status("ERROR", "cannot run "+q.Text))
	if rows, ok := s.run(q); ok {
		var after string
		if len(rows.Rows) > q.most {
			rows.Rows = rows.Rows[:q.most]
			if !s.IsSilent {
				after = Status("OVERFLOW", "")
			}
		}
		s.count(0, len(rows.Rows))
		result = Document(Status("OK", "") + s.encode(rows) + after)
	}
	if s.Answer != nil {
		s.Answer(w, q, result)
	} else {
		fmt.Fprint(w, result)
	}
}

var counted = regexp.MustCompile(`^(id|COUNT.*)$`)

func (s *Service) encode(rows testkit.Table) string {
	var text strings.Builder
	text.WriteString("<TABLE>")
	for _, name := range rows.Names {
		kind := `datatype="double"`
		if counted.MatchString(name) {
			kind = `datatype="long"`
		} else if strings.HasSuffix(name, "name") {
			kind = `datatype="char" arraysize="*"`
		}
		fmt.Fprintf(&text, `<FIELD name="%s" %s unit="%s"/>`, html.EscapeString(name), kind, s.Units[name])
	}
	text.WriteString("<DATA><TABLEDATA>")
	for _, row := range rows.Rows {
		text.WriteString("<TR>")
		for _, value := range row {
			text.WriteString("<TD>" + html.EscapeString(value) + "</TD>")
		}
		text.WriteString("</TR>\n")
	}
	return text.String() + "</TABLEDATA></DATA></TABLE>"
}
