package rule

import (
	"math"
	"slices"

	"github.com/skybeam-project/skybeam/internal/table/textvalue"
)

// isPlaceholder reports whether the two parts of a row's motion only say that it is missing.
func (m *Motion) isPlaceholder(east, north float64) bool {
	east, north = east/m.Parts[0].Scale, north/m.Parts[1].Scale // as the file has them
	const rounding = 2e-7                                       // of a float32
	isEast := func(value float64) bool { return math.Abs(east-value) <= rounding*math.Abs(value) }
	return isEast(north) && (isEast(-99) || slices.ContainsFunc(textvalue.Placeholders, func(p float64) bool { return isEast(p) || isEast(-p) }))
}
