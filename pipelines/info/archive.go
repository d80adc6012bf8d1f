package info

import (
	"context"

	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/pipelines"
	"github.com/skybeam-project/skybeam/pipelines/internal/launch"
)

// makeReadable copies a stream, but takes only the first rows of an archive's table, which it returns. The caller must call release.
func makeReadable(ctx context.Context, specs []source.Spec) (archive *source.Archive, release func(), err error) {
	if specs[0].IsArchive {
		archive, err = specs[0].OpenArchive(ctx)
		return archive, func() {}, err
	}
	release, err = launch.CopyStreams(ctx, pipelines.Options{}, "", specs)
	return nil, release, err
}

// countRows has the service count a table's rows: all of them, or up to the most that a job would fetch whole.
func (r *Result) countRows(ctx context.Context, archive *source.Archive, all bool) (err error) {
	var most int64
	if !all {
		most = launch.MostWhole + 1
	}
	r.Rows, err = archive.Count(ctx, most)
	if r.Rows == most && !all {
		r.Rows, r.Estimated, r.HasMore = launch.MostWhole, true, true
	}
	return err
}
