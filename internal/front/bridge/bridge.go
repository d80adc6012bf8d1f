// Package bridge is the process behind the Python package.
//
// The package starts it with a control channel as standard input, and through that hands it a pair of pipes
// for each call that runs at the same time as another. A connection serves one call after another. Python sends
// the call, and then only replies, until the bridge sends the answer or the failure. Closing the pipe cancels
// the call, and closing the control channel ends the process. The other side is python/skybeam/_connection.py.
package bridge

import (
	"context"
	"errors"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"sync"
	"time"

	"github.com/skybeam-project/skybeam/pipelines"
)

// Server is what the calls of one Python process have in common.
type Server struct {
	opened  openCatalogs
	reports reports
}

// Serve answers calls until the control channel is closed or ctx ends, and returns once every call has cleared up.
func Serve(ctx context.Context) error {
	control, err := takeControl()
	if err != nil {
		return err
	}
	pipelines.LimitMemory(pipelines.DefaultMemory())
	runtime.MemProfileRate = 0
	// With a tiny heap, a small match would spend much of its time collecting garbage. This is never touched, so it takes no memory.
	ballast := make([]byte, 32<<20)
	defer runtime.KeepAlive(ballast)

	var s Server
	var connections sync.WaitGroup
	defer connections.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	context.AfterFunc(ctx, func() { control.Close() })
	for {
		in, out, err := control.accept()
		if errors.Is(err, io.EOF) || ctx.Err() != nil {
			return nil
		} else if err != nil {
			return err
		}
		connections.Go(func() { s.ServeConnection(ctx, in, out) })
	}
}

// detachStdin keeps the input named - from reading the control channel.
func detachStdin() (stdin *os.File, err error) {
	stdin = os.Stdin
	os.Stdin, err = os.Open(os.DevNull)
	return stdin, err
}

// ServeConnection answers one call after another, until the connection fails. It closes the connection.
func (s *Server) ServeConnection(ctx context.Context, in io.ReadCloser, out io.WriteCloser) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	defer out.Close()
	context.AfterFunc(ctx, func() { in.Close() })
	c := newConnection(in, out, stop)
	var ready *command
	for ctx.Err() == nil {
		var asked request
		if c.receive(&asked) != nil {
			return
		}
		s.serve(ctx, c, &asked, ready)
		// Defining its flags would be a tenth of a small match, so that is done while Python takes in this answer.
		ready, _ = newCommand(asked.Command)
		whenIdle.Reset(10 * time.Second)
	}
}

// whenIdle gives a large call's memory back to the notebook.
var whenIdle = func() *time.Timer {
	t := time.AfterFunc(time.Hour, debug.FreeOSMemory)
	t.Stop()
	return t
}()
