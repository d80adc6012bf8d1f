package swath

import (
	"bytes"

	"github.com/skybeam-project/skybeam/internal/engine/staging"
	"github.com/skybeam-project/skybeam/internal/engine/store"
	"github.com/skybeam-project/skybeam/internal/swath/warp"
	"github.com/skybeam-project/skybeam/schema"
)

// tiler is a lane that stages tiles.
type tiler struct {
	lane
	object *store.Writer
	buffer []byte
	tiles  []schema.Tile
}

// Tiles is what a lane has staged and counted.
type Tiles struct {
	Tiles []schema.Tile
	Tally schema.Tally
}

// Finish returns what the lane's work has come to.
func (t *tiler) Finish() (Tiles, error) { return Tiles{t.tiles, t.tally}, nil }

// stage has work write its tiles to one new object.
func (t *tiler) stage(work func() error) error {
	t.object = t.area.Store.Create("tiles")
	defer t.object.Abort()
	if err := work(); err != nil || t.object.Size == 0 {
		return err
	}
	return t.object.Close()
}

func (t *tiler) write(tile schema.Tile, data []byte) error {
	if len(data) == 0 {
		return t.area.Err()
	}
	tile.Object, tile.Offset, tile.Size = t.object.Name, t.object.Size, int64(len(data))
	t.tiles = append(t.tiles, tile)
	if _, err := t.object.Write(data); err != nil {
		return err
	}
	return t.area.Err()
}

func (t *tiler) writeFragment(tile schema.Tile, pixels *warp.Tile) error {
	t.buffer = pixels.AppendFragment(t.buffer[:0])
	return t.write(tile, t.buffer)
}

// objects reads staged tiles, and keeps some of their objects open.
type objects struct {
	area   *staging.Area
	open   store.OpenObjects
	buffer bytes.Buffer
	direct []byte
}

// read returns a tile's bytes, which are valid until the next call.
func (o *objects) read(t schema.Tile) ([]byte, error) {
	if o.open == nil {
		o.open = store.OpenObjects{}
	}
	object, err := o.open.Open(o.area.Store, t.Object)
	if err != nil {
		return nil, err
	}
	o.direct = o.direct[:0]
	if !object.InMemory() {
		return object.Bytes(t.Offset, t.Size, &o.direct)
	}
	o.buffer.Reset()
	err = object.CopyTo(&o.buffer, t.Offset, t.Size)
	return o.buffer.Bytes(), err
}

func (o *objects) close() { o.open.Close() }
