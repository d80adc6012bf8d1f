package parquet

import (
	"encoding/binary"
	"runtime/debug"
	"sync"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/skybeam-project/skybeam/internal/table"
)

// mostToUnpack is the largest page that is looked into before the budget has been divided. One at a time is.
const mostToUnpack = 256 << 20

var unpacking sync.Mutex

// measure returns the bytes of a page's values once they are decoded, and of the
// longest as far as it is known. It unpacks a page only where the header may mislead.
func (c *chunkMemory) measure(from *pages, p *storedPage) (size, longest int64, err error) {
	size, entries := int64(p.UncompressedPageSize), max(p.entries(), 1)
	prefixed := p.encoding() == format.DeltaByteArray
	mayHideLongValue := p.encoding() == format.Plain && size > table.MaxRowSize
	if c.metadata.Type != format.ByteArray || !prefixed && !mayHideLongValue || size+int64(p.CompressedPageSize) > mostToUnpack {
		return size, size / entries, nil
	}
	unpacking.Lock()
	defer unpacking.Unlock()
	if size > 4*table.MaxRowSize {
		defer debug.FreeOSMemory() // before the page is unpacked again to be read
	}
	var memory held
	defer memory.release()
	levels, values, err := from.unpack(p, &memory)
	if err != nil {
		return 0, 0, err
	}
	if p.isData() {
		_, _, values = p.cutLevels(levels, values, c.primitive)
	}
	if prefixed { // each value may repeat most of the one before
		decoded := int64(parquet.DeltaByteArray.EstimateDecodeByteArraySize(values))
		return size + decoded, decoded / entries, nil
	}
	for len(values) > 0 {
		length := int64(binary.LittleEndian.Uint32(values))
		longest, values = max(longest, length), values[4+length:]
	}
	return size, longest, nil
}
