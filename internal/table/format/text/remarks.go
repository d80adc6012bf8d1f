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
	r.frame = regexp.MustCompile(`(?i)\b(fk4|b(?:1950|1900|1875|1855))(?:[^-+\w]|$)|` +
		`(?:equinox|\b(?:r\.? ?a\.?|de(?:cl?)?\.?|ascension|declination)\s*[(\[])(?: of)?\W*([bj]?(?:18|19|20)\d\d(?:\.\d+)?)\b|` +
		`\b(?:r\.?a|epoch|coord\w*|positions?)[\s.:=(\[]*(1950)(?:\.0+)?(?:[^-+./\w]|\.?\s*$)|\b(1950)(?:\.0+)?\)? (?:coord|position)|^\W*\((1950)(?:\.0)?\)[\s()\d.]*$`)
	r.aboutPositions = regexp.MustCompile(`(?i)coord|position|equinox|frame|system|radesys|epoch|ascension|\b(?:r\.? ?a|decl?)\b|^[\W\dB]*$|^\W*\w+(?:\.0)?\W*$`)
	r.modern = regexp.MustCompile(`(?i)j2000|icrs|equinox\W*2000\b|(?:precessed|converted|transformed) (?:.* )?to 2000|(?:precessed|converted|transformed) from (?:(?:epoch )?b?1950(?:\.0)?|fk4)(?: coord\w*| positions?)?\W*$`)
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
	if len(line) > longest || !has("19") && !has("18") && !has("K4") && !has("k4") && !has("uinox") && !has("UINOX") {
		return ""
	}
	r := remarks()
	m := r.frame.FindSubmatch(line)
	if m == nil || r.modern.Match(line) || !r.aboutPositions.Match(line) {
		return ""
	}
	return table.FrameNamed(string(bytes.Join(m[1:], nil)))
}

// frameAmong returns the frame that some lines give.
func frameAmong(lines []byte, newline byte) string {
	for line := range bytes.SplitSeq(lines, []byte{newline}) {
		if frame := frameIn(line); frame != "" {
			return frame
		}
	}
	return ""
}
