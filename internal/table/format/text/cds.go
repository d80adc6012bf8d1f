package text

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/schema"
)

// The CDS describes a table byte by byte in a file beside it, and the journals' machine-readable
// tables have the same description at their top (Standards for Astronomical Catalogues, version 2.0).

var cdsPatterns = sync.OnceValue(func() (p struct{ heading, column, remarks, section, ending *regexp.Regexp }) {
	p.heading = regexp.MustCompile(`(?i)^\s*Byte-(?:by|per)-byte Description(?: of files?)?:?(.*)`)
	p.column = regexp.MustCompile(`^\s*(?:(\d{1,7})\s*-\s*)?(\d{1,7})\s+(\d*)([AIFEDaifed])\d+(?:\.\d+)?\s+(\S+)\s+(\S+)\s*(.*)`)
	p.remarks = regexp.MustCompile(`^\*?(?:[\[\]]\S*[\[\]])?\?(?:=(\S*))?[-+]?=?\s*`) // limits, a value for null, and an order
	p.section = regexp.MustCompile(`^\s*Note\b|^\(End\)|^[A-Z][\w ()-]{0,40}:(\s|$)`)
	p.ending = regexp.MustCompile(`(\.\d+)?(\.(gz|bz2|zst))?$`) // a large table is cut into numbered files
	return p
})

var cdsTypes = map[string]schema.Type{"I": schema.Int64, "F": schema.Float64, "E": schema.Float64, "D": schema.Float64, "A": schema.String}

func isDivider(line []byte) bool {
	line = bytes.TrimSpace(line)
	return len(line) >= 6 && (line[0] == '-' || line[0] == '=') && bytes.Count(line, line[:1]) == len(line)
}

// describedAt returns where the first description of a file that matches starts, from an offset on, or -1.
func (h *head) describedAt(at int, matches func(patterns string) bool) int {
	for {
		found := bytes.Index(h.text[at:], []byte("-byte "))
		if found < 0 {
			return -1
		}
		start := bytes.LastIndexByte(h.text[:at+found], h.newline) + 1
		line, next := h.line(start)
		if m := cdsPatterns().heading.FindStringSubmatch(strings.TrimPrefix(line[:min(len(line), 1<<10)], byteOrderMark)); m != nil && matches(m[1]) {
			return next
		}
		at = next
	}
}

func anyFile(string) bool { return true }

// mrt reads a machine-readable table.
func (h *head) mrt() (*header, error) {
	at := h.describedAt(0, anyFile)
	if at < 0 {
		return nil, nil
	}
	if strings.HasPrefix(strings.ToLower(h.src.Name), "readme") || h.describedAt(at, anyFile) >= 0 {
		return nil, errors.New("it is the ReadMe of a CDS catalogue; name the file of a table instead, and keep this one beside it")
	}
	for {
		found, err := h.byteByByte(at)
		if err == nil {
			err = h.skipNotes(found)
		}
		if !errors.Is(err, errIncomplete) {
			return found, err
		} else if err := h.grow(); err != nil {
			return nil, err
		}
	}
}

// skipNotes moves the start of the rows past the sections that follow the description.
func (h *head) skipNotes(found *header) error {
	found.format = "machine-readable table"
	inSection := false
	for at := int(found.Start); at < len(h.text); {
		line, next := h.line(at)
		switch {
		case isDivider([]byte(line)):
			found.Start, inSection = int64(next), false
		case inSection || line == "":
		case cdsPatterns().section.MatchString(line[:min(len(line), 100)]):
			inSection = true
		default:
			return nil
		}
		at = next
	}
	if !h.whole() && len(h.text) < 1<<20 {
		return errIncomplete
	}
	return nil // with no line to close it, the section was a row
}

// cds reads a table that a ReadMe in its folder describes.
func (h *head) cds() (*header, error) {
	if h.src.Beside == nil {
		return nil, nil
	}
	text := h.src.Beside("ReadMe")
	if text == nil {
		return nil, nil
	}
	readMe := &head{text: text, size: int64(len(text)), newline: newlineOf(text)}
	names := []string{h.src.Name, cdsPatterns().ending.ReplaceAllString(h.src.Name, ""), strings.TrimSuffix(h.src.Name, ".gz")}
	at := readMe.describedAt(0, func(patterns string) bool {
		for pattern := range strings.FieldsSeq(strings.ReplaceAll(patterns, ",", " ")) {
			for _, name := range names {
				if matched, _ := path.Match(path.Base(pattern), name); matched {
					return true
				}
			}
		}
		return false
	})
	if at < 0 {
		return nil, nil
	}
	found, err := readMe.byteByByte(at)
	if err != nil {
		return nil, fmt.Errorf("in the ReadMe beside it: %w", err)
	}
	found.format, found.Dialect.Newline = "CDS table", h.newline
	found.Start = int64(len(h.text) - len(bytes.TrimPrefix(h.text, []byte(byteOrderMark))))
	return found, nil
}

