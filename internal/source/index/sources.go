package index

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/schema"
	"github.com/skybeam-project/skybeam/schema/option"
)

// An inputFile is a file of the input, or all of a HATS catalogue.
type inputFile struct {
	schema.IndexSource
	path  string // for messages
	files []storage.Entry
	// selection is the choice of its rows, and starts has the checksums of its first bytes, by their number.
	selection []byte
	starts    map[int64]string
}

// NewSources leaves out of an input the files that the old index already holds, under whatever name.
// It returns the sources that are new, the names of the others, and the names that the index has for those.
func (p *Plan) NewSources(ctx context.Context, spec *source.Spec, appending bool) (fresh []schema.IndexSource, skipped, heldAs []string, err error) {
	byDigest, places := map[string][]schema.IndexSource{}, map[string]bool{}
	var held []schema.IndexSource
	if p.Old != nil {
		held = p.Old.Index.Manifest.Sources
	}
	var sizes []int64
	for _, old := range held {
		byDigest[old.Digest], places[old.Place], sizes = append(byDigest[old.Digest], old), true, append(sizes, old.Size)
	}
	slices.Sort(sizes)
	sources, err := identify(ctx, spec, slices.Compact(sizes), func(s *inputFile) bool {
		// Only an append is worth bringing all of a remote file through the launcher.
		return (appending || storage.IsLocal(cmp.Or(spec.Copy, s.files[0].Path))) && !slices.ContainsFunc(byDigest[s.Digest], s.isSameAs)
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
			return nil, nil, nil, option.Errorf("%s: it may be a copy of %s, which the index holds; leave it out if it is, or else index all the files afresh with %s",
				s.path, alike[at].Name, option.Overwrite)
		}
		if s.Place != "" && places[s.Place] {
			return nil, nil, nil, option.Errorf("%s: it has changed since it was indexed, so rows could be there twice; "+
				"append only the new rows, from a file of another name, or index all the files afresh with %s", s.path, option.Overwrite)
		}
		// An index may have recorded a large MOC in another form, so that the same rows would not be recognised.
		if spec.Region.MOC.IsLarge() && slices.ContainsFunc(held, s.mayBeFileOf) {
			return nil, nil, nil, option.Errorf("%s: the index holds rows of it that may be in this MOC, so they could be there twice; "+
				"leave the file out, or index all the files afresh with %s", s.path, option.Overwrite)
		}
		if err := s.refuseGrown(ctx, spec, held); err != nil {
			return nil, nil, nil, err
		}
		if appending {
			byDigest[s.Digest] = append(alike, s.IndexSource)
		}
		fresh, spec.Files = append(fresh, s.IndexSource), append(spec.Files, s.files...)
	}
	return fresh, skipped, heldAs, nil
}

// isSameAs compares sources that have the same Digest.
func (s *inputFile) isSameAs(old schema.IndexSource) bool {
	return s.Checksum != "" && s.Checksum == old.Checksum || s.Place != "" && s.Version != "" && s.Place == old.Place && s.Version == old.Version
}

// mayBeFileOf compares sources whatever rows were chosen of them.
func (s *inputFile) mayBeFileOf(old schema.IndexSource) bool {
	return s.Checksum == old.Checksum || old.Checksum == "" && s.Name == old.Name
}

// refuseGrown stops at a file that starts with all of one that the index holds, under whatever name.
func (s *inputFile) refuseGrown(ctx context.Context, spec *source.Spec, held []schema.IndexSource) error {
	for _, old := range held {
		if old.Checksum == "" || s.starts[old.Size] != old.Checksum {
			continue
		}
		digest, err := s.digestOf(ctx, spec, old.Size)
		if err != nil {
			return err
		}
		if digest == old.Digest {
			return option.Errorf("%s: it starts with all of %s, which the index holds, so rows would be there twice; "+
				"append only the new rows, or index all the files afresh with %s", s.path, old.Name, option.Overwrite)
		}
	}
	return nil
}

