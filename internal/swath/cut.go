package swath

import (
	"github.com/skybeam-project/skybeam/internal/engine/staging"
	"github.com/skybeam-project/skybeam/internal/swath/scene"
	"github.com/skybeam-project/skybeam/schema"
)

// Cutter decodes scenes into staged Avro files, which are its tally's pieces.
type Cutter struct{ lane }

// NewCutter returns a Cutter for the job in area.
func NewCutter(area *staging.Area) (*Cutter, error) {
	l, err := newLane(area)
	return &Cutter{l}, err
}

// Do writes one scene.
func (c *Cutter) Do(number int64) error {
	source, object := &c.layout.Sources[number], c.area.Store.Create("scene")
	defer object.Abort()
	w, err := scene.NewWriter(object, &source.Scene)
	if err != nil {
		return err
	}
	defer w.Close()
	if err := c.decode(source, nil, w.Write); err != nil {
		return err
	}
	if err := w.Close(); err != nil {
		return err
	}
	c.tally.Pieces = append(c.tally.Pieces, schema.Piece{Object: object.Name, Sequence: number, Rows: int64(source.Scene.Strips), Bytes: object.Size})
	c.finishScene(Cutting)
	return object.Close()
}