// byteByByte reads the columns that follow a description's heading. The header's Start is where they end.
func (h *head) byteByByte(at int) (*header, error) {
	ranges := &byteRanges{}
	found := &header{Layout: h.cutBy(ranges, 0)}
	for at < len(h.text) {
		line, next := h.line(at)
		at, line = next, line[:min(len(line), maxNameSize)]
		m, last := cdsPatterns().column.FindStringSubmatch(line), len(found.fields)-1
		switch {
		case m != nil:
			f := schema.Field{Name: m[6], Type: cdsTypes[strings.ToUpper(m[4])], Nullable: true, Description: strings.TrimSpace(m[7])}
			if m[3] != "" && m[3] != "1" {
				f.Type = schema.String // several numbers
			}
			if strings.Trim(m[5], "-") != "" {
				f.Unit = m[5]
			}
			var nulls []string
			if remarks := cdsPatterns().remarks.FindStringSubmatch(f.Description); remarks != nil {
				f.Description, nulls = f.Description[len(remarks[0]):], remarks[1:]
				if remarks[1] == "-" {
					nulls = []string{"-", "--", "---", "----"}
				}
			}
			first, _ := strconv.Atoi(cmp.Or(m[1], m[2]))
			end, _ := strconv.Atoi(m[2])
			if err := cmp.Or(ranges.add(first-1, end, f.Type != schema.String), table.CheckColumns(last+2)); err != nil {
				return nil, fmt.Errorf("at column %s, %w", f.Name, err)
			}
			found.fields, found.Nulls = append(found.fields, f), append(found.Nulls, nulls)
		case last < 0:
		case isDivider([]byte(line)):
			found.Start = int64(at)
			return found, nil
		case len(found.fields[last].Description) < maxNameSize:
			found.fields[last].Description = strings.TrimSpace(found.fields[last].Description + " " + strings.TrimSpace(line))
		}
	}
	if !h.whole() {
		return nil, errIncomplete
	}
	return nil, errors.New("its byte-by-byte description has no columns, or no line of dashes to end them")
}

// byteRanges cuts lines at the places that a description gives. A line may end early.
type byteRanges struct {
	places   []int // the start and the end of each column
	isNumber []bool
	used     []bool // for each place
	total    int
}

func (b *byteRanges) add(start, end int, isNumber bool) error {
	b.total += end - start
	if start < 0 || end <= start || end > maxQuotedSize || b.total > 4*max(end, len(b.used)) {
		return errors.New("the range of bytes is not possible")
	}
	b.places, b.isNumber = append(b.places, start, end), append(b.isNumber, isNumber)
	b.used = append(b.used, make([]bool, max(end+1-len(b.used), 0))...)
	for i := start; i < end; i++ {
		b.used[i] = true
	}
	return nil
}

func (b *byteRanges) cut(values []span, buf []byte, at, end int) ([]span, error) {
	line := bytes.TrimRight(buf[at:end], " \r")
	if len(line) == 0 || isDivider(line) || bytes.HasPrefix(line, []byte("(End)")) {
		return values, nil
	}
	places := barsByCharacter(b.places, line)
	isDigit := func(i int) bool { return i >= 0 && i < len(line) && line[i]-'0' < 10 }
	for i, isNumber := range b.isNumber {
		start, stop := places[2*i], places[2*i+1]
		switch {
		case !isNumber:
		case isDigit(stop) && isDigit(stop-1) && !b.used[b.places[2*i+1]], isDigit(start-1) && isDigit(start) && !b.used[b.places[2*i]-1]:
			return values, fmt.Errorf("a number runs over bytes %d-%d, which the description gives it; the line may have been moved", b.places[2*i]+1, b.places[2*i+1])
		case end == len(buf) && start < end-at && end-at < stop && !isBlank(buf[end-1]):
			return values, table.ErrTruncated
		}
		values = append(values, trimmedSpan(buf, at+min(start, len(line)), at+min(stop, len(line))))
	}
	return values, nil
}
