package textvalue

import (
	"bytes"

	"github.com/skybeam-project/skybeam/schema"
)

// Parser adds to a column the value that some text stands for.
type Parser func(dst *schema.Column, s []byte) error

// ParserFor returns the parser for a field of a declared type, in which the word null, if
// given, is null too. A list, which must be from schema.ListOf, is in JSON or set apart by blanks.
func ParserFor(f *schema.Field, null string) Parser {
	element, isList := f.Element()
	if !isList {
		return func(dst *schema.Column, s []byte) error {
			if null != "" && string(s) == null {
				s = nil
			}
			return appendDeclared(dst, f.Type, s)
		}
	}
	elements, parse := schema.NewColumn(element), ParserFor(element, null)
	return func(dst *schema.Column, s []byte) error {
		if IsNull(s) && (len(s) == 0 || s[0]|' ' != 'n' || s[1]|' ' != 'a') { // a lone NaN is an element
			dst.AppendNullList()
			return nil
		}
		elements.Reset()
		for word := range bytes.FieldsFuncSeq(s, func(c rune) bool { return c <= ' ' || c == ',' || c == '[' || c == ']' }) {
			if err := parse(&elements, word); err != nil {
				return err
			}
		}
		dst.AppendList(&elements, 0, elements.Len())
		return nil
	}
}

// appendDeclared is Append, with the null that VOTable has for a truth value.
func appendDeclared(dst *schema.Column, t schema.Type, s []byte) error {
	if t == schema.Bool && string(s) == "?" {
		s = nil
	}
	return Append(dst, t, s)
}
