package table

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/skybeam-project/skybeam/schema"
)

// NameApart names the fields that have no name by their number, as col3, and
// adds _2, _3 and so on to a name that an earlier field has. It returns fields.
func NameApart(fields []schema.Field) []schema.Field {
	taken := make(map[string]bool, len(fields))
	for i := range fields {
		fields[i].Name = strings.ToValidUTF8(fields[i].Name, "\ufffd")
		if fields[i].Name == "" {
			fields[i].Name = fmt.Sprint("col", i+1)
		}
		taken[fields[i].Name] = true
	}
	uses := make(map[string]int, len(fields))
	for i := range fields {
		name := fields[i].Name
		uses[name]++
		if uses[name] == 1 {
			continue
		}
		for taken[fmt.Sprint(name, "_", uses[name])] {
			uses[name]++
		}
		fields[i].Name = fmt.Sprint(name, "_", uses[name])
		taken[fields[i].Name] = true
	}
	return fields
}

// Describe gives fields what a second header says of those of the same names.
func Describe(fields, described []schema.Field) {
	byName := make(map[string]*schema.Field, len(described))
	for i := range described {
		byName[described[i].Name] = &described[i]
	}
	for i := range fields {
		if f, d := &fields[i], byName[fields[i].Name]; d != nil {
			f.Unit, f.UCD, f.Description = cmp.Or(f.Unit, d.Unit), cmp.Or(f.UCD, d.UCD), cmp.Or(f.Description, d.Description)
			f.Epoch, f.Frame, f.Mask = cmp.Or(f.Epoch, d.Epoch), cmp.Or(f.Frame, d.Frame), cmp.Or(f.Mask, d.Mask)
		}
	}
}
