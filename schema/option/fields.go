package option

import (
	"fmt"
	"strconv"
	"strings"
)

// Fields is the wording of a Go program: Radius, or catalogue 1's RA "dec".
var Fields Wording = func(m Mention) string {
	name, odd := fieldNames[m.Name]
	for word := range strings.SplitSeq(string(m.Name), "-") {
		if !odd {
			name += strings.ToUpper(word[:1]) + word[1:]
		}
	}
	switch {
	case m.Catalogue > 0:
		name = fmt.Sprintf("catalogue %d's %s", m.Catalogue, name)
	case m.Name == Memory && m.Value != "":
		return "a budget of " + m.Value
	}
	if m.Value == "" {
		return name
	}
	return name + " " + strconv.Quote(m.Value)
}

var fieldNames = map[Name]string{RA: "RA", Motion: "Motion"}
