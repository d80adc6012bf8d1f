package shuffle

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"
	"sort"

	"github.com/skybeam-project/skybeam/internal/engine/staging"
	"github.com/skybeam-project/skybeam/schema"
)

// Side reads one catalogue's rows of a block, in the order of their row numbers
// however the splits were scheduled. It holds one tile of them at a time.
type Side struct {
	// Tile is the rows that were last loaded.
	Tile schema.Batch
	// All is tiles that together are all the rows.
	All []Range

	area      *staging.Area
	tileBytes int64
	segments  []segment
	rows      int64
	loaded    Range
	view      schema.Batch
	fetched   schema.Batch
	places    []int32
	packs     []byte // the whole packs, if they are few enough
	one       []byte // else one segment
	filled    string // the file that Fill made
}

type segment struct {
	first schema.RowNumber
	Range // among the side's rows

	data         []byte // nil if it must be read
	object       string
	offset, size int64
	held         bool // Fill left it in Tile
}

// Range is the rows of a Side from Start up to End.
type Range struct{ Start, End int64 }

// NewSide returns a reader for packs of these fields, whose tiles have about tileBytes.
func NewSide(area *staging.Area, fields []schema.Field, tileBytes int64) *Side {
	return &Side{area: area, tileBytes: tileBytes, Tile: schema.NewBatch(fields), view: schema.NewBatch(fields), fetched: schema.NewBatch(fields)}
}

// Open turns to those of another block's packs that are of the given catalogue.
func (s *Side) Open(packs []schema.Pack, catalogue int) error {
	packs = slices.DeleteFunc(slices.Clone(packs), func(p schema.Pack) bool { return p.Key.Catalogue != int64(catalogue) })
	s.segments, s.rows, s.loaded = s.segments[:0], 0, Range{}
	var size int64
	for _, pack := range packs {
		if s.area.Path(pack.Object) != "" {
			size += pack.Size
		}
	}
	whole := size <= s.tileBytes
	if s.packs = s.packs[:0]; whole {
		s.packs = slices.Grow(s.packs, int(size))
	}
	for _, pack := range packs {
		if err := s.list(pack, whole); err != nil {
			return err
		}
	}
	slices.SortFunc(s.segments, func(a, b segment) int { return cmp.Compare(a.first, b.first) })
	for i := range s.segments {
		r := &s.segments[i].Range
		r.Start, r.End = s.rows, s.rows+r.End
		s.rows = r.End
	}
	s.All = s.Tiles(Range{0, s.rows}, 0)
	return nil
}

// list adds a pack's segments. With whole set, one request reads them all.
func (s *Side) list(pack schema.Pack, whole bool) error {
	object, err := s.area.Open(pack.Object)
	if err != nil {
		return err
	}
	defer object.Close()
	at := pack.Segments * entrySize
	size := at
	if whole = whole && !object.InMemory(); whole {
		size = pack.Size
	}
	data, err := object.Bytes(pack.Offset, size, &s.packs)
	if err != nil {
		return err
	}
	for entry := range slices.Chunk(data[:at], entrySize) {
		next := segment{
			first: binary.LittleEndian.Uint64(entry), Range: Range{0, int64(binary.LittleEndian.Uint32(entry[8:]))},
			object: pack.Object, offset: pack.Offset + at, size: int64(binary.LittleEndian.Uint32(entry[12:])),
		}
		if whole {
			next.data = data[at : at+next.size]
		}
		s.segments, at = append(s.segments, next), at+next.size
	}
	return nil
}

// Rows returns the number of rows in the block.
func (s *Side) Rows() int64 { return s.rows }

// overlapping returns the segments that hold rows of r.
func (s *Side) overlapping(r Range) []segment {
	if r.Start == r.End {
		return nil
	}
	lo := sort.Search(len(s.segments), func(i int) bool { return s.segments[i].End > r.Start })
	hi := sort.Search(len(s.segments), func(i int) bool { return s.segments[i].Start >= r.End })
	return s.segments[lo:hi]
}

// Tiles cuts r into ranges that fit in memory, with extra bytes for each row.
func (s *Side) Tiles(r Range, extra int64) (tiles []Range) {
	var size int64
	for _, seg := range s.overlapping(r) {
		rowSize := seg.size/(seg.End-seg.Start) + extra
		for at, end := max(seg.Start, r.Start), min(seg.End, r.End); at < end; {
			if len(tiles) == 0 || size+rowSize > s.tileBytes {
				tiles, size = append(tiles, Range{Start: at}), 0
			}
			n := min(max((s.tileBytes-size)/rowSize, 1), end-at)
			at, size = at+n, size+n*rowSize
			tiles[len(tiles)-1].End = at
		}
	}
	return tiles
}

// Load sets Tile to the rows of r.
func (s *Side) Load(r Range) error {
	if r == s.loaded {
		return nil
	}
	s.encodeHeld()
	if err := s.area.Err(); err != nil {
		return err
	}
	s.Tile.Reset()
	s.loaded = Range{}
	objects := staging.OpenObjects{}
	defer objects.Close()
	for _, seg := range s.overlapping(r) {
		if seg.data == nil {
			object, err := objects.Open(s.area, seg.object)
			if err != nil {
				return err
			}
			s.one = s.one[:0]
			if seg.data, err = object.Bytes(seg.offset, seg.size, &s.one); err != nil {
				return err
			}
		}
		if err := s.view.View(seg.data); err != nil {
			return err
		}
		s.Tile.AppendRange(s.view, int(max(r.Start, seg.Start)-seg.Start), int(min(r.End, seg.End)-seg.Start))
	}
	s.loaded = r
	return nil
}

// FetchRows returns how many rows Fetch may be asked for at once.
func (s *Side) FetchRows() int {
	if len(s.All) <= 1 {
		return math.MaxInt32
	}
	return int(s.All[0].End)
}

// Fetch returns a batch that has the given rows, and their places in it. A negative row stays so.
func (s *Side) Fetch(rows []int64) (schema.Batch, []int32, error) {
	s.places = s.places[:0]
	for _, row := range rows {
		s.places = append(s.places, int32(max(row, -1)))
	}
	if len(s.All) == 1 {
		return s.Tile, s.places, s.Load(s.All[0])
	}
	s.fetched.Reset()
	var picks []int32
	for _, tile := range s.All {
		picks = picks[:0]
		for i, row := range rows {
			if row >= tile.Start && row < tile.End {
				s.places[i], picks = int32(s.fetched.Len()+len(picks)), append(picks, int32(row-tile.Start))
			}
		}
		if len(picks) > 0 {
			if err := s.Load(tile); err != nil {
				return nil, nil, err
			}
			s.fetched.AppendRows(s.Tile, picks)
		}
	}
	return s.fetched, s.places, nil
}
