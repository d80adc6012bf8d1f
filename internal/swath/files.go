package swath

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/internal/swath/meteor"
	"github.com/skybeam-project/skybeam/internal/swath/scene"
)

// ErrNothingToRead marks the error of files of which none is a recording or a scene.
var ErrNothingToRead = errors.New("there is nothing to read")

type nothingToRead struct{ error }

func (n nothingToRead) Unwrap() []error { return []error{n.error, ErrNothingToRead} }

// Open sorts files, by their content, into streams and scenes. It fails if none is either.
// It returns them without the side files, such as pictures and notes, that lie among a station's recordings.
// A plan that is only a survey takes a growing file as far as it was listed, and leaves out one that cannot be read.
func (p *Plan) Open(ctx context.Context, files []storage.Entry, ignoreParity bool) (inputs []storage.Entry, err error) {
	found, unusable := make([]*meteor.File, len(files)), make([]error, len(files))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(8)
	for i, entry := range files {
		group.Go(func() (err error) {
			found[i], err = recognise(ctx, entry, p.SurveyOnly && storage.IsLocal(entry.Path))
			// Whatever else is wrong with a file, a job that has to read it must fail.
			dispensable := (p.SurveyOnly || isSideFile(entry.Path)) && !storage.Transient(err) && ctx.Err() == nil
			if dispensable || errors.Is(err, meteor.ErrForeign) || errors.Is(err, errEmpty) || errors.Is(err, errCompressed) {
				unusable[i], err = err, nil
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	var firstFault error
	for i, file := range found {
		if unusable[i] != nil && isSideFile(files[i].Path) {
			continue
		}
		inputs, firstFault = append(inputs, files[i]), cmp.Or(firstFault, unusable[i])
		switch last := len(p.Streams) - 1; {
		case errors.Is(unusable[i], meteor.ErrForeign): // without its long advice
			p.LeftOut = append(p.LeftOut, storage.Redact(files[i].Path)+": found no Meteor-M image data in it")
		case unusable[i] != nil:
			p.LeftOut = append(p.LeftOut, unusable[i].Error())
		case file == nil:
			p.Scenes = append(p.Scenes, files[i])
		case last >= 0 && p.Streams[last].Files[0].Format == file.Format:
			p.Streams[last].Files = append(p.Streams[last].Files, *file)
		default:
			p.Streams = append(p.Streams, meteor.Stream{Files: []meteor.File{*file}, IgnoreParity: ignoreParity})
		}
	}
	if len(p.Streams)+len(p.Scenes) == 0 {
		return nil, nothingToRead{cmp.Or(firstFault, cmp.Or(unusable...))}
	}
	return inputs, nil
}

// isSideFile tells by its name what SatDump or an operator leaves beside a recording.
func isSideFile(name string) bool {
	return slices.Contains(strings.Fields(".png .jpg .jpeg .tif .tiff .j2k .qoi .pbm .json .geojson .cbor .txt .tle .log .md .xml .vrt"),
		strings.ToLower(path.Ext(storage.Base(name))))
}

var (
	errEmpty      = errors.New("it is empty, or is a pipe; give a recording that has been saved")
	errCompressed = errors.New("it is compressed; unpack it first")
)

// How files begin: those of gzip, zstd, xz, bzip2 and zip, and those of PNG, JPEG and TIFF.
var (
	compressedMagics = []string{"\x1f\x8b\x08", "\x28\xb5\x2f\xfd", "\xfd7zX", "BZh", "PK\x03\x04"}
	pictureMagics    = []string{"\x89PNG", "\xff\xd8\xff\xe0", "II*\x00", "II+\x00", "MM\x00*"}
)

// recognise returns nil for a scene.
func recognise(ctx context.Context, entry storage.Entry, mayGrow bool) (*meteor.File, error) {
	if entry.Size == 0 {
		return nil, fmt.Errorf("%s: %w", storage.Redact(entry.Path), errEmpty)
	}
	r, err := meteor.Open(ctx, entry, mayGrow)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	var head [len(scene.Magic)]byte
	if _, err := r.ReadAt(head[:], 0); err != nil && !errors.Is(err, io.EOF) || string(head[:]) == scene.Magic {
		return nil, err
	}
	begins := func(magic string) bool { return strings.HasPrefix(string(head[:]), magic) }
	switch {
	case slices.ContainsFunc(compressedMagics, begins): // frames may show through where a compressor has stored them as they are
		return nil, fmt.Errorf("%s: %w", storage.Redact(entry.Path), errCompressed)
	case slices.ContainsFunc(pictureMagics, begins): // which spares a long search
		return nil, fmt.Errorf("%s: %w", storage.Redact(entry.Path), meteor.ErrForeign)
	}
	file, err := meteor.Recognise(r, entry.Path, entry.Size)
	file.Version, file.Modified, file.MayGrow = entry.Version, entry.Modified, mayGrow
	return &file, err
}
