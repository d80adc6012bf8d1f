package json

import (
	"cmp"
	stdjson "encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/schema"
	"github.com/skybeam-project/skybeam/schema/option"
)

// wrapper follows the members around a list of rows, which may show that it is only part of an answer.
type wrapper struct {
	src    *table.Source
	wanted func([]schema.Field) bool
	taken  *sample

	status, message string
	// part says why the rows are not all that the service has.
	part string
}

// readMember reads the value of a member other than the rows.
func (w *wrapper) readMember(d *decoder, key string) error {
	name := strings.ToLower(key)
	if d.PeekKind() == '[' {
		return w.readList(d, key)
	} else if !slices.Contains([]string{"status", "query_status", "msg", "message", "paging", "next"}, name) {
		return d.skipValue()
	}
	value, kind, err := d.readText()
	switch text := fmt.Sprintf("%.200s", value); name {
	case "msg", "message":
		w.message = text
	case "paging": // as MAST writes it
		var paging struct{ Page, PagesFiltered int }
		_ = stdjson.Unmarshal(value, &paging) // a member of another type says nothing
		if paging.PagesFiltered > 1 {
			w.part = fmt.Sprintf("it is page %d of %d", paging.Page, paging.PagesFiltered)
		}
	case "next":
		if kind == '"' && strings.HasPrefix(text, "http") {
			w.part = "it gives the address of a next page"
		}
	default:
		w.status = strings.ToUpper(text)
	}
	return err
}

// readList refuses a second list of rows with positions, unless the user has chosen one.
func (w *wrapper) readList(d *decoder, key string) error {
	_, err := d.ReadToken()
	if first := d.PeekKind(); err == nil && w.src.Choice == "" && (first == '{' || first == '[') {
		other := &sample{declared: w.taken.declared}
		isRows := other.read(d) == nil && len(other.columns) > 0 && (first == '{' || len(other.columns) == len(other.declared))
		if isRows && w.wanted(table.NameApart(other.fields())) {
			return fmt.Errorf("its lists %.40q and %.40q both have positions; choose one by adding #%.40s or #%.40s to the file's name", w.taken.key, key, w.taken.key, key)
		}
	}
	return cmp.Or(err, d.skipTo(1))
}

// checkWhole refuses an answer that says that it lacks rows.
func (w *wrapper) checkWhole() error {
	switch w.status {
	case "ERROR", "FAILED", "EXECUTING":
		return fmt.Errorf("the query that made it did not finish, so rows may be missing (its status is %s: %s); run the query again", w.status, cmp.Or(w.message, "no reason is given"))
	case "OVERFLOW":
		w.part = "its status is OVERFLOW"
	}
	if w.part != "" && !w.src.AcceptOverflow {
		return option.Errorf("it has only some of the query's rows (%s); ask the service for all of them, or pass %s to use those that are there", w.part, option.AcceptOverflow)
	}
	return nil
}
