package parquet

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/skybeam-project/skybeam/internal/table"
)

// pages walks the headers of a column chunk's pages, and reads only the pages that it is asked for.
type pages struct {
	file      io.ReaderAt
	metadata  *format.ColumnMetaData
	next, end int64
	// ahead is what the last read brought in beyond its need, from aheadAt on. It spares a header a read of its own.
	ahead   []byte
	aheadAt int64
}

// storedPage is a page that has not been read, but for its header.
type storedPage struct {
	format.PageHeader
	offset int64
}

const usualHeader = 512

func (p *pages) open(file io.ReaderAt, c *format.ColumnMetaData) {
	start := cmp.Or(c.DictionaryPageOffset, c.DataPageOffset)
	*p = pages{file: file, metadata: c, next: start, end: start + c.TotalCompressedSize, ahead: p.ahead[:0]}
}

// aheadFrom returns what has already been read from an offset on.
func (p *pages) aheadFrom(offset int64) []byte {
	if offset < p.aheadAt || offset > p.aheadAt+int64(len(p.ahead)) {
		return nil
	}
	return p.ahead[offset-p.aheadAt:]
}

func (p *pages) readAt(dst []byte, offset int64) error {
	known := copy(dst, p.aheadFrom(offset))
	if known == len(dst) {
		return nil
	}
	if n, err := p.file.ReadAt(dst[known:], offset+int64(known)); known+n < len(dst) {
		if err == io.EOF { //nolint:errorlint // a wrapped one is a lost connection
			return table.ErrTruncated
		}
		return err
	}
	return nil
}

// turn sets page to the next one, or returns io.EOF.
func (p *pages) turn(page *storedPage) error {
	if p.next >= p.end || p.metadata.NumValues == 0 {
		return io.EOF
	}
	size, err := p.decodeHeader(page)
	// A header is long only if its statistics are.
	for want := int64(4 << 10); err != nil; want *= 16 {
		if have := int64(len(p.aheadFrom(p.next))); have == p.end-p.next || have > 4*table.MaxRowSize {
			return fmt.Errorf("a page has a bad header: %w", errDamaged)
		}
		length := int(min(want, p.end-p.next))
		more := slices.Grow(p.ahead[:0], length)[:length]
		if err := p.readAt(more, p.next); err != nil {
			return err
		}
		p.ahead, p.aheadAt = more, p.next
		size, err = p.decodeHeader(page)
	}
	page.offset = p.next + int64(size)
	p.next = page.offset + int64(page.CompressedPageSize)
	if page.CompressedPageSize < 0 || p.next > p.end || page.UncompressedPageSize < 0 || page.entries() < 0 ||
		int64(page.UncompressedPageSize) > 2*p.metadata.TotalUncompressedSize+mostPooled || page.isData() && page.entries() > p.metadata.NumValues {
		return fmt.Errorf("a page is larger than its column: %w", errDamaged)
	}
	return nil
}

func (p *pages) decodeHeader(page *storedPage) (size int, err error) {
	page.PageHeader = format.PageHeader{}
	reader := compact.NewReaderFromBytes(p.aheadFrom(p.next))
	err = thrift.NewDecoder(reader).Decode(&page.PageHeader)
	return reader.BytesRead(), err
}

func (p *storedPage) isData() bool { return p.Type == format.DataPage || p.Type == format.DataPageV2 }

func (p *storedPage) entries() int64 {
	return int64(cmp.Or(p.DataPageHeader.V.NumValues, p.DataPageHeaderV2.V.NumValues, p.DictionaryPageHeader.V.NumValues))
}

func (p *storedPage) encoding() format.Encoding {
	if p.Type == format.DictionaryPage {
		return format.Plain
	}
	return cmp.Or(p.DataPageHeader.V.Encoding, p.DataPageHeaderV2.V.Encoding)
}

// unpack returns a page's bytes: any levels that are stored apart, and the rest.
func (p *pages) unpack(page *storedPage, into *held) (levels, rest []byte, err error) {
	size := int(page.CompressedPageSize)
	var stored held
	defer stored.release()
	body := stored.add(size + int(min(usualHeader, p.end-page.offset-int64(size))))
	if err := p.readAt(body, page.offset); err != nil {
		return nil, nil, err
	}
	if page.offset+int64(size) == p.next && len(p.aheadFrom(p.next)) < len(body)-size {
		p.ahead, p.aheadAt = append(p.ahead[:0], body[size:]...), p.next
	}
	if page.CRC != 0 && crc32.ChecksumIEEE(body[:size]) != uint32(page.CRC) {
		return nil, nil, fmt.Errorf("a page fails its checksum: %w", errDamaged)
	}
	v2 := &page.DataPageHeaderV2.V
	apart := int(v2.RepetitionLevelsByteLength) + int(v2.DefinitionLevelsByteLength)
	levels, rest = body[:apart], body[apart:size]
	// A page of only nulls may store no bytes at all.
	isPacked := p.metadata.Codec != format.Uncompressed && (!v2.IsCompressed.Valid || v2.IsCompressed.V) && len(rest) > 0
	if literal := onlyLiteral(rest); isPacked && p.metadata.Codec == format.Snappy && literal != nil {
		isPacked, rest = false, literal
	}
	if !isPacked {
		*into, stored = append(*into, stored...), nil
		return levels, rest, nil
	}
	room := into.add(max(int(page.UncompressedPageSize), apart))
	copy(room, levels)
	if rest, err = parquet.LookupCompressionCodec(p.metadata.Codec).Decode(room[apart:], rest); err != nil && p.metadata.Codec != format.LZO {
		err = fmt.Errorf("a page cannot be unpacked (%w): %w", err, errDamaged)
	}
	return room[:apart], rest, err
}

// onlyLiteral returns the bytes of a Snappy block that could not compress them, and otherwise nil.
func onlyLiteral(block []byte) []byte {
	const literalTag, longest = 0, 60
	size, n := binary.Uvarint(block)
	if n <= 0 || n >= len(block) || block[n]&3 != literalTag || block[n]>>2 < longest {
		return nil
	}
	var length [8]byte
	start := n + 1 + int(block[n]>>2-longest+1)
	copy(length[:], block[n+1:min(start, len(block))])
	if start > len(block) || binary.LittleEndian.Uint64(length[:])+1 != size || uint64(len(block)-start) != size {
		return nil
	}
	return block[start:]
}
