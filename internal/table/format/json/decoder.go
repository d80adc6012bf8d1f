package json

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/skybeam-project/skybeam/internal/table"
)

const byteOrderMark = "\ufeff"

// decoder reads a file's JSON, of which it holds little more than one row.
type decoder struct {
	*jsontext.Decoder
	*table.Stream
	input *input
	text  []byte
}

func newDecoder(src *table.Source) (*decoder, error) {
	head, _, err := src.Head(0, len(byteOrderMark))
	if err != nil {
		return nil, err
	}
	stream, err := src.Stream(int64(len(head) - len(bytes.TrimPrefix(head, []byte(byteOrderMark)))))
	if err != nil {
		return nil, err
	}
	in := &input{stream: bufio.NewReaderSize(stream, 64<<10), left: table.MaxRowSize}
	return &decoder{Decoder: jsontext.NewDecoder(in, jsontext.AllowDuplicateNames(true)), Stream: stream, input: in}, nil
}

// startRow allows another row's worth of the file to be read.
func (d *decoder) startRow() { d.input.left = table.MaxRowSize }

// readText returns the next value as a table has it, until the next call. A string loses its quotes, and null is empty.
func (d *decoder) readText() ([]byte, jsontext.Kind, error) {
	value, err := d.ReadValue()
	if err != nil {
		return nil, 0, err
	}
	switch value[0] {
	case 'n':
		return nil, 'n', nil
	case '"':
		if bytes.IndexByte(value, '\\') < 0 {
			return value[1 : len(value)-1], '"', nil
		}
		d.text, err = jsontext.AppendUnquote(d.text[:0], value)
		return d.text, '"', err
	case '[', '{':
		d.text = append(d.text[:0], value...)
		err = (*jsontext.Value)(&d.text).Compact()
		return d.text, d.textKind(), err
	}
	if string(bytes.TrimPrefix(value, []byte("-"))) == infinity {
		d.text = append(append(d.text[:0], value[:len(value)-len(infinity)]...), "inf"...)
		return d.text, '0', nil
	}
	return value, '0', nil
}

func (d *decoder) textKind() jsontext.Kind { return jsontext.Value(d.text).Kind() }

func (d *decoder) readName() (string, error) {
	d.startRow()
	name, _, err := d.readText()
	return string(name), err
}

// skipValue passes a value of any size.
func (d *decoder) skipValue() error {
	depth := d.StackDepth()
	if _, err := d.ReadToken(); err != nil {
		return err
	}
	return d.skipTo(depth)
}

// skipTo passes the rest of the lists and objects that are open beyond a depth.
func (d *decoder) skipTo(depth int) (err error) {
	for err == nil && d.StackDepth() > depth {
		d.startRow()
		_, err = d.ReadToken()
	}
	return err
}

var errNoRow = errors.New("it has a value that is neither an object nor a list where a row should be")

// readRow visits the values of the next row, which have no names if it is a list. It returns io.EOF after the last row.
func (d *decoder) readRow(visit func(name []byte) error) error {
	d.startRow()
	opener, err := d.ReadToken()
	if err != nil {
		return err
	}
	kind := opener.Kind()
	if kind == ']' {
		return io.EOF
	} else if kind != '{' && kind != '[' {
		return errNoRow
	}
	for next := d.PeekKind(); next != '}' && next != ']'; next = d.PeekKind() {
		var name []byte
		if kind == '{' {
			if name, _, err = d.readText(); err != nil {
				return err
			}
		}
		if err := visit(name); err != nil {
			return err
		}
	}
	_, err = d.ReadToken()
	return err
}

// infinity is a number of JSON that is as long as the word Infinity.
const infinity = "1e999999"

// pythonWords has, by their first letters, the words that Python writes though they are not JSON, and what takes their place.
var pythonWords = map[byte][2]string{'N': {"NaN", `"" `}, 'I': {"Infinity", infinity}}

// input bounds what the decoder may read, and replaces pythonWords.
type input struct {
	stream          io.Reader
	left            int
	quoted, escaped bool
	word, standIn   string // what is left of them
	err             error
}

// Read repeats any error, since the decoder forgets one that comes with some bytes, or while it peeks.
func (in *input) Read(p []byte) (n int, _ error) {
	if in.err == nil {
		n, in.err = in.read(p)
	}
	return n, in.err
}

func (in *input) read(p []byte) (int, error) {
	if in.left <= 0 {
		return 0, table.ErrLongRow
	}
	n, err := in.stream.Read(p)
	in.left, p = in.left-n, p[:n]
	if !in.escaped && in.word == "" && bytes.IndexByte(p, '\\') < 0 && !mayHave(p, "Na") && !mayHave(p, "In") {
		in.quoted = in.quoted != (bytes.Count(p, []byte(`"`))%2 == 1)
		return n, err
	}
	for i, c := range p {
		if !in.quoted && in.word == "" && (c == 'N' || c == 'I') {
			in.word, in.standIn = pythonWords[c][0], pythonWords[c][1]
		}
		switch {
		case in.escaped:
			in.escaped = false
		case in.word != "" && c == in.word[0]:
			p[i], in.word, in.standIn = in.standIn[0], in.word[1:], in.standIn[1:]
		case in.word != "":
			return 0, errors.New("it has a word such as NaT, where JSON has null")
		case c == '"':
			in.quoted = !in.quoted
		case c == '\\':
			in.escaped = true
		}
	}
	return n, err
}

// mayHave reports whether some text has two letters, or ends with the first.
func mayHave(text []byte, letters string) bool {
	return bytes.Contains(text, []byte(letters)) || bytes.HasSuffix(text, []byte(letters[:1]))
}
