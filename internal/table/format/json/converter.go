package json

import (
	"errors"
	"fmt"
	"io"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/table/format/text"
)

// converter is a table.Converter of the rows at a place.
type converter struct {
	*decoder
	place
	*wrapper
	names  []string
	places map[string]int
	rows   int64
	// values has a row's in the order in which they came, and spans has the place there of each column's.
	values []byte
	spans  [][2]int
}

func newConverter(src *table.Source, at place, around wrapper, names []string) (*converter, error) {
	d, err := newDecoder(src)
	if err != nil {
		return nil, err
	}
	c := &converter{decoder: d, place: at, wrapper: &around, names: names, places: map[string]int{}, spans: make([][2]int, len(names))}
	for i, name := range names {
		c.places[name] = i
	}
	if err := c.enter(); err != nil {
		_ = d.Close()
		return nil, explain(err)
	}
	return c, nil
}

// enter reads up to the first row.
func (c *converter) enter() (err error) {
	if c.listed {
		_, err = c.ReadToken()
	}
	for c.wrapped && err == nil {
		var key string
		if key, err = c.readName(); err == nil && key == c.key && c.PeekKind() == '[' {
			_, err = c.ReadToken()
			break
		} else if err == nil {
			err = c.readMember(c.decoder, key)
		}
	}
	return err
}

// leave checks what follows the last row, and returns io.EOF if all is well.
func (c *converter) leave() error {
	for c.wrapped && c.PeekKind() == '"' {
		key, err := c.readName()
		if err == nil {
			err = c.readMember(c.decoder, key)
		}
		if err != nil {
			return err
		}
	}
	if err := c.checkWhole(); err != nil {
		return err
	} else if err := c.skipTo(0); err != nil {
		return err
	} else if _, err := c.ReadToken(); err != nil {
		return err
	}
	return errors.New("another document follows the first; put each in a file of its own")
}

func (c *converter) Next(dst []byte) ([]byte, error) {
	c.values = c.values[:0]
	clear(c.spans)
	next, isList := 0, false
	err := c.readRow(func(name []byte) error {
		isList = name == nil
		if isList && next == len(c.names) {
			return fmt.Errorf("it has more than %d values", len(c.names))
		} else if !isList && (next == len(c.names) || c.names[next] != string(name)) {
			var found bool
			if next, found = c.places[string(name)]; !found {
				return fmt.Errorf("it has a member %.40q, which none in the first %d MiB has; add it to the first record, as null", name, sampleSize>>20)
			}
		}
		value, _, err := c.readText()
		c.spans[next], c.values = [2]int{len(c.values), len(c.values) + len(value)}, append(c.values, value...)
		next++
		return err
	})
	c.rows++
	if err == io.EOF { //nolint:errorlint // a wrapped one is a lost connection
		return nil, explain(c.leave())
	} else if err == nil && isList && next < len(c.names) {
		err = fmt.Errorf("it has %d values, and there are %d columns", next, len(c.names))
	}
	if err != nil {
		return nil, fmt.Errorf("record %d: %w", c.rows, explain(err))
	}
	for _, s := range c.spans {
		dst = text.AppendValue(dst, c.values[s[0]:s[1]])
	}
	return text.EndRow(dst), nil
}
