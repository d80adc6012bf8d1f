package tap

import (
	"regexp"
	"strconv"
	"strings"
)

// A name is regular or delimited, and a table's has up to three of them (ADQL 2.0, section 2.1.2).
const (
	regularName = `[A-Za-z][A-Za-z0-9_]*`
	anyName     = `(` + regularName + `|"([^"]|"")+")`
)

var (
	regular   = regexp.MustCompile(`^` + regularName + `$`)
	qualified = regexp.MustCompile(`^` + anyName + `(\.` + anyName + `){0,2}$`)
)

func delimited(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

func literal(text string) string { return `'` + strings.ReplaceAll(text, `'`, `''`) + `'` }

// tableName returns what a user typed as a table's name, and nothing more, whatever is in it.
func tableName(typed string) string {
	if qualified.MatchString(typed) {
		return typed
	}
	return delimited(typed)
}

// spellings returns how each column is written in a query. A name in quotes must have the case that the database
// has, which a result need not show, so it gets them only if it must, or if it is listed with them in TAP_SCHEMA.
func spellings(names, listed []string) map[string]string {
	alike, quoted := map[string]int{}, map[string]string{}
	for _, name := range names {
		alike[strings.ToLower(name)]++
	}
	for _, name := range listed {
		if inner, found := strings.CutPrefix(name, `"`); found {
			inner = strings.ReplaceAll(strings.TrimSuffix(inner, `"`), `""`, `"`)
			quoted[strings.ToLower(inner)] = inner
		}
	}
	spelt := map[string]string{}
	for _, name := range names {
		switch own := quoted[strings.ToLower(name)]; {
		case alike[strings.ToLower(name)] > 1 || own == "" && !regular.MatchString(name):
			spelt[name] = delimited(name)
		case own != "":
			spelt[name] = delimited(own)
		default:
			spelt[name] = name
		}
	}
	return spelt
}

func number(value float64) string { return strconv.FormatFloat(value, 'f', -1, 64) }

// allOf and anyOf join the conditions that are not empty.
func allOf(conditions ...string) string { return joined(conditions, " AND ") }
func anyOf(conditions ...string) string { return joined(conditions, " OR ") }

func joined(conditions []string, by string) string {
	var kept []string
	for _, condition := range conditions {
		if condition != "" {
			kept = append(kept, condition)
		}
	}
	if len(kept) > 1 {
		return "(" + strings.Join(kept, by) + ")"
	}
	return strings.Join(kept, "")
}
