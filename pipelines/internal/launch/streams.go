package launch

import (
	"context"
	"fmt"
	"slices"

	"github.com/skybeam-project/skybeam/internal/match/plan"
	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/pipelines"
)

// CopyStreams copies standard input, pipes, tables of archives and a cluster's downloads to staging, where workers can read
// them again and in parts. It comes between FindFiles and source.Open. The caller must call release, even after an error.
func CopyStreams(ctx context.Context, options pipelines.Options, output string, specs []source.Spec) (release func(), err error) {
	return CopyStreamsFor(ctx, options, output, specs, nil)
}

// CopyStreamsFor is CopyStreams for the Inputs of a match or a group, which may need only some of an archive's rows.
// The request must not have been opened.
func CopyStreamsFor(ctx context.Context, options pipelines.Options, output string, specs []source.Spec, request *plan.Request) (release func(), err error) {
	isCopied := func(spec source.Spec) bool { return spec.Stream || spec.IsDownload() && !isLocal(options) }
	if !slices.ContainsFunc(specs, isCopied) {
		return func() {}, nil
	}
	held, err := Lease(ctx, options, output)
	if err != nil {
		return func() {}, err
	}
	release = func() { _ = held.Release() } // what is left is cleared by a later job
	pathOf := func(spec *source.Spec) string { return storage.Join(held.Dir(), fmt.Sprint("input-", spec.Number)) }
	copied := map[string]*source.Spec{}
	for i := range specs {
		spec := &specs[i]
		if !isCopied(*spec) || spec.IsArchive {
			continue
		}
		if same := copied[spec.Files[0].Path]; same != nil {
			spec.Copy, spec.Files = same.Copy, same.Files
			continue
		}
		if err := spec.CopyStream(ctx, pathOf(spec)); err != nil {
			return release, err
		}
		copied[spec.Files[0].Path] = spec
	}
	fetcher := archives{ctx: ctx, specs: specs, request: request, pathOf: pathOf, progress: options.Progress}
	return release, fetcher.fetchAll()
}
