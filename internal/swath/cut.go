package swath

import (
	"github.com/skybeam-project/skybeam/internal/meteor"
	"github.com/skybeam-project/skybeam/internal/scene"
	"github.com/skybeam-project/skybeam/internal/staging"
	"github.com/skybeam-project/skybeam/schema"
)

// lane is what every worker after the layout has.
type lane struct {
	area   *staging.Area
	plan   *Plan
	layout *Layout
	reader meteor.Reader
	report schema.Report
}

func newLane(area *staging.Area) (l lane, err error) {
	l.area = area
	if l.plan, err = staging.Get[Plan](area, planName); err == nil {
		l.layout, err = LayoutOf(area)
	}
	return l, err
}

// Report returns what the lane's work has come to.
func (l *lane) Report() schema.Report { return l.report }

// Close does nothing.
func (l *lane) Close() {}

func (l *lane) decode(source *Source, emit func(*schema.Strip) error) error {
	damaged, err := l.reader.Decode(l.area.Context(), &l.plan.Streams[source.Input], &source.Cut, l.layout.Channels, emit)
	l.report.Count(DamagedPackets, damaged)
	return err
}

func (l *lane) finishScene(stage string) {
	l.report.Count(ScenesDone, 1)
	l.area.Advance(stage, StageTotal/int64(len(l.layout.Sources)))
}

// Cutter decodes scenes into staged Avro files, which are its report's pieces.
type Cutter struct{ lane }

// NewCutter returns a Cutter for the job in area.
func NewCutter(area *staging.Area) (*Cutter, error) {
	l, err := newLane(area)
	return &Cutter{l}, err
}

// Do writes one scene.
func (c *Cutter) Do(number int64) error {
	source, object := &c.layout.Sources[number], c.area.Create("scene")
	defer object.Abort()
	w, err := scene.NewWriter(object, &source.Scene)
	if err != nil {
		return err
	}
	defer w.Close()
	if err := c.decode(source, w.Write); err != nil {
		return err
	}
	if err := w.Close(); err != nil {
		return err
	}
	c.report.Pieces = append(c.report.Pieces, schema.Piece{Object: object.Name, Order: number, Rows: int64(source.Scene.Strips), Bytes: object.Size})
	c.finishScene(Cutting)
	return object.Close()
}
