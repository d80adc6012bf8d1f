package text

import (
	"bytes"

	"github.com/skybeam-project/skybeam/internal/table"
)

// longRow guesses the length of the file's longest row from a few places, or is 0 if
// they show none longer than a chunk. It finds long rows where they are much of the file.
func (t *Table) longRow() (longest int64) {
	const spacing, mostPlaces = 16 << 20, 16
	if t.src.Packed() {
		return 0
	}
	places := min(t.src.Size/spacing, mostPlaces)
	for i := range places {
		if rest := t.restOfLine(t.src.Size * (2*i + 1) / (2 * places)); rest > chunkSize {
			longest = max(longest, 2*rest) // the place is on average in the middle
		}
	}
	return min(longest, table.MaxRowSize)
}

func (t *Table) restOfLine(offset int64) (length int64) {
	for block := make([]byte, 16<<10); length < table.MaxRowSize; length += int64(len(block)) {
		n, err := t.src.ReadAt(block, offset+length)
		if err != nil || bytes.IndexByte(block[:n], t.Dialect.Newline) >= 0 {
			break
		}
	}
	return length
}
