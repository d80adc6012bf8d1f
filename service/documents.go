package service

import (
	_ "embed"
	"encoding/xml"
	"strings"
	"text/template"
	"time"

	"github.com/skybeam-project/skybeam/service/internal/disk"
)

//go:embed documents.xml
var documentsText string

func parseDocuments() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{"text": asXMLText, "date": isoDate}).Parse(documentsText))
}

func asXMLText(s string) string {
	var text strings.Builder
	_ = xml.EscapeText(&text, []byte(s)) // a Builder takes all
	return text.String()
}

func isoDate(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000Z") }

func (c *call) sendDocument(name string, data any) error {
	return c.spooled(func(spool *disk.Spool) (string, error) {
		return xmlType, c.documents.ExecuteTemplate(spool, name, data)
	})
}

// vosiDocuments are those by which a service of the Virtual Observatory describes itself.
var vosiDocuments = []string{"capabilities", "availability", "tables"}

// vosi sends one of them, for some of the catalogues.
func (c *call) vosi(document string, catalogs []*served) error {
	type capability struct{ Standard, Use, URL string }
	type table struct {
		Name    string
		Columns []column
	}
	data := struct {
		Started      time.Time
		IsLost       bool
		Capabilities []capability
		Tables       []table
	}{Started: c.started}
	for _, s := range catalogs {
		data.Capabilities = append(data.Capabilities, capability{"ivo://ivoa.net/std/ConeSearch", "base", c.base() + "/scs/" + s.Name + "?"})
		data.IsLost = data.IsLost || s.isLost.Load()
		data.Tables = append(data.Tables, table{s.Name, columnsOf(s.now().Fields)})
	}
	beside := c.base() + strings.TrimSuffix(strings.TrimSuffix(c.r.URL.Path, "/"), document)
	for _, name := range vosiDocuments {
		data.Capabilities = append(data.Capabilities, capability{"ivo://ivoa.net/std/VOSI#" + name, "full", beside + name})
	}
	return c.sendDocument(document, data)
}
