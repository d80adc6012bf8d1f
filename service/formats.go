package service

import (
	"context"
	"io"
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/dustin/go-humanize"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/table/format"
	"github.com/skybeam-project/skybeam/internal/table/format/votable"
	"github.com/skybeam-project/skybeam/internal/table/output"
	"github.com/skybeam-project/skybeam/schema"
)

// resultFormat is a value of RESPONSEFORMAT.
type resultFormat struct {
	name      string
	extension format.Extension // empty for one that only the service writes
	mediaType string
	// repeatsNames says that two columns may have one name, as they do in CDS's replies.
	repeatsNames bool
	writer       table.Writer
}

const previewFormat = "preview"

// resultFormats starts with the default.
var resultFormats = sync.OnceValue(func() []resultFormat {
	all := []resultFormat{
		{"votable", ".vot", xmlType, true, nil},
		{"csv", format.CSV, "text/csv; charset=utf-8", true, nil},
		{"tsv", ".tsv", "text/tab-separated-values; charset=utf-8", true, nil},
		{"json", "", jsonType, true, jsonWriter{}},
		{"ecsv", ".ecsv", plainText, false, nil},
		{"fits", ".fits", "application/fits", false, nil},
		{"parquet", format.Parquet, "application/vnd.apache.parquet", false, nil},
		{previewFormat, "", jsonType, false, nil},
	}
	for i, f := range all {
		if f.extension != "" {
			all[i].writer = f.extension.Writer("")
		}
	}
	return all
})

// form is how a client wants its result.
type form struct {
	*resultFormat
	mostRows int64
}

func (f form) isVOTable() bool { return f.name == "votable" }

func (p *parameters) takeForm() (asked form, err error) {
	if asked.mostRows, err = p.takeMostRows(); err != nil {
		return asked, err
	}
	text, all := strings.ToLower(p.take("responseformat")), resultFormats()
	kind, _, _ := strings.Cut(text, ";")
	if text == "" || strings.HasPrefix(kind, "application/x-votable") {
		kind = all[0].name
	}
	at := slices.IndexFunc(all, func(f resultFormat) bool {
		return kind == f.name || kind == f.mediaType || strings.HasPrefix(f.mediaType, kind+";")
	})
	if at < 0 {
		return asked, invalid("responseformat", "RESPONSEFORMAT is %.40q; it must be votable, csv, tsv, json, ecsv, fits or parquet", text)
	}
	asked.resultFormat = &all[at]
	return asked, nil
}

// rows is a result that is yet to be encoded. Each batch is valid until the next.
type rows struct {
	fields    []schema.Field
	count     int64
	batches   iter.Seq[schema.Batch]
	isOfPairs bool
	// summary and report are what the page shows beside the rows.
	summary string
	report  func(io.Writer) error
}

// first returns the batches of up to so many rows. They stop early if ctx ends.
func (r rows) first(ctx context.Context, left int64) iter.Seq[schema.Batch] {
	return func(yield func(schema.Batch) bool) {
		for batch := range r.batches {
			if int64(batch.Len()) > left {
				whole := batch
				batch = schema.NewBatch(r.fields)
				batch.AppendRange(whole, 0, int(left))
			}
			left -= int64(batch.Len())
			if ctx.Err() != nil || !yield(batch) || left == 0 {
				return
			}
		}
	}
}

// overflowHeader marks a result that the client's MAXREC has cut short, in any format.
const overflowHeader = "Skybeam-Overflow"

// encode writes a result. One that passes the server's own limit is refused, since clients overlook an overflow.
func (c *call) encode(ctx context.Context, w io.Writer, asked form, result rows) error {
	const encoderMemory = 8 << 20
	writer, count := asked.writer, result.count
	if asked.mostRows != noMostRows && asked.mostRows < count {
		count = asked.mostRows
		c.w.Header().Set(overflowHeader, "true")
		if asked.isVOTable() {
			writer = votable.Writer{Overflow: true}
		}
	}
	if count > c.config.Limits.Rows {
		return beyond("", "the result has %s rows, and the limit is %s", humanize.Comma(count), humanize.Comma(c.config.Limits.Rows))
	}
	if asked.name == previewFormat {
		return writePreview(ctx, w, result)
	}
	scratch := c.folder.NewSpool()
	defer scratch.Close()
	if err := output.EncodeThrough(w, scratch, writer, result.fields, result.first(ctx, count), encoderMemory); err != nil {
		return err
	}
	return context.Cause(ctx)
}
