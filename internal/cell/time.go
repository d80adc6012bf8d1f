package cell

import (
	"strings"
	"time"
)

var timeLayouts = []string{time.DateOnly, "2006-01-02T15:04:05", time.RFC3339, "2006-01-02T15:04", "2006-01-02T15:04:05Z07"}

// ParseTime reads an ISO 8601 date, with a time after a T or a space or without. With no zone it is UTC.
func ParseTime(s string) (time.Time, bool) {
	s = strings.Replace(s, " ", "T", 1)
	for _, layout := range timeLayouts {
		if t, err := time.Parse(layout, s); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}
