package source

import (
	"fmt"
	"strings"

	"github.com/skybeam-project/skybeam/schema"
	"github.com/skybeam-project/skybeam/schema/option"
)

// Find returns the field of a name that was given by an option. Case matters only where it must.
func Find(fields []schema.Field, name string, by option.Mention) (int, error) {
	name = strings.TrimSpace(name)
	var alike []int
	for i := range fields {
		if fields[i].Name == name {
			return i, nil
		}
		if strings.EqualFold(fields[i].Name, name) {
			alike = append(alike, i)
		}
	}
	if len(alike) == 1 {
		return alike[0], nil
	}
	guess := ""
	if near := option.Nearest(name, schema.Names(fields)); near != "" {
		guess = " (did you mean " + near + "?)"
	}
	return 0, option.Errorf("it has no column %q, which %s names%s; its columns are %s", name, by, guess, list(schema.Names(fields)))
}

// list joins names for a message, leaving out those past a screenful.
func list(names []string) string {
	const most = 40
	text := strings.Join(names[:min(len(names), most)], ", ")
	if len(names) > most {
		text += fmt.Sprintf(" and %d more", len(names)-most)
	}
	return strings.Join(strings.Fields(text), " ")
}
