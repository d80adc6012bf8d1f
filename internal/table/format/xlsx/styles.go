package xlsx

import (
	"archive/zip"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

// style is what a cell's number stands for. A spreadsheet stores a date as days, and a typed 12:30:45 as part of a day.
type style byte

const (
	plain style = iota
	date
	clock
)

// literals are the parts of a number format that say nothing of its sort: text, colours and conditions.
var literals = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]hms][^\]]*\]|\[magenta\]|general`)
})

func styleOf(code string) style {
	switch code = literals().ReplaceAllString(strings.ToLower(code), ""); {
	case strings.ContainsAny(code, "yd"):
		return date
	case strings.ContainsAny(code, "hs"):
		return clock
	}
	return plain
}

// readStyles returns the style of each format that a cell may name.
func readStyles(part *zip.File) (styles []style, err error) {
	const most = 1 << 16
	formats := map[int]style{14: date, 15: date, 16: date, 17: date, 22: date, 18: clock, 19: clock, 20: clock, 21: clock, 45: clock, 46: clock, 47: clock}
	ofCells := false
	err = each(part, func(s *scanner) error {
		switch id, _ := strconv.Atoi(s.attribute("numFmtId")); {
		case s.opens("numFmt") && styles == nil && id >= 0 && id < most:
			formats[id] = styleOf(fmt.Sprintf("%.255s", s.attribute("formatCode")))
		case string(s.tag.Name) == "cellXfs":
			ofCells = !s.tag.Closing
		case s.opens("xf") && ofCells && len(styles) < most:
			styles = append(styles, formats[id])
		}
		return nil
	})
	return styles, err
}

// appendStyled writes a number of days as its style shows it. A clock goes on past 24 hours, since it may be a Dec.
func (w *workbook) appendStyled(dst []byte, days float64, s style) []byte {
	const microsecondsPerDay = 86400e6
	if s == clock || days < 4 { // the first days of 1900 are what a program makes of a Dec such as 41:16:09
		if days < 0 {
			dst = append(dst, '-')
		}
		n := int64(math.Round(math.Abs(days) * microsecondsPerDay))
		dst = fmt.Appendf(dst, "%02d:%02d:", n/3600e6, n/60e6%60)
		return time.UnixMicro(n).UTC().AppendFormat(dst, "05.999999")
	}
	start := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	if w.from1904 {
		start = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	}
	moment := time.UnixMilli(start.UnixMilli() + int64(math.Round(days*microsecondsPerDay/1e3))).UTC()
	if days == math.Trunc(days) {
		return moment.AppendFormat(dst, time.DateOnly)
	}
	return moment.AppendFormat(dst, "2006-01-02T15:04:05.999")
}
