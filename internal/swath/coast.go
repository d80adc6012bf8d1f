package swath

import (
	"math"
	"slices"
	"time"

	"github.com/skybeam-project/skybeam/internal/engine/staging"
	"github.com/skybeam-project/skybeam/internal/engine/store"
	"github.com/skybeam-project/skybeam/internal/swath/coast"
	"github.com/skybeam-project/skybeam/internal/swath/meteor"
	"github.com/skybeam-project/skybeam/schema"
)

// CoastCheck is how one pass lies against the coastline.
type CoastCheck struct {
	Satellite string        `json:"satellite"`
	Start     time.Time     `json:"start"`
	Camera    *int          `json:"camera"`
	Outcome   coast.Outcome `json:"outcome"`
	// Pieces of coast were recognised. Their median distance from the coastline is ErrorKm, and was ErrorBeforeKm. Without any, both are 0 and left out.
	Pieces        int     `json:"pieces"`
	ErrorBeforeKm float64 `json:"error_before_km,omitempty"`
	ErrorKm       float64 `json:"error_km,omitempty"`
	// These were added to the pointing, with any that the user gave.
	TimeOffset float64 `json:"time_offset"`
	Roll       float64 `json:"roll"`
	Yaw        float64 `json:"yaw"`
}

// viewLines is about the most lines of a view that has several scenes.
const viewLines = 700

// planViews cuts each sweep into runs of scenes that are measured together.
func (l *Layout) planViews() {
	for _, sweep := range sweepsOf(l.Sources) {
		for i, number := range sweep {
			s := &l.Sources[number].Scene
			if last := len(l.Views) - 1; i > 0 && l.lineOf(number, l.Views[last][0])+s.Lines <= viewLines*coast.Bin(s) {
				l.Views[last] = append(l.Views[last], number)
			} else {
				l.Views = append(l.Views, []int{number})
			}
		}
	}
}

// NewCoastFinder returns a lane that looks for the coast in the views of the draft layout.
func NewCoastFinder(area *staging.Area) (Noter, error) {
	l, err := newLaneOf(area, draftName)
	if err != nil {
		return nil, err
	}
	var view coast.View
	return newNoter(area, func(task int64) (coast.Sighting, error) {
		defer area.Progress.Advance(Measuring, StageTotal/int64(len(l.layout.Views)))
		numbers, lines := l.layout.Views[task], 0
		first := &l.layout.Sources[numbers[0]].Scene
		channel := coast.ChannelOf(first)
		if channel == 0 {
			return coast.Sighting{}, nil
		}
		for _, number := range numbers {
			lines = max(lines, l.layout.lineOf(number, numbers[0])+l.layout.Sources[number].Scene.Lines)
		}
		view.Reset(first, lines, channel)
		for _, number := range numbers {
			source, top := &l.layout.Sources[number], l.layout.lineOf(number, numbers[0])
			if err := l.read(source, []int{channel}, func(strip *schema.Strip) { view.Load(&source.Scene, top, strip) }); err != nil {
				return coast.Sighting{}, err
			}
		}
		return view.Match(l.plan.Coast), nil
	}), nil
}

// FitToCoast corrects the draft layout by the named sightings, and stages the final one. It returns the number of scenes.
func FitToCoast(area *staging.Area, names []string) (scenes int, err error) {
	plan, err := staging.PlanOf[Plan](area)
	if err != nil {
		return 0, err
	}
	draft, err := store.Get[Layout](area.Store, draftName)
	if err != nil {
		return 0, err
	}
	sightings, err := takeNotes[coast.Sighting](area, names, len(draft.Views))
	if err != nil {
		return 0, err
	}
	l := *draft // a retry needs the draft as it is
	l.Sources, l.LeftOut, l.Views = slices.Clone(l.Sources), slices.Clip(l.LeftOut), nil
	for _, sweep := range sweepsOf(l.Sources) {
		views := 0
		for views < len(sightings) && slices.Contains(sweep, draft.Views[len(draft.Views)-len(sightings)+views][0]) {
			views++
		}
		l.correct(sweep, coast.FitOf(sightings[:views]), plan.Map)
		sightings = sightings[views:]
	}
	return l.finish(area, plan)
}

// correct applies a fit, as rounded for the summary, so that the same values by hand give the same map.
func (l *Layout) correct(sweep []int, fit coast.Fit, options *MapOptions) {
	round := func(value float64) float64 { return math.Round(value*1000)/1000 + 0 }
	c, byHand, first := &fit.Correction, options.Correction, &l.Sources[sweep[0]].Scene
	c.Seconds, c.Roll, c.Yaw = round(c.Seconds), round(c.Roll), round(c.Yaw)
	check := CoastCheck{
		Satellite: first.Satellite, Start: meteor.UTC(first.Start), Camera: first.Camera, Outcome: fit.Outcome, Pieces: fit.Pieces,
		ErrorBeforeKm: round(fit.Before), ErrorKm: round(fit.After),
		TimeOffset: round(byHand.Seconds + c.Seconds), Roll: round(byHand.Roll + c.Roll), Yaw: round(byHand.Yaw + c.Yaw),
	}
	l.Coast = append(l.Coast, check)
	for _, number := range sweep {
		s := &l.Sources[number].Scene
		c.Apply(s)
		s.Optics.Fitted = s.Optics.Fitted || fit.Outcome == coast.Corrected || fit.Outcome == coast.Good
	}
}
