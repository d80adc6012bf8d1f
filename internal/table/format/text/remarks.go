package text

import (
	"bytes"
	"regexp"
	"sync"

	"github.com/skybeam-project/skybeam/internal/table"
)

// remarks are compiled on first use, since few files have the words that call for them.
var remarks = sync.OnceValue(func() (r struct{ status, frame, aboutPositions, modern *regexp.Regexp }) {
	r.status = regexp.MustCompile(table.StatusName + `\W+(OVERFLOW|ERROR)\b[\s"'}]*(.*)`)
	// A pulsar such as B1950+08 is no equinox, and nor is the year 1950 alone.
	r.frame = regexp.MustCompile(`(?i)\b(fk4|b(?:1950|1900|1875|1855))(?:[^-+\w]|$)|(?:equinox|\b(?:ra|dec?) ?\()(?: of)?\W*([bj]?(?:18|19|20)\d\d(?:\.\d+)?)\b`)
	r.aboutPositions = regexp.MustCompile(`(?i)coord|position|equinox|frame|system|radesys|epoch|\b(?:r\.?a|dec)\b|^\W*\w+(?:\.0)?\W*$`)
	r.modern = regexp.MustCompile(`(?i)j2000|icrs|equinox\W*2000\b|(?:precessed|converted|transformed) from (?:b1950(?:\.0)?|fk4)\W*$`)
	return r
})

// statusIn returns what a comment says of the query that made the table, as in VizieR's exports and Gaia's ECSV.
func statusIn(comment []byte) table.Status {
	if bytes.Contains(comment, []byte(table.StatusName)) {
		if m := remarks().status.FindSubmatch(comment); m != nil {
			return table.Status{Value: string(m[1]), Words: string(m[2])}
		}
	}
	return table.Status{}
}

// status returns the first fault that the comments above the table report.
func (h *head) status() table.Status {
	for _, at := range h.comments {
		if status := statusIn(h.text[at:indexOrEnd(h.text, at, h.newline)]); status.IsFault() {
			return status
		}
	}
	return table.Status{}
}

// frameIn returns the frame that a comment or a title gives the table's positions, as Field.Frame has it.
// A line that names J2000 too, as "precessed from B1950 to J2000" does, gives none.
func frameIn(line []byte) string {
	const longest = 300
	has := func(word string) bool { return bytes.Contains(line, []byte(word)) }
	if len(line) > longest || !has("195") && !has("190") && !has("187") && !has("185") && !has("K4") && !has("k4") && !has("uinox") && !has("UINOX") {
		return ""
	}
	r := remarks()
	m := r.frame.FindSubmatch(line)
	switch {
	case m == nil || r.modern.Match(line) || !r.aboutPositions.Match(line):
		return ""
	case m[1] != nil:
		return table.FrameNamed(string(m[1]))
	}
	return table.FrameNamed(string(m[2]))
}

// frameAbove returns the frame that the lines before an offset give.
func (h *head) frameAbove(end int) string {
	for line := range bytes.SplitSeq(h.text[:end], []byte{h.newline}) {
		if frame := frameIn(line); frame != "" {
			return frame
		}
	}
	return ""
}
