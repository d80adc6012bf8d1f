package text

import (
	"bytes"
	"errors"
	"slices"
	"strings"
)

// simbad reads the text that SIMBAD's web pages export, with or without its banner.
func (h *head) simbad() (*header, error) {
	banner := bytes.Contains(h.text[:min(len(h.text), 100)], []byte("SIMBAD4"))
	starts := slices.Concat(h.comments[max(len(h.comments)-1, 0):], h.lines[:min(len(h.lines), 20)])
	for _, at := range starts {
		if line := h.text[at:indexOrEnd(h.text, at, h.newline)]; !bytes.Contains(line, []byte("coord1 (")) || !bytes.ContainsAny(line, "|;\t") {
			continue
		}
		line, next := h.line(at)
		d := h.dialect(line[strings.IndexAny(line, "|;\t")])
		d.Unquoted = true
		names, _, err := h.row(d, at)
		if err != nil {
			return nil, err
		}
		if rule, after := h.line(next); isRule(strings.Split(rule, string(d.Delimiter))) {
			next = after
		}
		found := &header{Layout: Layout{Dialect: d, Start: int64(next), ignored: []string{"======"}}, format: "SIMBAD export", fields: fieldsNamed(names)}
		found.Nulls = slices.Repeat([][]string{{"~"}}, len(names))
		return found, nil
	}
	if banner && bytes.HasPrefix(bytes.TrimSpace(bytes.TrimPrefix(h.text, []byte(byteOrderMark))), []byte("C.D.S.")) {
		return nil, errors.New("it is a page from SIMBAD that has no list of objects with coordinates; ask for a list, or for a VOTable")
	}
	return nil, nil
}
