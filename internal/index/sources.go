package index

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/skybeam-project/skybeam/internal/catalog"
	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/schema"
)

// NewSources leaves out of an input the files that the old index already holds, under whatever
// name. It returns the sources that are new, and the names of the others.
func (p *Plan) NewSources(ctx context.Context, spec *catalog.Spec, appending bool) (fresh []schema.IndexSource, skipped []string, err error) {
	// The same file with another selection is other rows.
	selection, err := json.Marshal([]any{spec.Where, spec.Region, spec.Table})
	if err != nil {
		return nil, nil, err
	}
	sources := make([][]storage.Entry, 0, len(spec.Files))
	if spec.Index != nil {
		sources = append(sources, spec.Files)
	} else {
		sources = slices.AppendSeq(sources, slices.Chunk(spec.Files, 1))
	}
	digests := make([]string, len(sources))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(8)
	for i, files := range sources {
		group.Go(func() error {
			digest := sha256.New()
			digest.Write(selection)
			for _, f := range files {
				f.Path = cmp.Or(spec.Copy, f.Path)
				if err := excerpt(ctx, digest, f); err != nil {
					return err
				}
			}
			digests[i] = fmt.Sprintf("%.16x", digest.Sum(nil))
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, nil, err
	}
	known := map[string]bool{}
	if p.Old != nil {
		for _, source := range p.Old.Index.Manifest.Sources {
			known[source.Digest] = true
		}
	}
	spec.Files = nil
	for i, files := range sources {
		name := files[0].Path
		if spec.Index != nil {
			name = spec.Path
		}
		if known[digests[i]] {
			skipped = append(skipped, storage.Redact(name))
			continue
		}
		known[digests[i]] = appending
		fresh, spec.Files = append(fresh, schema.IndexSource{Name: storage.Base(name), Digest: digests[i]}), append(spec.Files, files...)
	}
	return fresh, skipped, nil
}

// excerpt writes what a file is known by: its size, and all of it or else stretches from its start to its end.
func excerpt(ctx context.Context, w io.Writer, entry storage.Entry) error {
	const stretches, stretch = 8, 128 << 10
	f, err := storage.Reopen(ctx, entry)
	if err != nil {
		return err
	}
	defer f.Close()
	fmt.Fprintln(w, entry.Size)
	size := min(stretch, entry.Size/stretches+1, entry.Size)
	for i := range int64(stretches) {
		if _, err := io.Copy(w, io.NewSectionReader(f, (entry.Size-size)*i/(stretches-1), size)); err != nil {
			return err
		}
	}
	return nil
}
