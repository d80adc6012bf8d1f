package staging

import (
	"context"
	"errors"
	"io/fs"

	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/schema/option"
)

// A runner retries every fault alike, and buries its cause in a stack trace. So
// a worker leaves a fault that no retry can cure in a file, and the launcher
// cancels the job with it.
const failureName = "failure"

// passOn returns the error that a step of the work ends with.
func (a *Area) passOn(err error) error {
	switch {
	case err == nil:
	case a.Err() != nil:
		return a.Err()
	case a.Store.InProcess():
		a.cancel(err)
	case !storage.Transient(err):
		a.cancel(leaveFailure(a.dir, err))
	}
	return err
}

func leaveFailure(dir string, cause error) error {
	// If this fails too, the cause still reaches the user by way of the runner.
	_ = storage.WriteFile(context.Background(), storage.Join(dir, failureName), option.Encode(cause))
	return cause
}

// CheckFailure cancels the launcher's area if a worker has left a failure.
func (a *Area) CheckFailure() {
	if a.Store.InProcess() {
		return
	}
	if encoded, err := storage.ReadFile(a.Context, storage.Join(a.dir, failureName)); err == nil {
		a.cancel(option.Decode(encoded))
	}
}

func errUnseen(dir string, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return option.Errorf("a worker cannot see the staging folder %s; pass %s with a place that all the nodes share", dir, option.Staging)
	}
	return err
}
