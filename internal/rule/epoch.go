package rule

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/skybeam-project/skybeam/internal/cell"
)

const (
	epochForms = "a Julian year, an MJD, a JD or an ISO date"

	daysPerYear = 365.25
	mjdOf2000   = 51544.5
	mjdOfUnix   = 40587
	jdOfMJD     = 2400000.5
)

// yearOf turns a Julian year, an MJD, a JD or YYYYMMDD into a Julian year. From the year 1000
// to 3000, leaving out MJDs before 1867, their ranges do not overlap. Anything else, such as -999, is NaN.
func yearOf(number float64) float64 {
	switch {
	case number >= 1000 && number <= 3000:
		return number
	case number > 1e7:
		if t, err := time.Parse("20060102", strconv.FormatFloat(number, 'f', -1, 64)); err == nil {
			return yearOf(julianDate(t))
		}
		return math.NaN()
	case number > 2.08e6:
		number -= jdOfMJD
	case number < 3000 || number == 9999 || number == 99999:
		return math.NaN()
	}
	if year := 2000 + (number-mjdOf2000)/daysPerYear; year <= 3000 {
		return year
	}
	return math.NaN()
}

func julianDate(t time.Time) float64 {
	return (float64(t.Unix())+float64(t.Nanosecond())/1e9)/86400 + mjdOfUnix + jdOfMJD
}

// parseDate reads J2016.0, B1950 or an ISO date, and returns a number for yearOf.
func parseDate(s string) (float64, bool) {
	s = strings.ToUpper(strings.TrimSpace(s))
	if t, ok := cell.ParseTime(s); ok {
		return julianDate(t), true
	}
	number := strings.TrimLeft(s, "BJDM ")
	n, err := strconv.ParseFloat(number, 64)
	switch strings.TrimSpace(s[:len(s)-len(number)]) {
	case "B":
		const jdOfB1900, tropicalYear = 2415020.31352, 365.242198781
		return jdOfB1900 + (n-1900)*tropicalYear, err == nil
	case "MJD":
		return n + jdOfMJD, err == nil
	case "", "J", "JD":
		return n, err == nil
	}
	return 0, false
}

// ParseEpoch reads a date in any of its forms, and returns the Julian year.
func ParseEpoch(s string) (float64, error) {
	if number, ok := parseDate(s); ok && !math.IsNaN(yearOf(number)) {
		return yearOf(number), nil
	}
	return 0, fmt.Errorf("%q is not %s from the year 1000 to 3000", s, epochForms)
}
