package shuffle

import (
	"github.com/skybeam-project/skybeam/internal/engine/staging"
	"github.com/skybeam-project/skybeam/schema"
)

// Fill turns to a block whose rows come from fill, not from packs. fill adds them to
// Tile a batch at a time, and calls added after each. They stay there if they fit.
func (s *Side) Fill(fill func(added func() error) error) error {
	if err := s.removeFilled(); err != nil {
		return err
	}
	s.segments, s.rows, s.loaded = s.segments[:0], 0, Range{}
	s.Tile.Reset()
	defer func() { s.All = s.Tiles(Range{0, s.rows}, 0) }()
	var file *staging.FileWriter
	store := func() (err error) {
		if file == nil {
			if file, err = s.area.CreateFile("block"); err != nil {
				return err
			}
			s.filled = file.Name
		}
		return s.storeTile(file)
	}
	err := fill(func() error {
		if int64(s.Tile.Size()) <= s.tileBytes {
			return nil
		}
		return store()
	})
	if file == nil {
		if s.rows = int64(s.Tile.Len()); s.rows > 0 {
			s.loaded = Range{0, s.rows}
			s.segments = append(s.segments, segment{Range: s.loaded, size: int64(s.Tile.Size()), held: true})
		}
		return err
	}
	defer file.Abort()
	if err != nil {
		return err
	}
	if err := store(); err != nil {
		return err
	}
	return file.Close()
}

// storeTile moves Tile's rows to segments at the end of a file.
func (s *Side) storeTile(file *staging.FileWriter) error {
	const segmentsPerTile = 8
	part := make(schema.Batch, len(s.Tile))
	for i := range part {
		part[i].Width = s.Tile[i].Width
	}
	rows := s.Tile.Len()
	for lo, step := 0, rows/segmentsPerTile+1; lo < rows; lo += step {
		part.Reset()
		part.AppendRange(s.Tile, lo, min(lo+step, rows))
		s.one = append(s.one[:0], make([]byte, part.EncodedSize())...)
		part.Encode(s.one)
		next := segment{Range: Range{s.rows, s.rows + int64(part.Len())}, object: file.Name, offset: file.Size, size: int64(len(s.one))}
		if _, err := file.Write(s.one); err != nil {
			return err
		}
		s.segments, s.rows = append(s.segments, next), next.End
	}
	s.Tile.Reset()
	return nil
}

// removeFilled gives back the room of the file that the last Fill may have made.
func (s *Side) removeFilled() error {
	name := s.filled
	if s.filled = ""; name == "" {
		return nil
	}
	return s.area.Remove(name)
}

// encodeHeld keeps the rows that Fill left in Tile, before a part of them takes their place.
func (s *Side) encodeHeld() {
	if len(s.segments) == 1 && s.segments[0].held {
		s.packs = append(s.packs[:0], make([]byte, s.Tile.EncodedSize())...)
		s.Tile.Encode(s.packs)
		s.segments[0].data, s.segments[0].held = s.packs, false
	}
}