// checksum reads all of a source, and notes the checksum of its start at each of some rising sizes.
func (s *inputFile) checksum(ctx context.Context, spec *source.Spec, sizes []int64) error {
	sum := crc32.New(crc32.MakeTable(crc32.Castagnoli))
	s.starts = map[int64]string{}
	for _, entry := range s.files {
		f, err := storage.Open(ctx, cmp.Or(spec.Copy, entry.Path))
		if err != nil {
			return err
		}
		shorter, _ := slices.BinarySearch(sizes, entry.Size)
		r, done := io.NewSectionReader(f, 0, entry.Size), int64(0)
		for _, size := range append(sizes[:shorter:shorter], entry.Size) {
			if _, err := io.CopyN(untilDone{ctx, sum}, r, size-done); err != nil {
				_ = f.Close()
				return err
			}
			s.Checksum = fmt.Sprintf("%08x", sum.Sum32())
			done = size
			if size > 0 && size < entry.Size && spec.Index == nil {
				s.starts[size] = s.Checksum
			}
		}
		if err := f.Close(); err != nil {
			return err
		}
	}
	return nil
}

// identify returns an input's sources, with checksums for those that need one.
func identify(ctx context.Context, spec *source.Spec, sizes []int64, needsChecksum func(*inputFile) bool) ([]inputFile, error) {
	var sources []inputFile
	if spec.Index != nil {
		files, err := storage.ExpandFolders(ctx, spec.Files)
		if err != nil {
			return nil, err
		}
		sources = []inputFile{{path: spec.Path, files: files}}
	} else {
		for files := range slices.Chunk(spec.Files, 1) {
			sources = append(sources, inputFile{path: files[0].Path, files: files})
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
			return s.checksum(ctx, spec, sizes)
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
func (s *inputFile) describe(ctx context.Context, spec *source.Spec) error {
	// The table goes by its number, however it was chosen.
	read, err := spec.SelectionIn(ctx, s.files[0])
	if err != nil {
		return err
	}
	// The same file with another selection is other rows.
	choices := []any{spec.Where, spec.Region, read.Table}
	if read.Partitions != nil {
		choices = append(choices, read.Partitions)
	}
	if s.selection, err = json.Marshal(choices); err != nil {
		return err
	}
	if read.HasRows {
		s.Size = s.files[0].Size
	}
	if !spec.Stream || spec.IsArchive {
		place, err := storage.Abs(s.path)
		if err != nil {
			return err
		}
		s.Place = fmt.Sprintf("%.16x", sha256.Sum256(fmt.Append(nil, s.selection, storage.Redact(place))))
	}
	s.Name, s.path = storage.Base(s.path), storage.Redact(s.path)
	if spec.Table != "" {
		s.Name, s.path = s.Name+read.Table, s.path+read.Table
	}
	for _, f := range s.files {
		if !spec.Stream {
			s.Version += f.Version
		}
	}
	s.Digest, err = s.digestOf(ctx, spec, math.MaxInt64)
	return err
}

// digestOf returns the Digest that the source would have if its files were cut to a size.
func (s *inputFile) digestOf(ctx context.Context, spec *source.Spec, size int64) (string, error) {
	digest := sha256.New()
	digest.Write(s.selection)
	for _, f := range s.files {
		if spec.Stream {
			f.Path, f.Version = spec.Copy, ""
		}
		if err := excerpt(ctx, digest, f, min(f.Size, size)); err != nil {
			return "", err
		}
	}
	return fmt.Sprintf("%.16x", digest.Sum(nil)), nil
}

// excerpt writes what a file is known by: its size, and all of it or else stretches from its start to its end.
func excerpt(ctx context.Context, w io.Writer, entry storage.Entry, length int64) error {
	const stretches, stretch = 8, 128 << 10
	f, err := storage.Reopen(ctx, entry)
	if err != nil {
		return err
	}
	defer f.Close()
	fmt.Fprintln(w, length)
	size := min(stretch, length/stretches+1, length)
	for i := range int64(stretches) {
		if _, err := io.Copy(w, io.NewSectionReader(f, (length-size)*i/(stretches-1), size)); err != nil {
			return err
		}
	}
	return nil
}
