package schema

import "strconv"

// RowNumber orders the rows of a catalogue: by file, then by place in the file.
// The split's number is in the high bits, because the rows before a split of a
// text file are not known when it is read. So numbers have gaps, and only their
// order has meaning.
type RowNumber = uint64

const rowBits = 40

// FirstRowNumber returns the number of a split's first row.
func FirstRowNumber(split int) RowNumber { return RowNumber(split) << rowBits }

// SplitOf returns the split of a row, and its place there.
func SplitOf(number RowNumber) (split int, row int64) {
	return int(number >> rowBits), int64(number & (1<<rowBits - 1))
}

// BlockKey names the rows of one catalogue, counted from 0, in one block of the sky.
type BlockKey struct {
	Block     int64
	Catalogue int64
}

// Pack stands for some rows of one block and catalogue. Beam moves the pack;
// the rows stay where they were staged.
type Pack struct {
	Key          BlockKey
	Object       string // a staged file, or memory of the launcher's process
	Offset, Size int64
	Segments     int64 // encoded batches in the range, after a directory of them
	Rows         int64
	// Values becomes the Values of the task that gets the pack. Its names are separated by spaces, because Flink garbles a nil slice.
	Values string
}

// Task is the work of one call of a stage: a split to read, or a block with all its packs.
type Task struct {
	Number int64 // of the split or the block
	// A block with too much work for one core is matched in Portions, each of
	// which takes an equal part of the first catalogue's rows.
	Portion, Portions int64
	Packs             []Pack
	// Values names what earlier stages have staged for it.
	Values []string
}

// Sequence returns the task's place among those of its stage, which is also that of the piece that it makes.
func (t *Task) Sequence() int64 { return t.Number<<32 | t.Portion }

// Piece is a finished, encoded part of an output, in staging.
type Piece struct {
	Object      string
	Sequence    int64 // pieces are joined in this order
	Rows, Bytes int64
}

// Tally is what some of a job's work came to. Tallies travel through the
// pipeline, so unlike Beam's metrics they count retried work once.
type Tally struct {
	Counts map[string]int64
	Maxima map[string]float64
	// Firsts has remarks, of each of which only that on the earliest row is kept.
	Firsts map[string]Remark
	Pieces []Piece
	// Values names what the work left in staging for a later stage.
	Values []string
}

// Counter is a count that a tally has for each catalogue.
type Counter string

// Of names the count of a catalogue.
func (c Counter) Of(catalogue int) string { return string(c) + strconv.Itoa(catalogue) }

// Count adds n to a counter.
func (t *Tally) Count(name string, n int64) {
	if t.Counts == nil {
		t.Counts = map[string]int64{}
	}
	t.Counts[name] += n
}

// Raise makes a maximum at least value.
func (t *Tally) Raise(name string, value float64) {
	if t.Maxima == nil {
		t.Maxima = map[string]float64{}
	}
	if most, ok := t.Maxima[name]; !ok || value > most {
		t.Maxima[name] = value
	}
}

// Rows returns those of all the pieces.
func (t *Tally) Rows() (rows int64) {
	for _, piece := range t.Pieces {
		rows += piece.Rows
	}
	return rows
}

// Add takes in another tally.
func (t *Tally) Add(other Tally) {
	for name, n := range other.Counts {
		t.Count(name, n)
	}
	for name, value := range other.Maxima {
		t.Raise(name, value)
	}
	for name, remark := range other.Firsts {
		t.NoteFirst(name, remark)
	}
	t.Pieces = append(t.Pieces, other.Pieces...)
	t.Values = append(t.Values, other.Values...)
}
