package votable

import (
	"bytes"
	"iter"
	"slices"

	"github.com/skybeam-project/skybeam/internal/table/textvalue"
	"github.com/skybeam-project/skybeam/schema"
)

// appendStrings adds a list of strings, which an array of characters holds padded to one width.
func (c *column) appendStrings(dst, elements *schema.Column, padded iter.Seq[[]byte], unpad func([]byte) []byte) error {
	elements.Reset()
	for text := range padded {
		if err := textvalue.Append(elements, c.as, unpad(text)); err != nil {
			return err
		}
	}
	dst.AppendList(elements, 0, elements.Len())
	return nil
}

// stringsParser reads such a list from TABLEDATA, where the width counts characters and not bytes.
func (c *column) stringsParser() textvalue.Parser {
	var elements schema.Column
	return func(dst *schema.Column, text []byte) error {
		if len(text) == 0 {
			dst.AppendNullList()
			return nil
		}
		var padded [][]byte
		for characters := range slices.Chunk(bytes.Split(text, nil), c.width) {
			padded = append(padded, bytes.Join(characters, nil))
		}
		return c.appendStrings(dst, &elements, slices.Values(padded), func(s []byte) []byte { return bytes.TrimRight(s, " ") })
	}
}
