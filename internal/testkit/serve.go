package testkit

import (
	"bufio"
	"os"
	"strings"
	"syscall"
	"testing"
)

// Server is a running skybeam serve.
type Server struct {
	URL     string
	Process *os.Process
	wait    func() Outcome
}

// Serve starts the service on a free port of loopback.
func Serve(t testing.TB, args ...string) Server {
	t.Helper()
	cmd := Command(t, append([]string{"serve", "--listen", "127.0.0.1:0"}, args...)...)
	announced, announcing, err := os.Pipe()
	Must(t, err)
	defer announced.Close()
	cmd.Stdout = announcing
	wait := Start(t, cmd)
	Must(t, announcing.Close())
	line, err := bufio.NewReader(announced).ReadString('\n')
	if err != nil {
		t.Fatal("the service did not start:", wait().Stderr)
	}
	return Server{line[strings.LastIndex(line, " ")+1 : len(line)-1], cmd.Process, wait}
}

// Stop ends the service as a system would.
func (s Server) Stop(t testing.TB) Outcome {
	t.Helper()
	Must(t, s.Process.Signal(syscall.SIGTERM))
	return s.wait()
}
