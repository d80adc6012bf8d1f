package votable

import (
	"bytes"
	"encoding/xml"
	"io"

	"github.com/skybeam-project/skybeam/internal/table"
)

// statusWatch follows what a service says of its query, in the markup around a table.
// STILTS turns the INFO into a PARAM when it copies the table.
type statusWatch struct {
	// fault is the first, since VizieR follows an overflow with an error of its own making.
	fault table.Status
	open  string // the element that gives the fault, until it ends
}

func (w *statusWatch) see(token xml.Token) {
	switch t := token.(type) {
	case xml.StartElement:
		if name := t.Name.Local; (name == "INFO" || name == "PARAM") && !w.fault.IsFault() {
			e := elementOf(t)
			if status := (table.Status{Value: e["value"]}); status.IsFault() && (e["name"] == table.StatusName || e["ID"] == table.StatusName) {
				w.fault, w.open = status, name
			}
		}
	case xml.CharData:
		if w.open != "" && len(w.fault.Words) < 1<<10 {
			w.fault.Words += string(t)
		}
	case xml.EndElement:
		if t.Name.Local == w.open {
			w.open = ""
		}
	}
}

// statusAfter reads the markup that follows a table's rows, up to the next table or the next result.
// Markup that is damaged there says nothing against the rows.
func statusAfter(window []byte, rest io.Reader) table.Status {
	var s scanner
	decoder := s.decoderOf(io.MultiReader(bytes.NewReader(window), rest))
	for left := false; ; {
		token, err := decoder.RawToken()
		if err != nil {
			return s.status.fault
		}
		switch t := token.(type) {
		case xml.EndElement:
			left = left || t.Name.Local == "RESOURCE"
		case xml.StartElement:
			if t.Name.Local == "TABLE" || t.Name.Local == "RESOURCE" && left && elementOf(t)["type"] != "meta" {
				return s.status.fault
			}
		}
		s.status.see(token)
	}
}
