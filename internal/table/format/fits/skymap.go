package fits

import (
	"bytes"
	"encoding/binary"
)

// skyMapHeader is that of a whole-sky HEALPix map, as healpy and the HATS libraries read it.
func skyMapHeader(order int) []byte {
	var c cards
	c.value("SIMPLE", "T")
	c.value("BITPIX", 8)
	c.value("NAXIS", 0)
	c.value("EXTEND", "T")
	c.end()
	cells := 12 << (2 * order)
	for _, card := range []struct {
		key   string
		value any
	}{
		{"XTENSION", "BINTABLE"}, {"BITPIX", 8}, {"NAXIS", 2}, {"NAXIS1", 8}, {"NAXIS2", cells}, {"PCOUNT", 0}, {"GCOUNT", 1},
		{"TFIELDS", 1}, {"TTYPE1", "T"}, {"TFORM1", "K"}, {"PIXTYPE", "HEALPIX"}, {"ORDERING", "NESTED"}, {"COORDSYS", "CEL"},
		{"EXTNAME", "xtension"}, {"NSIDE", 1 << order}, {"FIRSTPIX", 0}, {"LASTPIX", cells - 1}, {"INDXSCHM", "IMPLICIT"}, {"OBJECT", "FULLSKY"},
	} {
		if text, is := card.value.(string); is {
			c.text(card.key, text)
		} else {
			c.value(card.key, card.value)
		}
	}
	c.end()
	return c
}

// EncodeSkyMap returns a file with a count for each nested HEALPix cell of an order.
func EncodeSkyMap(order int, counts []int64) []byte {
	file, _ := binary.Append(skyMapHeader(order), binary.BigEndian, counts) // the type has a fixed size
	return append(file, make([]byte, (blockSize-len(file)%blockSize)%blockSize)...)
}

// DecodeSkyMap returns nil unless EncodeSkyMap wrote the file, with that order.
func DecodeSkyMap(order int, file []byte) []int64 {
	data, found := bytes.CutPrefix(file, skyMapHeader(order))
	counts := make([]int64, 12<<(2*order))
	if _, err := binary.Decode(data, binary.BigEndian, counts); err != nil || !found {
		return nil
	}
	return counts
}
