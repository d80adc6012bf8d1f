package index

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/skybeam-project/skybeam/internal/catalog"
	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/schema"
)

// A source is a file of the input, or all of a HATS catalogue.
type source struct {
	schema.IndexSource
	path  string // for messages
	files []storage.Entry
}

// NewSources leaves out of an input the files that the old index already holds, under whatever name.
// It returns the sources that are new, the names of the others, and the names that the index has for those.
func (p *Plan) NewSources(ctx context.Context, spec *catalog.Spec, appending bool) (fresh []schema.IndexSource, skipped, heldAs []string, err error) {
	byDigest, places := map[string][]schema.IndexSource{}, map[string]bool{}
	if p.Old != nil {
		for _, old := range p.Old.Index.Manifest.Sources {
			byDigest[old.Digest], places[old.Place] = append(byDigest[old.Digest], old), true
		}
	}
	sources, err := identify(ctx, spec, func(s *source) bool {
		// Only an append is worth bringing all of a remote file through the launcher.
		return (appending || storage.IsLocal(s.files[0].Path)) && !slices.ContainsFunc(byDigest[s.Digest], s.isSameAs)
	})
	if err != nil {
		return nil, nil, nil, err
	}
	spec.Files = nil
	for _, s := range sources {
		alike := byDigest[s.Digest]
		if at := slices.IndexFunc(alike, s.isSameAs); at >= 0 {
			skipped, heldAs = append(skipped, s.path), append(heldAs, alike[at].Name)
			continue
		}
		if at := slices.IndexFunc(alike, func(old schema.IndexSource) bool { return old.Checksum == "" }); at >= 0 {
			return nil, nil, nil, fmt.Errorf("%s: it may be a copy of %s, which the index holds; leave it out if it is, or else index all the files afresh with --overwrite", s.path, alike[at].Name)
		}
		if s.Place != "" && places[s.Place] {
			return nil, nil, nil, fmt.Errorf("%s: it has changed since it was indexed, so rows could be there twice; "+
				"append only the new rows, from a file of another name, or index all the files afresh with --overwrite", s.path)
		}
		if appending {
			byDigest[s.Digest] = append(alike, s.IndexSource)
		}
		fresh, spec.Files = append(fresh, s.IndexSource), append(spec.Files, s.files...)
	}
	return fresh, skipped, heldAs, nil
}

// isSameAs compares sources that have the same Digest.
func (s *source) isSameAs(old schema.IndexSource) bool {
	return s.Checksum != "" && s.Checksum == old.Checksum || s.Place != "" && s.Version != "" && s.Place == old.Place && s.Version == old.Version
}

// identify returns an input's sources, with checksums for those that need one.
func identify(ctx context.Context, spec *catalog.Spec, needsChecksum func(*source) bool) ([]source, error) {
	var sources []source
	if spec.Index != nil {
		sources = []source{{path: spec.Path, files: spec.Files}}
	} else {
		for files := range slices.Chunk(spec.Files, 1) {
			sources = append(sources, source{path: files[0].Path, files: files})
		}
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(8)
	for i := range sources {
		group.Go(func() error {
			s := &sources[i]
			if err := s.describe(ctx, spec); err != nil || !needsChecksum(s) {
				return err
			}
			sum := crc32.New(crc32.MakeTable(crc32.Castagnoli))
			for _, f := range s.files {
				if err := copyStored(ctx, untilDone{ctx, sum}, cmp.Or(spec.Copy, f.Path), 0, f.Size); err != nil {
					return err
				}
			}
			s.Checksum = fmt.Sprintf("%08x", sum.Sum32())
			return nil
		})
	}
	return sources, group.Wait()
}

// untilDone lets an interrupt stop the reading of a large file.
type untilDone struct {
	ctx context.Context
	w   io.Writer
}

func (u untilDone) Write(p []byte) (int, error) {
	if err := context.Cause(u.ctx); err != nil {
		return 0, err
	}
	return u.w.Write(p)
}

// describe sets all but the checksum.
func (s *source) describe(ctx context.Context, spec *catalog.Spec) error {
	// The table goes by its number, however it was chosen.
	table, err := spec.TableIn(ctx, s.files[0])
	if err != nil {
		return err
	}
	// The same file with another selection is other rows.
	selection, err := json.Marshal([]any{spec.Where, spec.Region, table})
	if err != nil {
		return err
	}
	if !spec.Stream {
		place, err := storage.Abs(s.path)
		if err != nil {
			return err
		}
		s.Place = fmt.Sprintf("%.16x", sha256.Sum256(fmt.Append(nil, selection, storage.Redact(place))))
	}
	if s.Name, s.path = storage.Base(s.path), storage.Redact(s.path); spec.Table != "" {
		s.Name, s.path = s.Name+table, s.path+table
	}
	digest := sha256.New()
	digest.Write(selection)
	for _, f := range s.files {
		if spec.Stream {
			f.Path, f.Version = spec.Copy, ""
		}
		s.Version += f.Version
		if err := excerpt(ctx, digest, f); err != nil {
			return err
		}
	}
	s.Digest = fmt.Sprintf("%.16x", digest.Sum(nil))
	return nil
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
