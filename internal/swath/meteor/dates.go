package meteor

import (
	"math"
	"regexp"
	"time"

	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/internal/swath/orbit"
	"github.com/skybeam-project/skybeam/schema/option"
)

var datePattern = regexp.MustCompile(`(?:^|\D)(20\d\d)[-_.]?(\d\d)[-_.]?(\d\d)(?:[-_T ]?([01]\d|2[0-3])[-_:.h]?([0-5]\d)|\D|$)`)

// timeInName finds a date, and perhaps a time of day, in a file's name or else
// in its folder's, where SatDump puts it.
func timeInName(path string) (t float64, hasClock, found bool) {
	for _, name := range []string{storage.Base(path), storage.Base(storage.Dir(path))} {
		for _, m := range datePattern.FindAllStringSubmatch(name, -1) {
			clock := m[4] + m[5]
			if parsed, err := time.Parse("200601021504", (m[1] + m[2] + m[3] + clock + "0000")[:12]); err == nil {
				return float64(parsed.Unix()), clock != "", true
			}
		}
	}
	return 0, false, false
}

// nearestDay moves a time by whole days to be nearest to another.
func nearestDay(t, near float64) float64 { return t + math.Round((near-t)/orbit.Day)*orbit.Day }

// agree reports whether two units are close enough for neither time to be wild.
func agree(a, b Unit) bool { return math.Abs(nearestDay(a.Time, b.Time)-b.Time) < 20 }

// date gives the units that have only a time of day their date. It is never today's.
// It drops those of the files that cannot be dated, and says why.
func (s *Stream) date(units []Unit, hints *Hints) (kept []Unit, faults []error) {
	kept = units[:0]
	previous := math.NaN() // the last sound time
	for len(units) > 0 {
		file, n, dated := s.fileAt(units[0].First), 0, 0
		for ; n < len(units) && s.fileAt(units[n].First) == file; n++ {
			if units[n].Dated {
				dated++
			}
		}
		own := units[:n]
		units = units[n:]
		if 2*dated > n {
			kept = append(kept, own...)
			continue
		}
		first := 0
		for first+2 < n && (!agree(own[first], own[first+1]) || !agree(own[first], own[first+2])) {
			first++
		}
		if first+2 >= n {
			first = 0
		}
		near, err := startOf(s.Files[file].Path, own[first].Time, previous, hints.Date)
		if err != nil && hints.Unplaced {
			near = dayOf(own[first].Time, previous)
		} else if err != nil {
			faults = append(faults, unplaced{err})
			continue
		}
		for i := range own {
			if !own[i].confirmed {
				own[i].Time = nearestDay(own[i].Time, near)
			}
			if i > max(first, 1) && agree(own[i], own[i-1]) && agree(own[i], own[i-2]) {
				near = own[i].Time
			}
		}
		previous, kept = near, append(kept, own...)
	}
	return kept, faults
}

// startOf returns the time of a file's first line, of which the time of day is known.
func startOf(path string, clock, previous float64, given time.Time) (float64, error) {
	named, hasClock, found := timeInName(path)
	if !given.IsZero() {
		named, hasClock, found = float64(given.Unix()), false, true
	}
	switch next := nearestDay(clock, previous); {
	case !found:
		return 0, option.Errorf("%s: neither the stream nor its name has a date; pass %s, the day in UTC on which it starts",
			storage.Redact(path), option.Date.As("YYYY-MM-DD"))
	case hasClock:
		return nearestDay(clock, named), nil
	case math.Abs(next-previous) < LongestGap && previous >= named && previous < named+orbit.Day+3600:
		return next, nil // one pass in several files may run past midnight
	}
	return named + clock - math.Floor(clock/orbit.Day)*orbit.Day, nil
}

// dayOf puts a time that has no date on the first day of 1970, unless it follows on from the last.
func dayOf(clock, previous float64) float64 {
	if next := nearestDay(clock, previous); math.Abs(next-previous) < LongestGap {
		return next
	}
	return clock - math.Floor(clock/orbit.Day)*orbit.Day
}

// IsDated tells a time from one that dayOf has given.
func IsDated(t time.Time) bool { return t.Year() > 1970 }

// Clock writes a time with its date, if it has one.
func Clock(t time.Time) string {
	if IsDated(t) {
		return t.Format(time.DateTime)
	}
	return t.Format(time.TimeOnly)
}

// Seconds is the inverse of UTC.
func Seconds(t time.Time) float64 { return float64(t.UnixMilli()) / 1e3 }

// UTC turns Unix seconds into a time.
func UTC(seconds float64) time.Time { return time.UnixMilli(int64(math.Round(seconds * 1e3))).UTC() }
