package staging

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"runtime/debug"

	"github.com/skybeam-project/skybeam/internal/storage"
)

// A runner retries every fault alike, and buries its cause in a stack trace. So
// a worker leaves a fault that no retry can cure in a file, and the launcher
// cancels the job with it.
const failureName = "failure"

func (a *Area) report(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("internal error, which is worth reporting: %v\n%s", cause, debug.Stack())
	}
	switch {
	case *err == nil:
	case a.Err() != nil:
		*err = a.Err()
	case a.local:
		a.cancel(*err)
	case !storage.Transient(*err):
		a.cancel(leaveFailure(a.dir, *err))
	}
}

func leaveFailure(dir string, cause error) error {
	// If this fails too, the cause still reaches the user by way of the runner.
	_ = storage.WriteFile(context.Background(), storage.Join(dir, failureName), []byte(cause.Error()))
	return cause
}

// CheckFailure cancels the launcher's area if a worker has left a failure.
func (a *Area) CheckFailure() {
	if a.local {
		return
	}
	if note, err := storage.ReadFile(a.ctx, storage.Join(a.dir, failureName)); err == nil {
		a.cancel(errors.New(string(note)))
	}
}

func errUnseen(dir string, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("a worker cannot see the staging folder %s; pass --staging with a place that all the nodes share", dir)
	}
	return err
}
