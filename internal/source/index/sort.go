package index

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
)

// entry is a row of a leaf, with what it is sorted by.
type entry struct {
	key  uint64
	part int32 // which of the writer's parts has it
	row  int32
}

// sortEntries sorts by key and keeps the order of equals. It deals the entries into buckets by
// their keys' highest differing bits, through spare, until a bucket is small.
func sortEntries(entries, spare []entry) {
	const small, mostBits = 24, 11
	if len(entries) <= small {
		slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(a.key, b.key) })
		return
	}
	least, greatest := uint64(math.MaxUint64), uint64(0)
	for _, e := range entries {
		least, greatest = min(least, e.key), max(greatest, e.key)
	}
	if least == greatest {
		return
	}
	width := min(bits.Len(uint(len(entries))), mostBits)
	shift := max(bits.Len64(greatest-least)-width, 0)
	var counts [1 << mostBits]int32
	ends := counts[:1<<width]
	for _, e := range entries {
		ends[(e.key-least)>>shift]++
	}
	total := int32(0)
	for i, n := range ends {
		ends[i], total = total, total+n
	}
	for _, e := range entries {
		at := &ends[(e.key-least)>>shift]
		spare[*at] = e
		*at++
	}
	copy(entries, spare)
	start := int32(0)
	for _, end := range ends {
		if end-start > 1 {
			sortEntries(entries[start:end], spare[start:end])
		}
		start = end
	}
}
