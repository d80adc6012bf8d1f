// Package markup finds the tags in XML whose rows are too many for encoding/xml, which is several times slower.
package markup

import (
	"bytes"
	"errors"
)

// ErrIncomplete is the error when some text has no whole tag left.
var ErrIncomplete = errors.New("the row goes on past the window")

// Tag is a start tag, an end tag, or a comment or the like, which has no name.
type Tag struct {
	Name       []byte // without its namespace
	Closing    bool
	Empty      bool
	Start, End int
}

// NextTag finds the first tag at or after data[at].
func NextTag(data []byte, at int) (Tag, error) {
	start := bytes.IndexByte(data[at:], '<')
	if start < 0 {
		return Tag{}, ErrIncomplete
	}
	t := Tag{Start: at + start}
	rest := data[t.Start:]
	size, closer := bytes.IndexByte(rest, '>'), len(">")
	if size > 2 && rest[1] == '!' && rest[2] == '[' {
		size, closer = bytes.Index(rest, []byte("]]>")), len("]]>")
	} else if size > 2 && rest[1] == '!' && rest[2] == '-' {
		size, closer = bytes.Index(rest, []byte("-->")), len("-->")
	}
	if size < 0 {
		return Tag{}, ErrIncomplete
	}
	t.End = t.Start + size + closer
	if rest[1] == '!' || rest[1] == '?' {
		return t, nil
	}
	t.Closing, t.Empty = rest[1] == '/', rest[size-1] == '/'
	first := 1
	if t.Closing {
		first++
	}
	end := first
	for ; end < size && rest[end] > ' ' && rest[end] != '/'; end++ {
		if rest[end] == ':' {
			first = end + 1
		}
	}
	t.Name = rest[first:end]
	return t, nil
}
