package schema

// Batch is some rows of a table: columns of one length.
type Batch []Column

// NewBatch returns an empty batch with a column for each field.
func NewBatch(fields []Field) Batch {
	b := make(Batch, len(fields))
	for i := range fields {
		b[i] = NewColumn(&fields[i])
	}
	return b
}

// Len returns the number of rows.
func (b Batch) Len() int { return b[0].Len() }

// Size returns the bytes that the rows take.
func (b Batch) Size() int {
	size := 0
	for i := range b {
		size += b[i].Size()
	}
	return size
}

// MaxRowSize returns a bound on the bytes that any one row takes.
func (b Batch) MaxRowSize() int {
	size := 0
	for i := range b {
		longest := uint32(0)
		for row := 1; row < len(b[i].Offsets); row++ {
			longest = max(longest, 4+b[i].Offsets[row]-b[i].Offsets[row-1])
		}
		size += b[i].Width + int(longest) + 1
	}
	return size
}

// Reset empties b and keeps its memory.
func (b Batch) Reset() {
	for i := range b {
		b[i].Reset()
	}
}

// Grow makes room for n more rows in the columns of one width.
func (b Batch) Grow(n int) {
	for i := range b {
		grow(&b[i].Data, n*b[i].Width)
	}
}

// AppendRange adds the rows of src from lo up to hi.
func (b Batch) AppendRange(src Batch, lo, hi int) {
	for i := range b {
		b[i].AppendRange(&src[i], lo, hi)
	}
}

// AppendRows adds the given rows of src, in that order.
func (b Batch) AppendRows(src Batch, rows []int32) {
	for i := range b {
		b[i].AppendRows(&src[i], rows)
	}
}
