// Package json reads tables in JSON: records in a list or one to a line, and the answers of services, which wrap such a list.
package json

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/table/format/text"
	"github.com/skybeam-project/skybeam/schema"
)

// Recognize reports whether a file's first bytes are an object, or a list of objects or of lists.
func Recognize(head []byte) bool {
	const blanks = " \t\r\n"
	head = bytes.TrimLeft(bytes.TrimPrefix(head, []byte(byteOrderMark)), blanks)
	if len(head) < 2 {
		return false
	}
	next := bytes.TrimLeft(head[1:], blanks)
	return len(next) > 0 && (head[0] == '{' && bytes.ContainsAny(next[:1], `"}`) || head[0] == '[' && bytes.ContainsAny(next[:1], "{[]"))
}

// place is where a document has its rows.
type place struct {
	// listed says that they are in a list, and wrapped that this is the value of key.
	listed, wrapped bool
	key             string
}

// Open implements table.Opener.
func Open(src *table.Source, wanted func([]schema.Field) bool) (table.Table, error) {
	found, err := findRows(src, wanted)
	if err != nil {
		return nil, explain(err)
	}
	fields := found.fields()
	if len(fields) == 0 {
		return nil, errors.New("it is JSON with no rows, and no list of its columns")
	}
	format, names := "JSON", schema.Names(fields)
	if !found.listed {
		format = "JSON lines"
	}
	around := wrapper{src: src, wanted: wanted, taken: found}
	rows := src.Converted("record", func() (table.Converter, error) { return newConverter(src, found.place, around, names) })
	return text.Converted{Source: rows, Format: format, Memory: 4 * max(found.longest, table.BatchBytes)}.Open(fields)
}

func findRows(src *table.Source, wanted func([]schema.Field) bool) (*sample, error) {
	d, err := newDecoder(src)
	if err != nil {
		return nil, err
	}
	defer d.Close()
	if d.PeekKind() == '{' && !startsWithTwoValues(src) {
		found, err := d.searchMembers(src, wanted)
		if found != nil && (src.Choice != "" || wanted(table.NameApart(found.fields()))) || err != nil {
			return found, err
		}
		return oneRecord(src, found, wanted)
	}
	if !src.Chosen(0, "") {
		return nil, src.NoSuchTable([]string{"#0"})
	}
	s := &sample{place: place{listed: d.PeekKind() == '['}}
	if s.listed {
		_, _ = d.ReadToken() // it was peeked at
	}
	return s, s.read(d)
}

func startsWithTwoValues(src *table.Source) bool {
	d, err := newDecoder(src)
	if err != nil {
		return false
	}
	defer d.Close()
	d.input.left = sampleSize
	return d.SkipValue() == nil && d.PeekKind() == '{'
}

// oneRecord reads a document that is one object, and has no wanted list in it, as one row. Failing that, it returns the other rows.
func oneRecord(src *table.Source, other *sample, wanted func([]schema.Field) bool) (*sample, error) {
	d, err := newDecoder(src)
	if err != nil {
		return nil, err
	}
	defer d.Close()
	s := &sample{}
	err = s.read(d)
	isFlat := err == nil && slices.ContainsFunc(s.columns, func(c column) bool { return !c.nested })
	switch {
	case other != nil && (!isFlat || !wanted(table.NameApart(s.fields()))):
		return other, nil
	case isFlat:
		return s, nil
	}
	return nil, errors.New(`it is JSON with no list of rows; if it has a list or an object for each column, as pandas writes by default, write it with orient="records"`)
}

// searchMembers returns the first list of rows in an object whose fields are wanted, or else the first of all, or nil.
func (d *decoder) searchMembers(src *table.Source, wanted func([]schema.Field) bool) (*sample, error) {
	const mostLists = 20
	var lists []*sample
	var declared []schema.Field
	_, err := d.ReadToken()
	for err == nil && d.PeekKind() == '"' && len(lists) < mostLists {
		var key string
		if key, err = d.readName(); err != nil {
			break
		}
		var list *sample
		hadNames := declared != nil
		switch isList := d.PeekKind() == '['; {
		case slices.Contains([]string{"metadata", "columns", "fields", "info"}, key) && isList && declared == nil:
			declared, err = d.readColumns()
		case isList && (src.Choice == "" || src.Choice == key):
			_, _ = d.ReadToken() // it was peeked at
			if first := d.PeekKind(); first == '{' || first == '[' || first == ']' && key == "data" {
				list = &sample{place: place{true, true, key}}
				lists, err = append(lists, list), list.read(d)
			}
		default:
			err = d.skipValue()
		}
		isNews := err == nil && (list != nil || !hadNames && declared != nil)
		for _, s := range lists {
			s.declared = declared
		}
		if at := slices.IndexFunc(lists, func(s *sample) bool { return isNews && wanted(table.NameApart(s.fields())) }); at >= 0 {
			return lists[at], nil
		}
		err = cmp.Or(err, d.skipTo(1))
	}
	if err == nil && len(lists) < mostLists {
		_, err = d.ReadToken()
	}
	if err == nil && lists == nil && src.Choice != "" {
		err = errors.New("it has no list of rows named " + src.Choice)
	}
	return cmp.Or(append(lists, nil)...), err
}

// explain puts the decoder's errors in the user's terms.
func explain(err error) error {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok && !errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("it is not valid JSON at byte %d: %w", syntax.ByteOffset+1, syntax.Err)
	} else if errors.Is(err, io.ErrUnexpectedEOF) {
		return table.ErrTruncated
	}
	for _, cause := range []error{table.ErrLongRow, table.ErrTruncated} {
		if errors.Is(err, cause) {
			return cause
		}
	}
	return err
}
