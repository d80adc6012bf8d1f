// Package swath is the work of each stage of the swath pipeline, in plain Go.
// Package graph wraps the stages as Beam DoFns.
package swath

import (
	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/internal/swath/coast"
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
	// A job has one of these three, or else ends with the scenes.
	Map        *MapOptions
	Pictures   *PictureOptions
	SurveyOnly bool // it ends with the layout, which may have no scenes
	// Coast, if there is one, is what a map is measured against.
	Coast coast.Lines
}

// MapOptions says what map to make. Each zero value asks for the default.
type MapOptions struct {
	Resolution float64
	Box        *warp.Box
	Channels   []int
	RGB        bool // Channels are red, green and blue
	Camera     int
	Nearest    bool
	Quicklook  bool
	Mosaic     warp.Mosaic
	Window     Window
	Correction warp.Correction
}

// LaneMemory is the most that a lane holds: a stream's buffers, and a scene at 8 bytes for three samples.
const LaneMemory = meteor.ReaderMemory + 3*scene.MaxSamples

// The stages, as a job's progress names them. Framing and Surveying count tasks, and the others count up to StageTotal.
const (
	Framing    = "finding frames"
	Measuring  = "finding the coast"
	Drawing    = "drawing"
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
	layoutName  = "layout"
	tilesName   = "tiles"
	streamsName = "streams"
	draftName   = "draft" // the layout, before the coast has corrected it
	coloursName = "colours"
)

// Recordings returns the files of the streams.
func (p *Plan) Recordings() (files []storage.Entry) {
	for _, stream := range p.Streams {
		for i := range stream.Files {
			files = append(files, stream.Files[i].Entry())
		}
	}
	return files
}

// splitsOf is by the plan's streams, which may be longer than those that are read.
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
