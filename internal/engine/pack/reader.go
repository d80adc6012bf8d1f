package pack

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"
	"sort"

	"github.com/skybeam-project/skybeam/internal/engine"
	"github.com/skybeam-project/skybeam/internal/engine/store"
	"github.com/skybeam-project/skybeam/schema"
)

// Reader reads one catalogue's rows of a block, in the order of their row numbers
// however the splits were scheduled. It holds one window of them at a time.
type Reader struct {
	// Window is the rows that were last loaded.
	Window schema.Batch
	// Windows is windows that together are all the rows.
	Windows []Range

	work        *engine.Workspace
	windowBytes int64
	segments    []segment
	rows        int64
	loaded      Range
	view        schema.Batch
	picked      schema.Batch
	places      []int32
	packs       []byte // the whole packs, if they are few enough
	one         []byte // else one segment
	filled      string // the file that Fill made
}

type segment struct {
	first schema.RowNumber
	Range // among the reader's rows

	data         []byte // nil if it must be read
	object       string
	offset, size int64
	held         bool // Fill left it in Window
}

// Range is the rows of a Reader from Start up to End.
type Range struct{ Start, End int64 }

// NewReader returns a reader for packs of these fields, whose windows have about windowBytes.
func NewReader(work *engine.Workspace, fields []schema.Field, windowBytes int64) *Reader {
	return &Reader{work: work, windowBytes: windowBytes, Window: schema.NewBatch(fields), view: schema.NewBatch(fields), picked: schema.NewBatch(fields)}
}

// Open turns to those of another block's packs that are of the given catalogue.
func (r *Reader) Open(packs []schema.Pack, catalogue int) error {
	packs = slices.DeleteFunc(slices.Clone(packs), func(p schema.Pack) bool { return p.Key.Catalogue != int64(catalogue) })
	r.segments, r.rows, r.loaded = r.segments[:0], 0, Range{}
	if err := r.list(packs); err != nil {
		return err
	}
	slices.SortFunc(r.segments, func(a, b segment) int { return cmp.Compare(a.first, b.first) })
	for i := range r.segments {
		rows := &r.segments[i].Range
		rows.Start, rows.End = r.rows, r.rows+rows.End
		r.rows = rows.End
	}
	r.Windows = r.Cut(Range{0, r.rows}, 0)
	return nil
}

// list adds the segments of some packs. Those in files are read whole if they are few enough, and else only their directories are.
func (r *Reader) list(packs []schema.Pack) error {
	var inFiles []schema.Pack
	var size int64
	for _, pack := range packs {
		if r.work.Store.Path(pack.Object) != "" {
			inFiles, size = append(inFiles, pack), size+pack.Size
			continue
		}
		if err := r.listInMemory(pack); err != nil {
			return err
		}
	}
	if inFiles == nil {
		return nil
	}
	ranges := make([]store.Range, len(inFiles))
	for i, pack := range inFiles {
		ranges[i] = store.Range{Object: pack.Object, Offset: pack.Offset, Size: pack.Size}
		if size > r.windowBytes {
			ranges[i].Size = pack.Segments * entrySize
		}
	}
	data, err := r.work.Store.ReadRanges(ranges, &r.packs)
	for i := 0; i < len(inFiles) && err == nil; i++ {
		r.addSegments(inFiles[i], data[i])
	}
	return err
}

func (r *Reader) listInMemory(pack schema.Pack) error {
	object, err := r.work.Store.Open(pack.Object)
	if err != nil {
		return err
	}
	defer object.Close()
	directory, err := object.Bytes(pack.Offset, pack.Segments*entrySize, nil)
	first := len(r.segments)
	r.addSegments(pack, directory)
	for i := first; i < len(r.segments) && err == nil; i++ {
		seg := &r.segments[i]
		seg.data, err = object.Bytes(seg.offset, seg.size, nil)
	}
	return err
}

// addSegments is given a pack's directory, or all its bytes.
func (r *Reader) addSegments(pack schema.Pack, data []byte) {
	at := pack.Segments * entrySize
	for entry := range slices.Chunk(data[:at], entrySize) {
		next := segment{object: pack.Object, offset: pack.Offset + at}
		next.first, next.End, next.size = readEntry(entry)
		if int64(len(data)) == pack.Size {
			next.data = data[at : at+next.size]
		}
		r.segments, at = append(r.segments, next), at+next.size
	}
}

func readEntry(entry []byte) (first schema.RowNumber, rows, size int64) {
	return binary.LittleEndian.Uint64(entry), int64(binary.LittleEndian.Uint32(entry[8:])), int64(binary.LittleEndian.Uint32(entry[12:]))
}

// Rows returns the number of rows in the block.
func (r *Reader) Rows() int64 { return r.rows }

