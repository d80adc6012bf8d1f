package option

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the name that is most like typed, or "" if none is near.
func Nearest(typed string, names []string) (nearest string) {
	const longest = 100 // of a name that someone typed
	least := min(len(typed)/3+1, 3) + 1
	for _, name := range names {
		if len(typed) > longest || len(name) > longest {
			continue
		}
		if edits := levenshtein.ComputeDistance(strings.ToLower(typed), strings.ToLower(name)); edits < least {
			nearest, least = name, edits
		}
	}
	return nearest
}
