package pack

import (
	"github.com/skybeam-project/skybeam/internal/engine/store"
	"github.com/skybeam-project/skybeam/schema"
)

// Fill turns to a block whose rows come from fill, not from packs. fill adds them to
// Window a batch at a time, and calls added after each. They stay there if they fit.
func (r *Reader) Fill(fill func(added func() error) error) error {
	if err := r.removeFilled(); err != nil {
		return err
	}
	r.segments, r.rows, r.loaded = r.segments[:0], 0, Range{}
	r.Window.Reset()
	defer func() { r.Windows = r.Cut(Range{0, r.rows}, 0) }()
	var file *store.FileWriter
	spill := func() (err error) {
		if file == nil {
			if file, err = r.work.Store.CreateFile("block"); err != nil {
				return err
			}
			r.filled = file.Name
		}
		return r.spillWindow(file)
	}
	err := fill(func() error {
		if int64(r.Window.Size()) <= r.windowBytes {
			return nil
		}
		return spill()
	})
	if file == nil {
		r.rows = int64(r.Window.Len())
		if r.rows > 0 {
			r.loaded = Range{0, r.rows}
			r.segments = append(r.segments, segment{Range: r.loaded, size: int64(r.Window.Size()), held: true})
		}
		return err
	}
	defer file.Abort()
	if err != nil {
		return err
	}
	if err := spill(); err != nil {
		return err
	}
	return file.Close()
}

// spillWindow moves Window's rows to segments at the end of a file.
func (r *Reader) spillWindow(file *store.FileWriter) error {
	const segmentsPerWindow = 8
	part := make(schema.Batch, len(r.Window))
	for i := range part {
		part[i].Width = r.Window[i].Width
	}
	rows := r.Window.Len()
	for lo, step := 0, rows/segmentsPerWindow+1; lo < rows; lo += step {
		part.Reset()
		part.AppendRange(r.Window, lo, min(lo+step, rows))
		r.one = append(r.one[:0], make([]byte, part.EncodedSize())...)
		part.Encode(r.one)
		next := segment{Range: Range{r.rows, r.rows + int64(part.Len())}, object: file.Name, offset: file.Size, size: int64(len(r.one))}
		if _, err := file.Write(r.one); err != nil {
			return err
		}
		r.segments, r.rows = append(r.segments, next), next.End
	}
	r.Window.Reset()
	return nil
}

// removeFilled gives back the room of the file that the last Fill may have made.
func (r *Reader) removeFilled() error {
	name := r.filled
	r.filled = ""
	if name == "" {
		return nil
	}
	return r.work.Store.Remove(name)
}

// encodeHeld keeps the rows that Fill left in Window, before a part of them takes their place.
func (r *Reader) encodeHeld() {
	if len(r.segments) == 1 && r.segments[0].held {
		r.packs = append(r.packs[:0], make([]byte, r.Window.EncodedSize())...)
		r.Window.Encode(r.packs)
		r.segments[0].data, r.segments[0].held = r.packs, false
	}
}
