package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"slices"

	"github.com/parquet-go/bitpack"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/bitpacked"
	"github.com/parquet-go/parquet-go/format"

	"github.com/skybeam-project/skybeam/schema"
)

// decoded is a page in memory.
type decoded struct {
	held
	// values is those that are not null. A page that refers to the dictionary has indexes instead.
	values                   schema.Column
	indexes                  []int32
	repetitions, definitions []byte
	present                  int
}

func (d *decoded) release() {
	d.held.release()
	*d = decoded{held: d.held}
}

var errShortPage = fmt.Errorf("a page has fewer values than its header says: %w", errDamaged)

// decode reads a page of a primitive.
func (d *decoded) decode(from *pages, page *storedPage, primitive *schema.Primitive) error {
	levels, rest, err := from.unpack(page, &d.held)
	if err != nil {
		return err
	}
	d.present = int(page.entries())
	if page.isData() {
		var stored [2][]byte
		stored[0], stored[1], rest = page.cutLevels(levels, rest, primitive)
		if err := d.decodeLevels(page, stored, primitive); err != nil {
			return err
		}
	}
	switch encoding := page.encoding(); {
	case d.present == 0:
		return nil
	case encoding == format.RLEDictionary || encoding == format.PlainDictionary: //nolint:staticcheck // older files have the second
		d.indexes = schema.Cast[int32](d.add(4 * d.present))
		return eachRun(rest[1:], uint(rest[0]), d.indexes, bitpack.Unpack[int32])
	case encoding == format.RLE && from.metadata.Type == format.Boolean:
		d.values = schema.Column{Width: 1, Data: d.add(d.present)}
		return decodeBits(rest[4:], d.values.Data)
	}
	if err := d.decodeValues(page.encoding(), from.metadata.Type, primitive.Width, rest); err != nil {
		return err
	}
	if d.values.Len() < d.present {
		return errShortPage
	}
	return nil
}

// cutLevels parts the bytes of a data page.
func (p *storedPage) cutLevels(apart, rest []byte, primitive *schema.Primitive) (repetitions, definitions, values []byte) {
	if p.Type == format.DataPageV2 {
		n := p.DataPageHeaderV2.V.RepetitionLevelsByteLength
		return apart[:n], apart[n:], rest
	}
	cut := func(most byte, encoding format.Encoding) (levels []byte) {
		switch {
		case most == 0:
		case encoding == format.RLE:
			end := 4 + int(binary.LittleEndian.Uint32(rest))
			levels, rest = rest[4:end], rest[end:]
		default:
			end := (int(p.entries())*bits.Len8(most) + 7) / 8
			levels, rest = rest[:end], rest[end:]
		}
		return levels
	}
	repetitions = cut(primitive.MaxRepetition, p.DataPageHeader.V.RepetitionLevelEncoding)
	definitions = cut(primitive.MaxDefinition, p.DataPageHeader.V.DefinitionLevelEncoding)
	return repetitions, definitions, rest
}

// decodeLevels leaves no definitions where every value is present.
func (d *decoded) decodeLevels(page *storedPage, stored [2][]byte, primitive *schema.Primitive) (err error) {
	entries, v1 := int(page.entries()), &page.DataPageHeader.V
	decode := func(src []byte, most byte, encoding format.Encoding) ([]byte, error) {
		dst := d.add(entries)
		if isRuns := page.Type == format.DataPageV2 || encoding == format.RLE; isRuns && most == 1 {
			return dst, decodeBits(src, dst)
		} else if isRuns {
			err := eachRun(src, uint(bits.Len8(most)), dst, unpackLevels)
			if err == nil && slices.ContainsFunc(dst, func(level byte) bool { return level > most }) {
				err = fmt.Errorf("a page is nested more deeply than its column: %w", errDamaged)
			}
			return dst, err
		}
		dst, err := (&bitpacked.Encoding{BitWidth: bits.Len8(most)}).DecodeLevels(dst, src)
		return dst[:entries], err
	}
	if primitive.MaxRepetition > 0 {
		if d.repetitions, err = decode(stored[0], primitive.MaxRepetition, v1.RepetitionLevelEncoding); err != nil {
			return err
		}
	}
	allPresent := append(binary.AppendUvarint(make([]byte, 0, 16), uint64(entries)<<1), primitive.MaxDefinition)
	isRLE := page.Type == format.DataPageV2 || v1.DefinitionLevelEncoding == format.RLE
	if primitive.MaxDefinition == 0 || isRLE && bytes.Equal(stored[1], allPresent) || len(stored[1]) == 0 && page.Type == format.DataPageV2 && page.DataPageHeaderV2.V.NumNulls == 0 {
		return nil
	}
	d.definitions, err = decode(stored[1], primitive.MaxDefinition, v1.DefinitionLevelEncoding)
	d.present = bytes.Count(d.definitions, []byte{primitive.MaxDefinition})
	if d.present == entries {
		d.definitions = nil
	}
	return err
}

func (d *decoded) decodeValues(name format.Encoding, physical format.Type, width int, src []byte) (err error) {
	encoding, v := parquet.LookupEncoding(name), &d.values
	v.Width = width
	switch {
	case name == format.Plain && physical == format.Boolean:
		v.Data = d.add(min(d.present, 8*len(src)))
		unpackLevels(v.Data, src, 1)
	case name == format.Plain && physical != format.ByteArray:
		v.Data = src
	case physical == format.ByteArray && name == format.Plain: // the values move up over their lengths
		v.Data, v.Offsets, err = encoding.DecodeByteArray(src, src, schema.Cast[uint32](d.add(4*min(d.present, len(src))+4)))
	case physical == format.ByteArray:
		v.Data, v.Offsets, err = encoding.DecodeByteArray(d.add(encoding.EstimateDecodeByteArraySize(src)), src, nil)
	case physical == format.FixedLenByteArray:
		v.Data, err = encoding.DecodeFixedLenByteArray(d.add(d.present*width), src, width)
	case physical == format.Int32 && name == format.DeltaBinaryPacked:
		// DuckDB takes the differences in 64 bits, where they can be 33 wide. The low half of their sum is right either way.
		var wide []int64
		wide, err = encoding.DecodeInt64(schema.Cast[int64](d.add(8*d.present)), src)
		narrow := schema.Cast[int32](wide)[:len(wide)]
		for i, n := range wide {
			narrow[i] = int32(n)
		}
		v.Data = schema.Cast[byte](narrow)
	case physical == format.Int32:
		v.Data, err = decodeNumbers(d, src, encoding.DecodeInt32)
	case physical == format.Int64:
		v.Data, err = decodeNumbers(d, src, encoding.DecodeInt64)
	case physical == format.Float:
		v.Data, err = decodeNumbers(d, src, encoding.DecodeFloat)
	case physical == format.Double:
		v.Data, err = decodeNumbers(d, src, encoding.DecodeDouble)
	default:
		err = errors.New("a page has an encoding that its type cannot have")
	}
	return err
}

func decodeNumbers[T schema.Number](d *decoded, src []byte, decode func(dst []T, src []byte) ([]T, error)) ([]byte, error) {
	numbers, err := decode(schema.Cast[T](d.add(d.present*d.values.Width)), src)
	return schema.Cast[byte](numbers), err
}
