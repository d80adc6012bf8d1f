package text

import (
	"slices"
	"strings"

	"github.com/skybeam-project/skybeam/internal/table/textvalue"
)

// resemblesRow tells a first row whose position is mistyped from a title or a header, given a row that is in order.
func resemblesRow(values, row []string) bool {
	if atLeastTwo(values, func(value string) bool { return isNumber(value) || isMistyped(value) }) {
		return true
	}
	hasDate := slices.ContainsFunc(values, func(value string) bool {
		return value != "" && value[0]-'0' < 10 && strings.Count(value, "-")+strings.Count(value, "/") == 2
	})
	for i, value := range values {
		isAngle := isSexagesimal(value) || isMistyped(value) && strings.Contains(value, ":")
		if isAngle && (isSign([]byte(value)) || !hasDate && len(values) <= len(row) && slices.ContainsFunc(row, isNumber)) ||
			len(values) == len(row) && isDecimal([]byte(value)) && isDecimal([]byte(row[i])) {
			return true
		}
	}
	return false
}

func isSexagesimal(value string) bool {
	angle, ok := textvalue.ParseSexagesimal([]byte(value))
	return ok && angle.Step < 1
}

// isMistyped knows such as 00:42:61.8, +40.51.55 and 1O.684.
func isMistyped(value string) bool {
	value = strings.TrimLeft(value, "+-−–")
	digits, marks := 0, 0
	for _, c := range []byte(value) {
		if c-'0' < 10 {
			digits++
		} else if strings.IndexByte(":.; ", c) >= 0 {
			marks++
		}
	}
	return digits >= 4 && marks > 0 && len(value)-digits-marks <= 1 && !strings.ContainsAny(value[:1], "BJ") && !strings.ContainsAny(value, "-/")
}
