package service

import (
	"slices"
	"strings"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/schema"
)

// clashMark is the start of the suffixes that set apart names that clash, until the reply is made.
const clashMark = "\x00"

// asCDS puts the separation first, as angDist.
func asCDS(result rows, repeatsNames bool) rows {
	var from []int
	var fields []schema.Field
	for at, f := range result.fields {
		if result.isOfPairs && f.Name == "sep_arcsec" { // a catalogue's own has a suffix
			f.Name = "angDist"
			from, fields = slices.Insert(from, 0, at), slices.Insert(fields, 0, f)
			continue
		}
		if repeatsNames {
			f.Name, _, _ = strings.Cut(f.Name, clashMark)
		}
		f.Name = strings.ReplaceAll(f.Name, clashMark, "_")
		from, fields = append(from, at), append(fields, f)
	}
	if !repeatsNames {
		table.NameApart(fields)
	}
	batches := result.batches
	result.fields, result.batches = fields, func(yield func(schema.Batch) bool) {
		chosen := make(schema.Batch, len(from))
		for batch := range batches {
			for i, at := range from {
				chosen[i] = batch[at]
			}
			if !yield(chosen) {
				return
			}
		}
	}
	return result
}

// xmatchTables tells CDS's clients which catalogues there are.
func (c *call) xmatchTables() error {
	if err := c.readParameters(nil); err != nil {
		return err
	}
	names := c.names()
	switch action := c.take("action"); strings.ToLower(action) {
	case "", "getviziertablenames":
		part := strings.ToLower(c.take("select"))
		names = slices.DeleteFunc(names, func(name string) bool { return !strings.Contains(strings.ToLower(name), part) })
		if strings.EqualFold(c.take("responseformat"), "json") {
			return c.sendJSON(names)
		}
		return c.sendText(strings.Join(append(names, ""), "\n"))
	case "getprettynames", "getaliases":
		own := map[string]string{}
		for _, name := range names {
			own[name] = name
		}
		return c.sendJSON(own)
	case "getcollist", "getinfo":
		found, err := c.named("tabName", c.take("tabName"))
		if err != nil {
			return err
		}
		e := found.now()
		return c.sendJSON(map[string]any{"name": found.Name, "prettyName": found.Name, "desc": "", "nbrows": e.Rows, "metadata": columnsOf(e.Fields)})
	default:
		return invalid("action", "action is %.40q; it must be getVizieRTableNames, getColList, getInfo, getPrettyNames or getAliases", action)
	}
}
