package service

import (
	"context"
	"embed"
	"net/http"

	"github.com/skybeam-project/skybeam/catalog"
	"github.com/skybeam-project/skybeam/pipelines/info"
)

//go:embed page
var pageFiles embed.FS

// The report, which the page shows in a frame, has its style within it.
const pagePolicy = "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

func (c *call) page() error {
	name := c.r.PathValue("file")
	if name == "" {
		name = "page.html"
	}
	c.w.Header().Set("Content-Security-Policy", pagePolicy)
	c.w.Header().Set("Referrer-Policy", "same-origin")
	http.ServeFileFS(&c.w, c.r, pageFiles, "page/"+name)
	return nil
}

// isFromPage reports whether the client wants refusals and jobs as the page reads them.
func (c *call) isFromPage() bool {
	return c.r.Header.Get("Accept") == "application/vnd.skybeam.page+json"
}

func (c *call) listCatalogs() error {
	type listed struct {
		Name     string   `json:"name"`
		Rows     int64    `json:"rows"`
		Position string   `json:"position"`
		Columns  []column `json:"columns"`
	}
	all := []listed{}
	for _, s := range c.catalogs {
		e := s.now()
		all = append(all, listed{s.Name, e.Rows, e.Position, columnsOf(e.Fields)})
	}
	return c.sendJSON(map[string]any{"catalogues": all, "upload_limit": c.config.Limits.Upload, "needs_token": c.config.Token != ""})
}

// inspect tells the page how an upload would be read. A table whose position is not found is described too.
func (c *call) inspect() error {
	const parameter = "cat1"
	if err := c.readParameters(func(name string) bool { return name == parameter }); err != nil {
		return err
	}
	u, given := c.uploads[parameter]
	if !given {
		return invalid(parameter, "upload a table as %s", parameter)
	}
	reply := map[string]any{}
	err := c.inTurn(func(ctx context.Context) error {
		in := catalog.Input{Path: u.path}
		found, err := info.Run(ctx, in, false)
		if err != nil {
			return err
		}
		reply["format"], reply["rows"], reply["estimated"], reply["columns"] = found.Format, found.Rows, found.Estimated, found.Columns
		if opened, err := catalog.Open(ctx, in, c.matches); err != nil {
			reply["problem"] = c.refusalOf(err, c.uploads).Message
		} else {
			d := opened.Describe()
			reply["ra"], reply["dec"], reply["position"] = d.RA, d.Dec, d.Position
		}
		return nil
	})
	if err != nil {
		return err
	}
	return c.sendJSON(reply)
}
