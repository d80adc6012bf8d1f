// Package swath is the work of each stage of the swath pipeline, in plain Go.
// Package graph wraps the stages as Beam DoFns.
package swath

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/internal/swath/meteor"
	"github.com/skybeam-project/skybeam/internal/swath/scene"
	"github.com/skybeam-project/skybeam/internal/swath/warp"
)

// Plan is what the launcher knows of a job before any line is read.
type Plan struct {
	Streams []meteor.Stream
	Scenes  []storage.Entry
	LeftOut []string // why each other file is neither
	Hints   meteor.Hints
	Map     *MapOptions // nil if the job ends with the scenes
}

// MapOptions says what map to make. Each zero value asks for the default.
type MapOptions struct {
	Resolution float64
	Box        *warp.Box
	Channels   []int
	Camera     int
	Nearest    bool
	Quicklook  bool
}

// LaneMemory is the most that a lane holds: a stream's buffers, and a scene at 8 bytes for three samples.
const LaneMemory = meteor.ReaderMemory + 3*scene.MaxSamples

// The stages, as a job's progress names them. Surveying counts tasks, and the others count up to StageTotal.
const (
	Surveying  = "surveying"
	Cutting    = "decoding"
	Warping    = "warping"
	Composing  = "composing"
	StageTotal = 1 << 40
)

// The counters in a job's tally.
const (
	ScenesDone     = "scenes"
	DamagedPackets = "damaged_packets"
	DamagedStrips  = "damaged_strips"
	Pixels         = "pixels"
)

// Names of the values that stages pass through staging.
const (
	layoutName   = "layout"
	tilesName    = "tiles"
	surveyPrefix = "survey"
)

// Open sorts files, by their content, into streams and scenes. It fails if none is either.
func (p *Plan) Open(ctx context.Context, files []storage.Entry, ignoreParity bool) error {
	found, unusable := make([]*meteor.File, len(files)), make([]error, len(files))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(8)
	for i, entry := range files {
		group.Go(func() (err error) {
			found[i], err = recognise(ctx, entry)
			if errors.Is(err, meteor.ErrForeign) || errors.Is(err, errEmpty) || errors.Is(err, errCompressed) {
				unusable[i], err = err, nil
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for i, file := range found {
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
	if len(p.LeftOut) == len(files) {
		return cmp.Or(unusable...)
	}
	return nil
}

var (
	errEmpty      = errors.New("it is empty, or is a pipe; give a recording that has been saved")
	errCompressed = errors.New("it is compressed; unpack it first")
)

// compressed reports whether a file starts as gzip, zstd, xz, bzip2 or zip do.
func compressed(head string) bool {
	return slices.ContainsFunc([]string{"\x1f\x8b\x08", "\x28\xb5\x2f\xfd", "\xfd7zX", "BZh", "PK\x03\x04"},
		func(magic string) bool { return strings.HasPrefix(head, magic) })
}

// recognise returns nil for a scene.
func recognise(ctx context.Context, entry storage.Entry) (*meteor.File, error) {
	if entry.Size == 0 {
		return nil, fmt.Errorf("%s: %w", storage.Redact(entry.Path), errEmpty)
	}
	r, err := storage.Reopen(ctx, entry)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	var magic [len(scene.Magic)]byte
	if _, err := r.ReadAt(magic[:], 0); err != nil && !errors.Is(err, io.EOF) || string(magic[:]) == scene.Magic {
		return nil, err
	}
	// Frames may show through where a compressor has stored them as they are.
	if compressed(string(magic[:])) {
		return nil, fmt.Errorf("%s: %w", storage.Redact(entry.Path), errCompressed)
	}
	file, err := meteor.Recognise(r, entry.Path, entry.Size)
	file.Version = entry.Version
	return &file, err
}

func splitsOf(s *meteor.Stream) int64 { return (s.Size()-1)/meteor.SplitBytes + 1 }

// Tasks returns the number of surveys: one for each split of each stream, then one for each scene.
func (p *Plan) Tasks() int64 {
	n := int64(len(p.Scenes))
	for i := range p.Streams {
		n += splitsOf(&p.Streams[i])
	}
	return n
}

// IndexBytes returns about how much memory it takes to lay the job out.
func (p *Plan) IndexBytes() int64 {
	n := int64(len(p.Scenes)) * (12 << 10)
	for i := range p.Streams {
		n += p.Streams[i].IndexBytes()
	}
	return n
}
