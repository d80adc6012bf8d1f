package swath

import (
	"errors"

	"github.com/skybeam-project/skybeam/internal/engine/staging"
	"github.com/skybeam-project/skybeam/internal/engine/store"
	"github.com/skybeam-project/skybeam/internal/swath/meteor"
	"github.com/skybeam-project/skybeam/internal/swath/scene"
	"github.com/skybeam-project/skybeam/schema"
)

// lane is what every worker after the layout has.
type lane struct {
	area    *staging.Area
	plan    *Plan
	streams []meteor.Stream
	layout  *Layout
	reader  meteor.Reader
	tally   schema.Tally
}

func newLane(area *staging.Area) (lane, error) { return newLaneOf(area, layoutName) }

func newLaneOf(area *staging.Area, layout string) (l lane, err error) {
	l.area = area
	if l.plan, l.streams, err = planOf(area); err == nil {
		l.layout, err = store.Get[Layout](area.Store, layout)
	}
	return l, err
}

// Finish returns what the lane's work has come to.
func (l *lane) Finish() (schema.Tally, error) { return l.tally, nil }

// Close does nothing.
func (l *lane) Close() {}

// decode emits some channels, or all for nil, of a scene in a stream.
func (l *lane) decode(source *Source, channels []int, emit func(*schema.Strip) error) error {
	damaged, err := l.reader.Decode(l.area.Context, l.streams, &source.Cut, channels, emit)
	l.tally.Count(DamagedPackets, damaged)
	return err
}

// read passes on as much of a scene as is sound, with at least those channels.
func (l *lane) read(source *Source, channels []int, load func(*schema.Strip)) error {
	if len(source.Keys) > 0 {
		return l.decode(source, channels, func(strip *schema.Strip) error {
			load(strip)
			return nil
		})
	}
	lost := source.Scene.Strips
	err := readScene(l.area, l.plan.Scenes[source.File], func(*schema.Scene) {}, func(strip *schema.Strip) {
		load(strip)
		lost--
	})
	if errors.Is(err, scene.ErrDamaged) {
		l.tally.Count(DamagedStrips, int64(lost))
		return nil
	}
	return err
}

func (l *lane) finishScene(stage string) {
	l.tally.Count(ScenesDone, 1)
	l.area.Progress.Advance(stage, StageTotal/int64(len(l.layout.Sources)))
}
