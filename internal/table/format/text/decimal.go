package text

import "regexp"

var (
	// decimal is a number, or a sexagesimal angle, with a fraction.
	decimal   = regexp.MustCompile(`^[-+]?(?:\d+[: hdm°'′]+){0,2}\d+([.,])\d+(?:[eE][-+]?\d+|[s"″])?$`)
	thousands = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}[.,]\d{3}$`)
)

// decimalMarkOf returns the mark that more of the numbers have, or else a point. One such as
// 1,200, whose mark may set off thousands, does not count. Values with the other mark stay text.
func decimalMarkOf(rows [][]string) byte {
	const clearLead = 20
	commas := 0 // less points
	for _, row := range rows {
		if max(commas, -commas) >= clearLead {
			break
		}
		for _, text := range row[:min(len(row), 200)] {
			if m := decimal.FindStringSubmatch(text); m != nil && !thousands.MatchString(text) {
				commas++
				if m[1] == "." {
					commas -= 2
				}
			}
		}
	}
	if commas > 0 {
		return ','
	}
	return '.'
}
