package launch

import (
	"context"

	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/internal/storage/lease"
	"github.com/skybeam-project/skybeam/pipelines"
	"github.com/skybeam-project/skybeam/schema/option"
)

// Lease returns a staging folder that the job's workers can use. The caller must Release it.
func Lease(ctx context.Context, options pipelines.Options, output string) (*lease.Lease, error) {
	local := isLocal(options)
	parent, err := stagingParent(options.Staging, output, local)
	if err != nil {
		return nil, err
	}
	held, err := lease.Acquire(ctx, parent)
	if err != nil || local {
		return held, err
	}
	// The workers may run as another user.
	if err := storage.ShareLikeParent(ctx, held.Dir()); err != nil {
		_ = held.Release() // what is left is cleared by a later job
		return nil, err
	}
	return held, nil
}

func isLocal(options pipelines.Options) bool {
	return options.Runner.Master == "" && options.Runner.Endpoint == ""
}

// stagingParent prefers the output's folder, which has room for the job and is seen by whoever can write the output.
func stagingParent(given, output string, local bool) (string, error) {
	if given != "" {
		return storage.Abs(given)
	}
	if output != "" {
		abs, err := storage.Abs(output)
		if parent := storage.Dir(abs); err != nil || (storage.IsLocal(abs) && parent != "/dev" && parent != "/dev/fd") || !local {
			return parent, err
		}
	} else if !local {
		return "", pipelines.Usage(option.Errorf("on a cluster, give %s or %s a place that all the nodes share", option.Output, option.Staging))
	}
	return storage.TempDir(), nil
}
