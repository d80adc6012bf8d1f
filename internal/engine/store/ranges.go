package store

import (
	"cmp"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/skybeam-project/skybeam/internal/storage"
)

// Range is some bytes of an object that is in a file.
type Range struct {
	Object       string
	Offset, Size int64
}

// parallelReads hides the latency of a store that other processes share.
const parallelReads = 16

// ReadRanges returns the bytes of each range, in the room of *buffer. Ranges that follow on from each other are read as one.
func (s *Store) ReadRanges(ranges []Range, buffer *[]byte) ([][]byte, error) {
	order, size := make([]int, len(ranges)), 0
	for i, r := range ranges {
		order[i], size = i, size+int(r.Size)
	}
	slices.SortFunc(order, func(i, j int) int {
		return cmp.Or(cmp.Compare(ranges[i].Object, ranges[j].Object), cmp.Compare(ranges[i].Offset, ranges[j].Offset))
	})
	*buffer = slices.Grow((*buffer)[:0], size)
	data, room := make([][]byte, len(ranges)), (*buffer)[:size]
	reads, ctx := errgroup.WithContext(s.ctx)
	reads.SetLimit(parallelReads)
	for len(order) > 0 {
		first, n := ranges[order[0]], int64(0)
		for ; len(order) > 0 && ranges[order[0]].Object == first.Object && ranges[order[0]].Offset == first.Offset+n; order = order[1:] {
			end := n + ranges[order[0]].Size
			data[order[0]], n = room[n:end:end], end
		}
		into := room[:n]
		room = room[n:]
		read := func() error {
			return readError(first.Object, storage.ReadRange(ctx, storage.Join(s.dir, first.Object), into, first.Offset))
		}
		if !s.InProcess() {
			reads.Go(read)
		} else if err := read(); err != nil {
			return nil, cmp.Or(err, reads.Wait())
		}
	}
	return data, reads.Wait()
}