// overlapping returns the segments that hold rows of a range.
func (r *Reader) overlapping(rows Range) []segment {
	if rows.Start == rows.End {
		return nil
	}
	lo := sort.Search(len(r.segments), func(i int) bool { return r.segments[i].End > rows.Start })
	hi := sort.Search(len(r.segments), func(i int) bool { return r.segments[i].Start >= rows.End })
	return r.segments[lo:hi]
}

// Cut cuts rows into ranges that fit in memory, with extra bytes for each row.
func (r *Reader) Cut(rows Range, extra int64) (windows []Range) {
	var size int64
	for _, seg := range r.overlapping(rows) {
		rowSize := seg.size/(seg.End-seg.Start) + extra
		for at, end := max(seg.Start, rows.Start), min(seg.End, rows.End); at < end; {
			if len(windows) == 0 || size+rowSize > r.windowBytes {
				windows, size = append(windows, Range{Start: at}), 0
			}
			n := min(max((r.windowBytes-size)/rowSize, 1), end-at)
			at, size = at+n, size+n*rowSize
			windows[len(windows)-1].End = at
		}
	}
	return windows
}

// Load sets Window to the rows of a range.
func (r *Reader) Load(rows Range) error {
	if rows == r.loaded {
		return nil
	}
	r.encodeHeld()
	if err := r.work.Err(); err != nil {
		return err
	}
	r.Window.Reset()
	r.Window.Grow(int(rows.End - rows.Start))
	r.loaded = Range{}
	segments, err := r.fetched(r.overlapping(rows))
	if err != nil {
		return err
	}
	objects := store.OpenObjects{}
	defer objects.Close()
	for _, seg := range segments {
		if seg.data == nil {
			object, err := objects.Open(r.work.Store, seg.object)
			if err != nil {
				return err
			}
			r.one = r.one[:0]
			if seg.data, err = object.Bytes(seg.offset, seg.size, &r.one); err != nil {
				return err
			}
		}
		if err := r.view.View(seg.data); err != nil {
			return err
		}
		r.Window.AppendRange(r.view, int(max(rows.Start, seg.Start)-seg.Start), int(min(rows.End, seg.End)-seg.Start))
	}
	r.loaded = rows
	return nil
}

// IsAtHand reports whether the block's rows are one window, which LoadColumn can give with no reading.
func (r *Reader) IsAtHand() bool {
	return len(r.Windows) == 1 && !slices.ContainsFunc(r.segments, func(s segment) bool { return s.data == nil })
}

// LoadColumn sets dst to one column of a block that IsAtHand.
func (r *Reader) LoadColumn(dst *schema.Column, column int) error {
	view := &r.view[column]
	dst.Width = view.Width
	dst.Reset()
	for i := range r.segments {
		seg := &r.segments[i]
		if ahead := i + 2; ahead < len(r.segments) {
			schema.Expect(r.segments[ahead].data, column)
		}
		if err := view.View(seg.data, column); err != nil {
			return err
		}
		dst.AppendRange(view, 0, int(seg.End-seg.Start))
	}
	return nil
}

// fetched returns segments with their data, if they are in a shared store, where reading each in turn would be slow.
func (r *Reader) fetched(segments []segment) ([]segment, error) {
	if r.work.Store.InProcess() || len(segments) == 0 || segments[0].data != nil {
		return segments, nil
	}
	segments = slices.Clone(segments)
	ranges := make([]store.Range, len(segments))
	for i, seg := range segments {
		ranges[i] = store.Range{Object: seg.object, Offset: seg.offset, Size: seg.size}
	}
	data, err := r.work.Store.ReadRanges(ranges, &r.packs)
	for i := range data {
		segments[i].data = data[i]
	}
	return segments, err
}

// PickRows returns how many rows Pick may be asked for at once.
func (r *Reader) PickRows() int {
	if len(r.Windows) <= 1 {
		return math.MaxInt32
	}
	return int(r.Windows[0].End)
}

// Pick returns a batch that has the given rows, and their places in it. A negative row stays so.
func (r *Reader) Pick(rows []int64) (schema.Batch, []int32, error) {
	r.places = r.places[:0]
	for _, row := range rows {
		r.places = append(r.places, int32(max(row, -1)))
	}
	if len(r.Windows) == 1 {
		return r.Window, r.places, r.Load(r.Windows[0])
	}
	r.picked.Reset()
	var picks []int32
	for _, window := range r.Windows {
		picks = picks[:0]
		for i, row := range rows {
			if row >= window.Start && row < window.End {
				r.places[i], picks = int32(r.picked.Len()+len(picks)), append(picks, int32(row-window.Start))
			}
		}
		if len(picks) > 0 {
			if err := r.Load(window); err != nil {
				return nil, nil, err
			}
			r.picked.AppendRows(r.Window, picks)
		}
	}
	return r.picked, r.places, nil
}
