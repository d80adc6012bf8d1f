package parquet

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"io"
	"runtime/debug"
	"sync"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/skybeam-project/skybeam/internal/table"
)

// storedPage is a page that has not been read, but for its header.
type storedPage struct {
	format.PageHeader
	body *io.SectionReader
}

// eachPage visits the pages of a column chunk.
func (f *file) eachPage(c *format.ColumnMetaData, visit func(*storedPage) error) error {
	chunk := io.NewSectionReader(f.File, cmp.Or(c.DictionaryPageOffset, c.DataPageOffset), c.TotalCompressedSize)
	buffered := bufio.NewReaderSize(nil, 512)
	for offset := int64(0); offset < chunk.Size(); {
		rest := io.NewSectionReader(chunk, offset, chunk.Size()-offset)
		buffered.Reset(rest)
		var page storedPage
		if err := thrift.NewDecoder(compact.NewReader(buffered)).Decode(&page.PageHeader); err != nil {
			return err
		}
		read, _ := rest.Seek(0, io.SeekCurrent)
		offset += read - int64(buffered.Buffered())
		page.body = io.NewSectionReader(chunk, offset, int64(max(page.CompressedPageSize, 0)))
		offset += page.body.Size()
		if err := visit(&page); err != nil {
			return err
		}
	}
	return nil
}

func (p *storedPage) entries() int64 {
	return int64(max(p.DataPageHeader.V.NumValues, p.DataPageHeaderV2.V.NumValues, p.DictionaryPageHeader.V.NumValues, 1))
}

func (p *storedPage) encoding() format.Encoding {
	if p.Type == format.DictionaryPage {
		return format.Plain
	}
	return cmp.Or(p.DataPageHeader.V.Encoding, p.DataPageHeaderV2.V.Encoding)
}

// mostToUnpack is the largest page that is looked into before the budget has been divided. One at a time is.
const mostToUnpack = 256 << 20

var unpacking sync.Mutex

// measure returns the bytes of the page's values once they are decoded, and of the
// longest as far as it is known. It unpacks a page only where the header may mislead.
func (p *storedPage) measure(c *chunkMemory) (size, longest int64, err error) {
	size = int64(p.UncompressedPageSize)
	prefixed := p.encoding() == format.DeltaByteArray
	mayHideLongValue := p.encoding() == format.Plain && size > table.MaxRowSize
	if c.metadata.Type != format.ByteArray || !prefixed && !mayHideLongValue || size+p.body.Size() > mostToUnpack {
		return size, size / p.entries(), nil
	}
	unpacking.Lock()
	defer unpacking.Unlock()
	if size > 4*table.MaxRowSize {
		defer debug.FreeOSMemory() // before the page is unpacked again to be read
	}
	values, err := p.unpackValues(c)
	if err != nil {
		return 0, 0, err
	}
	if prefixed { // each value may repeat most of the one before
		decoded := int64(parquet.DeltaByteArray.EstimateDecodeByteArraySize(values))
		return size + decoded, decoded / p.entries(), nil
	}
	for len(values) > 0 {
		length := int64(binary.LittleEndian.Uint32(values))
		longest, values = max(longest, length), values[4+length:]
	}
	return size, longest, nil
}

// unpackValues returns the page's encoded values, without its levels.
func (p *storedPage) unpackValues(c *chunkMemory) (data []byte, err error) {
	data = make([]byte, p.body.Size())
	if _, err := io.ReadFull(p.body, data); err != nil {
		return nil, err
	}
	v2 := &p.DataPageHeaderV2.V
	data = data[v2.RepetitionLevelsByteLength+v2.DefinitionLevelsByteLength:]
	if !v2.IsCompressed.Valid || v2.IsCompressed.V {
		if data, err = parquet.LookupCompressionCodec(c.metadata.Codec).Decode(make([]byte, p.UncompressedPageSize), data); err != nil {
			return nil, err
		}
	}
	for _, most := range []byte{c.primitive.MaxRepetition, c.primitive.MaxDefinition} {
		if p.Type == format.DataPage && most > 0 {
			data = data[4+binary.LittleEndian.Uint32(data):]
		}
	}
	return data, nil
}
