package text

import (
	"fmt"
	"regexp"
	"strconv"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/schema"
)

var sextractorColumn = regexp.MustCompile(`^(\d{1,5})\s+([\w.+-]+)\s*(.*?)\s*(?:\[([^\[]*)\])?$`)

// sextractor reads comments that number the columns. A gap in
// the numbers is a vector, whose later elements are named as astropy names them.
func (h *head) sextractor() (*header, error) {
	found := &header{Layout: Layout{Dialect: h.dialect(' '), Start: int64(len(h.text)), Comments: true}, format: "SExtractor"}
	widen := func(n int) {
		vector := found.fields[len(found.fields)-1]
		for i := 1; len(found.fields) < n; i++ {
			element := vector
			element.Name += fmt.Sprint("_", i)
			found.fields = append(found.fields, element)
		}
	}
	for i := range h.comments {
		text := h.comment(i)
		if text == "" || text[0]-'0' > 9 || len(text) > 1<<10 {
			continue
		}
		m := sextractorColumn.FindStringSubmatch(text)
		if m == nil {
			continue
		}
		n, _ := strconv.Atoi(m[1])
		if n <= len(found.fields) || n > table.MaxColumns || (found.fields == nil && n > 1) {
			return nil, nil
		} else if n > 1 {
			widen(n - 1)
		}
		found.fields = append(found.fields, schema.Field{Name: m[2], Type: schema.Text, Nullable: true, Description: m[3], Unit: m[4]})
	}
	if len(found.fields) < 2 {
		return nil, nil
	}
	if len(h.lines) > 0 {
		values, _, _ := h.row(found.Dialect, h.lines[0])
		if !hasNumbers(values) {
			return nil, nil
		}
		widen(len(values))
		found.Start = int64(h.lines[0])
	}
	return found, nil
}
