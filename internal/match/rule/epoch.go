package rule

import (
	"fmt"
	"math"

	"github.com/skybeam-project/skybeam/internal/table/textvalue"
)

const epochForms = "a Julian year, an MJD, a JD or an ISO date"

// ParseEpoch reads a date in any of its forms, and returns the Julian year.
func ParseEpoch(s string) (float64, error) {
	if year := textvalue.ParseYear(s); !math.IsNaN(year) {
		return year, nil
	}
	return 0, fmt.Errorf("%q is not %s from the year 1000 to 3000", s, epochForms)
}
