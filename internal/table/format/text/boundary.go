package text

import (
	"errors"

	"github.com/skybeam-project/skybeam/internal/table"
)

// boundary returns the start of a record at or after offset. The parts on both
// sides ask for the same offset, so they meet exactly.
//
// The offset may lie within a quoted value that has newlines, and nothing nearby
// need show it. So the file is read in each way that is possible until the
// readings end a record at the same place, or all but one break the format.
func (t *Table) boundary(offset int64) (int64, error) {
	if offset <= t.Start || offset >= t.src.Size {
		return offset, nil
	}
	stream, err := t.src.Stream(offset)
	if err != nil {
		return 0, err
	}
	defer stream.Close()
	buf := newBuffer()
	defer buf.release()
	for size := chunkSize / 16; size <= 4*table.MaxRowSize; size *= 2 {
		if err := buf.fill(stream, size); err != nil {
			return 0, err
		}
		if at, found := t.Dialect.recordStart(buf.data, buf.final); found {
			return offset + int64(at), nil
		}
	}
	return 0, errNoBoundary
}

var errNoBoundary = errors.New("cannot tell where its rows start: it has a very long row, or quotes that do not pair up")

// recordStart finds a start of a record in buf, which starts anywhere in a file.
func (d *Dialect) recordStart(buf []byte, final bool) (int, bool) {
	// Just after a newline, the file is either between records or within quotes.
	line := indexOrEnd(buf, 0, d.Newline) + 1
	if line >= len(buf) {
		return len(buf), final
	}
	if d.Unquoted {
		return line, true
	}
	var values []span
	step := func(at int, quoted bool) (next int, err error) {
		values, next, err = d.splitRecord(values[:0], buf, at, quoted, final)
		return next, err
	}
	firstInside, err := step(line, true)
	for outside, inside := line, firstInside; err == nil; {
		switch {
		case outside == inside:
			return outside, true
		case inside < outside:
			inside, err = step(inside, false)
		default:
			if outside, err = step(outside, false); err != nil {
				return firstInside, !errors.Is(err, errIncomplete)
			}
		}
	}
	return line, !errors.Is(err, errIncomplete)
}
