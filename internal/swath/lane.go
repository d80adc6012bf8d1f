package swath

import (
	"github.com/skybeam-project/skybeam/internal/engine/staging"
	"github.com/skybeam-project/skybeam/internal/swath/meteor"
	"github.com/skybeam-project/skybeam/schema"
)

// lane is what every worker after the layout has.
type lane struct {
	area   *staging.Area
	plan   *Plan
	layout *Layout
	reader meteor.Reader
	tally  schema.Tally
}

func newLane(area *staging.Area) (l lane, err error) {
	l.area = area
	if l.plan, err = staging.PlanOf[Plan](area); err == nil {
		l.layout, err = LayoutOf(area)
	}
	return l, err
}

// Finish returns what the lane's work has come to.
func (l *lane) Finish() (schema.Tally, error) { return l.tally, nil }

// Close does nothing.
func (l *lane) Close() {}

func (l *lane) decode(source *Source, emit func(*schema.Strip) error) error {
	damaged, err := l.reader.Decode(l.area.Context, &l.plan.Streams[source.Input], &source.Cut, l.layout.Channels, emit)
	l.tally.Count(DamagedPackets, damaged)
	return err
}

func (l *lane) finishScene(stage string) {
	l.tally.Count(ScenesDone, 1)
	l.area.Progress.Advance(stage, StageTotal/int64(len(l.layout.Sources)))
}
