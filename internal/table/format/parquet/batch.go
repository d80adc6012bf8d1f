package parquet

import (
	"slices"

	"github.com/parquet-go/parquet-go/format"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/schema"
)

// The footer gives only the mean size of a row, and a dictionary hides even that. So
// where a primitive's rows may be far longer, its page is looked at before a batch is cut.

// unevenBytes is how far a batch may exceed twice its mean size.
const unevenBytes = 4 * table.BatchBytes

// varies reports whether a primitive's rows differ in size.
func varies(primitive *schema.Primitive) bool {
	return primitive.Width == 0 || primitive.MaxRepetition > 0
}

// setAllowances gives each primitive that varies its share of a batch, unless its whole chunk fits that.
func (r *reader) setAllowances() {
	var uneven int64
	for _, f := range r.fields {
		for i := range f.primitives {
			if varies(&f.primitives[i].primitive) {
				uneven++
			}
		}
	}
	groupRows := max(r.file.groups[r.group].NumRows, 1)
	for n, f := range r.fields {
		for i, chunks := 0, r.file.chunks(r.group, r.columns[n]); i < len(chunks); i++ {
			c := &f.primitives[i]
			c.allowance = 0
			if !varies(&c.primitive) {
				continue
			}
			size, exact := decodedSize(&chunks[i].MetaData)
			if allowance := 2*size/groupRows*int64(r.mostRows) + unevenBytes/uneven; !exact || size > allowance {
				c.allowance = allowance
			}
		}
	}
}

// decodedSize returns about the bytes of a chunk's values, or too few if it reports that it is not exact.
func decodedSize(c *format.ColumnMetaData) (size int64, exact bool) {
	unencoded := c.SizeStatistics.UnencodedByteArrayDataBytes
	size = max(c.TotalUncompressedSize, unencoded, 8*c.NumValues)
	if c.Type != format.ByteArray && c.Type != format.FixedLenByteArray {
		return size, true
	}
	// Of a prefix that values share, pyarrow counts no bytes as unencoded.
	dictionary := slices.Contains(c.Encoding, format.PlainDictionary) || slices.Contains(c.Encoding, format.RLEDictionary) //nolint:staticcheck // older files have the first
	return size, !slices.Contains(c.Encoding, format.DeltaByteArray) && (!dictionary || unencoded > 0)
}

// fit returns how many of n rows, from a row of the row group on, are within the field's allowances.
func (f *fieldReader) fit(first int64, n int) (int, error) {
	if !slices.ContainsFunc(f.primitives, func(c cursor) bool { return c.allowance > 0 }) {
		return n, nil
	}
	if err := f.skipTo(first); err != nil {
		return 0, err
	}
	for i := range f.primitives {
		if c := &f.primitives[i]; c.allowance > 0 {
			if err := c.mustFill(); err != nil {
				return 0, err
			}
			n = c.fit(n)
		}
	}
	return n, nil
}

// fit returns how many of the next n rows start in this page and are within the allowance: at least one.
func (c *cursor) fit(n int) int {
	if c.primitive.MaxRepetition == 0 {
		n = min(n, c.entries-c.entry)
		if c.mostBytes(n) <= c.allowance {
			return n
		}
	}
	rows, size, value := 0, int64(0), c.value
	for entry := c.entry; entry < c.entries; entry++ {
		if entry == c.entry || c.primitive.MaxRepetition == 0 || c.page.repetitions[entry] == 0 {
			if rows == n {
				break
			}
			rows++
		}
		const levels = 2
		size += levels
		if c.page.definitions == nil || c.page.definitions[entry] >= c.primitive.MaxDefinition {
			size += int64(len(c.valueAt(value)))
			value++
		}
		if size > c.allowance {
			return max(rows-1, 1)
		}
	}
	return rows
}

// mostBytes bounds the bytes of the page's next n values, at no cost.
func (c *cursor) mostBytes(n int) int64 {
	switch offsets := c.values.Offsets; {
	case c.page.indexes != nil:
		return int64(n) * c.longestInDictionary()
	case c.value >= len(offsets): // only nulls are left
		return 0
	default:
		return int64(offsets[min(c.value+n, len(offsets)-1)] - offsets[c.value])
	}
}

func (c *cursor) longestInDictionary() int64 {
	if c.longest == 0 {
		c.longest = 1
		for i := range c.values.Len() {
			c.longest = max(c.longest, int64(len(c.values.Value(i))))
		}
	}
	return c.longest
}
