package crossmatch

import (
	"errors"
	"io"

	"github.com/skybeam-project/skybeam/internal/engine"
	"github.com/skybeam-project/skybeam/internal/graph"
	"github.com/skybeam-project/skybeam/internal/match/join"
	"github.com/skybeam-project/skybeam/internal/match/plan"
	"github.com/skybeam-project/skybeam/internal/storage/publish"
	"github.com/skybeam-project/skybeam/internal/table/output"
	"github.com/skybeam-project/skybeam/pipelines/internal/launch"
	"github.com/skybeam-project/skybeam/schema"
)

// feeding stages the output while the graph runs, so that writing it is no stage of its own, and its pieces need no room.
type feeding struct {
	launch *launch.Launch
	done   chan struct{}
	err    error
}

// startFeeding returns nil unless the output is a local file that can be written so.
func startFeeding(l *launch.Launch, commit *publish.Commit, p *plan.Plan, out *launch.Output) *feeding {
	if !l.Store.InProcess() || out.Path == "" || !out.IsLocalFile() || !output.CanFeed(p.Format) {
		return nil
	}
	l.Feed = engine.NewFeed()
	f := &feeding{launch: l, done: make(chan struct{})}
	go func() {
		defer close(f.done)
		defer l.StopAt(&f.err)
		defer engine.Recover(&f.err)
		var tasks []schema.Task
		if tasks, f.err = l.Feed.Tasks(l.Context); f.err != nil {
			return
		}
		var known *plan.Known
		if known, f.err = graph.KnownOf(l.Area, tasks[0].Values); f.err != nil {
			return
		}
		table := output.Table{Format: p.Format, Fields: join.Fields(known)}
		f.err = commit.File(out.Target, out.Fingerprint, func(w io.Writer) error { return table.JoinFed(&l.Workspace, w, tasks) })
	}()
	return f
}

// finish follows the graph. It reports whether the output has been staged, which it has not if there was no task.
func (f *feeding) finish() (staged bool, err error) {
	if f == nil || !f.launch.Feed.HasBegun() {
		return false, nil
	}
	<-f.done
	return true, f.err
}

// stop ends the launch's work, and waits until nothing more is written.
func (f *feeding) stop() {
	if f != nil {
		f.launch.StopAt(new(errors.New("the job has ended")))
		<-f.done
	}
}
