package launch

import (
	"context"
	"fmt"

	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/internal/storage/lease"
	"github.com/skybeam-project/skybeam/pipelines"
)

// CopyStreams copies standard input, pipes and a cluster's downloads to staging, where workers can read them again
// and in parts. It comes between FindFiles and source.Open. The caller must call release, even after an error.
func CopyStreams(ctx context.Context, options pipelines.Options, output string, specs []source.Spec) (release func(), err error) {
	var held *lease.Lease
	release = func() {
		if held != nil {
			_ = held.Release() // what is left is cleared by a later job
		}
	}
	copied := map[string]*source.Spec{}
	for i := range specs {
		spec := &specs[i]
		if !spec.Stream && (!spec.IsDownload() || isLocal(options)) {
			continue
		}
		if same := copied[spec.Files[0].Path]; same != nil {
			spec.Copy, spec.Files = same.Copy, same.Files
			continue
		}
		if held == nil {
			if held, err = Lease(ctx, options, output); err != nil {
				return release, err
			}
		}
		if err := spec.CopyStream(ctx, storage.Join(held.Dir(), fmt.Sprint("input-", spec.Number))); err != nil {
			return release, err
		}
		copied[spec.Files[0].Path] = spec
	}
	return release, nil
}
