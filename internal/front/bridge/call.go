package bridge

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/skybeam-project/skybeam/catalog"
	"github.com/skybeam-project/skybeam/internal/engine"
	"github.com/skybeam-project/skybeam/pipelines"
)

// protocol changes whenever the package of one version could not use the program of another.
const protocol = 1

// request is a call as Python sends it.
type request struct {
	Protocol int
	Command  string
	Inputs   []input
	// Words are the arguments that follow the inputs.
	Words    []string
	Keywords keywords
	Diagnose bool
	// Closed names the catalogues that Python has done with since its last call.
	Closed []string
}

// answer is what a call came to. The values of its Columns follow it.
type answer struct {
	Summary any    `json:"summary,omitempty"`
	Text    string `json:"text,omitempty"`
	// Hints become warnings.
	Hints []string `json:"hints,omitempty"`
	// Report is the name by which the report of a match can be asked for.
	Report string `json:"report,omitempty"`
	rows
}

func (a *answer) with(t *catalog.Table) *answer {
	a.table = t
	return a
}

// reword names a table, in the words for the user, in place of the file that it was saved as.
func (a *answer) reword(aliases []string) {
	if aliases == nil {
		return
	}
	names := strings.NewReplacer(aliases...)
	a.Text = names.Replace(a.Text)
	for i, hint := range a.Hints {
		a.Hints[i] = names.Replace(hint)
	}
}

// call is a request that is being answered.
type call struct {
	*request
	server *Server
	conn   *connection
	// ready may be the command that the request asks for.
	ready *command

	progress atomic.Pointer[pipelines.Progress]
	address  atomic.Pointer[string]
	// cleanUps run once the answer has been read from whatever they remove.
	cleanUps []func()
	// aliases are the paths of temporary files, each followed by what the user knows it as.
	aliases []string
}

func (s *Server) serve(ctx context.Context, conn *connection, asked *request, ready *command) {
	c := &call{request: asked, server: s, conn: conn, ready: ready}
	stopReporting := c.reportProgress()
	a, err := c.answer(ctx)
	if err == nil {
		err = a.prepare()
	}
	stopReporting()
	if err == nil {
		a.reword(c.aliases)
		_ = conn.exchange("answer", a, func() error { return a.write(conn) }) // the connection keeps its fault
	}
	for i := range c.cleanUps {
		c.cleanUps[len(c.cleanUps)-1-i]()
	}
	// The call ends with this, so that nothing temporary is left when Python goes on.
	_ = conn.exchange("end", failureOf(err, c.aliases), nil)
}

func (c *call) answer(ctx context.Context) (_ *answer, err error) {
	defer engine.Recover(&err)
	if c.Protocol != protocol {
		return nil, fmt.Errorf("the Python package does not belong to the program beside it, which is %s; install the package again", engine.Version())
	}
	for _, name := range c.Closed {
		c.server.opened.close(name)
	}
	switch c.Command {
	case "keywords":
		return describeKeywords(c.Words[0])
	case "report":
		return c.server.reports.page(c.Words[0])
	case "close":
		return &answer{}, nil
	}
	if c.ready != nil && c.ready.flags.Name() == c.Command {
		return c.run(ctx, c.ready)
	}
	cmd, err := newCommand(c.Command)
	if err != nil {
		return nil, err
	}
	return c.run(ctx, cmd)
}

// reportProgress also finds out that Python has gone, or has cancelled the call, while nothing else is asked of it.
func (c *call) reportProgress() (stop func()) {
	const interval = 100 * time.Millisecond
	var mu sync.Mutex
	var timer *time.Timer
	stopped := false
	mu.Lock()
	defer mu.Unlock()
	timer = time.AfterFunc(interval, func() {
		mu.Lock()
		defer mu.Unlock()
		if stopped {
			return
		}
		news := map[string]any{"job": c.progress.Load(), "address": c.address.Swap(nil)}
		_ = c.conn.exchange("progress", news, func() error { return c.conn.receive(new(any)) })
		timer.Reset(interval)
	})
	return func() {
		mu.Lock()
		defer mu.Unlock()
		stopped = true
		timer.Stop()
	}
}
