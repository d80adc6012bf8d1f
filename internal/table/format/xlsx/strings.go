package xlsx

import (
	"archive/zip"
	"errors"
	"io"
	"strconv"
	"sync"

	"github.com/skybeam-project/skybeam/schema"
)

// stringTable has the texts that cells name by number. It is read once, and only as far as the cells have needed it.
type stringTable struct {
	part *zip.File // nil if the workbook has none

	mu     sync.Mutex
	rest   *scanner // which holds only memory, and so is never closed
	values schema.Column
	err    error
}

func (t *stringTable) size() uint64 {
	if t.part == nil {
		return 0
	}
	return t.part.UncompressedSize64
}

var errNoText = damaged(errors.New("a cell names a text that it lacks"))

// replace returns the text of a number, in its memory.
func (t *stringTable) replace(number []byte) ([]byte, error) {
	n, err := strconv.Atoi(string(number))
	if err != nil || n < 0 || t.part == nil {
		return nil, errNoText
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.rest == nil {
		t.values.Reset()
		t.rest, t.err = scan(t.part)
	}
	for t.err == nil && n >= t.values.Len() {
		t.err = t.readOne()
	}
	switch {
	case n < t.values.Len():
		return append(number[:0], t.values.Value(n)...), nil
	case errors.Is(t.err, io.EOF):
		return nil, errNoText
	}
	return nil, t.err
}

func (t *stringTable) readOne() error {
	if err := t.rest.next(); err != nil || !t.rest.opens("si") {
		return err
	}
	data, err := t.rest.appendString(t.values.Data, "si")
	if err == nil {
		t.values.Data = data
		t.values.EndValue()
	}
	return err
}
