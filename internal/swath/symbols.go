package swath

import (
	"slices"

	"github.com/skybeam-project/skybeam/internal/engine/staging"
	"github.com/skybeam-project/skybeam/internal/engine/store"
	"github.com/skybeam-project/skybeam/internal/swath/meteor"
)

// symbolSplit is one task of decoding soft symbols.
type symbolSplit struct {
	stream, file int
	split        int64
}

func (p *Plan) symbolSplits() (splits []symbolSplit) {
	for i, stream := range p.Streams {
		for j := range stream.Files {
			for split := range stream.Files[j].SymbolSplits() {
				splits = append(splits, symbolSplit{i, j, split})
			}
		}
	}
	return splits
}

// SymbolTasks returns the number of splits of soft symbols, which must be decoded before the survey.
func (p *Plan) SymbolTasks() int64 { return int64(len(p.symbolSplits())) }

// NewSymbolDecoder returns a lane that turns splits of soft symbols into staged files of frames.
func NewSymbolDecoder(area *staging.Area) (Noter, error) {
	plan, err := staging.PlanOf[Plan](area)
	if err != nil {
		return nil, err
	}
	var reader meteor.SymbolReader
	splits := plan.symbolSplits()
	return newNoter(area, func(task int64) (meteor.Part, error) {
		defer area.Progress.Advance(Framing, 1)
		at := splits[task]
		stream := &plan.Streams[at.stream]
		vcdus, part, err := reader.Read(area.Context, &stream.Files[at.file], at.split, stream.IgnoreParity)
		if err != nil || len(vcdus) == 0 {
			return part, err
		}
		name := area.Store.NewName("frames")
		part.Path = area.Store.Path(name)
		return part, area.Store.Spill(name, [][]byte{vcdus})
	}), nil
}

// JoinFrames stages the job's streams with the frames that the named notes list. It returns the number of surveys.
func JoinFrames(area *staging.Area, names []string) (surveys int, err error) {
	plan, err := staging.PlanOf[Plan](area)
	if err != nil {
		return 0, err
	}
	splits := plan.symbolSplits()
	parts, err := takeNotes[meteor.Part](area, names, len(splits))
	if err != nil {
		return 0, err
	}
	streams := slices.Clone(plan.Streams)
	for i := range streams {
		streams[i].Files = slices.Clone(streams[i].Files)
	}
	for i, at := range splits {
		file := &streams[at.stream].Files[at.file]
		file.Parts = append(file.Parts, parts[i])
	}
	return int(plan.Tasks()), area.Store.Put(streamsName, &streams)
}

// planOf returns the job's plan, and its streams as they are to be read.
func planOf(area *staging.Area) (*Plan, []meteor.Stream, error) {
	plan, err := staging.PlanOf[Plan](area)
	if err != nil {
		return nil, nil, err
	} else if plan.SymbolTasks() == 0 {
		return plan, plan.Streams, nil
	}
	streams, err := store.Get[[]meteor.Stream](area.Store, streamsName)
	if err != nil {
		return nil, nil, err
	}
	return plan, *streams, nil
}
