package textvalue

import (
	"math"
	"strconv"
	"strings"
	"time"
)

// DaysPerYear is the length of a Julian year.
const DaysPerYear = 365.25

const (
	mjdOf2000 = 51544.5
	mjdOfUnix = 40587
	jdOfMJD   = 2400000.5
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

// YearOf turns a Julian year, an MJD, a JD or YYYYMMDD into a Julian year. From the year 1000
// to 3000, leaving out MJDs before 1867, their ranges do not overlap. Anything else, such as -999, is NaN.
func YearOf(number float64) float64 {
	switch {
	case number >= 1000 && number <= 3000:
		return number
	case number > 1e7:
		if t, err := time.Parse("20060102", strconv.FormatFloat(number, 'f', -1, 64)); err == nil {
			return YearOf(julianDate(t))
		}
		return math.NaN()
	case number > 2.08e6:
		number -= jdOfMJD
	case number < 3000 || number == 9999 || number == 99999:
		return math.NaN()
	}
	if year := 2000 + (number-mjdOf2000)/DaysPerYear; year <= 3000 {
		return year
	}
	return math.NaN()
}

func julianDate(t time.Time) float64 {
	return (float64(t.Unix())+float64(t.Nanosecond())/1e9)/86400 + mjdOfUnix + jdOfMJD
}

// ParseDate reads J2016.0, B1950 or an ISO date, and returns a number for YearOf.
func ParseDate(s string) (float64, bool) {
	s = strings.ToUpper(strings.TrimSpace(s))
	if t, ok := ParseTime(s); ok {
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

// ParseYear reads a date in any of its forms, and returns the Julian year, or NaN.
func ParseYear(s string) float64 {
	if number, ok := ParseDate(s); ok {
		return YearOf(number)
	}
	return math.NaN()
}
