package service

import (
	"context"
	"encoding/json"
	"io"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/table/format"
	"github.com/skybeam-project/skybeam/internal/table/textvalue"
	"github.com/skybeam-project/skybeam/schema"
	"github.com/skybeam-project/skybeam/service/internal/disk"
)

const shownRows = 20

// writePreview writes what the page shows of a result. Its values are text, since JavaScript would round a long id.
func writePreview(ctx context.Context, w io.Writer, result rows) error {
	const longestValue = 200
	var report strings.Builder
	if result.report != nil {
		if err := result.report(&report); err != nil {
			return err
		}
	}
	shown := [][]string{}
	for batch := range result.first(ctx, shownRows) {
		for row := range batch.Len() {
			values := make([]string, len(batch))
			for i := range batch {
				if !batch[i].IsNull(row) {
					text := textvalue.FormatterFor(&result.fields[i])(nil, batch[i].Value(row))
					values[i] = string(text[:min(len(text), longestValue)])
				}
			}
			shown = append(shown, values)
		}
	}
	return json.NewEncoder(w).Encode(map[string]any{
		"names": schema.Names(result.fields), "rows": shown, "count": result.count, "summary": result.summary, "report": report.String(),
	})
}

// previewJob sends the first rows of a job's table.
func (c *call) previewJob() error {
	_, file, err := c.openResult(resultID)
	if err != nil {
		return err
	}
	defer file.Close()
	return c.spooled(func(spool *disk.Spool) (string, error) {
		return jsonType, c.inTurn(func(ctx context.Context) error {
			first, err := firstRows(file)
			if err != nil {
				return err
			}
			return writePreview(ctx, spool, first)
		})
	})
}

// firstRows reads a table as it is, since a result need not have a position.
func firstRows(file *os.File) (rows, error) {
	source, err := sourceOf(file)
	if err != nil {
		return rows{}, err
	}
	head, _, err := source.Head(0, 1024)
	if err != nil {
		return rows{}, err
	}
	t, err := format.OpenerFor(head)(source, func([]schema.Field) bool { return true })
	if err != nil {
		return rows{}, err
	}
	first := rows{fields: t.Info().Fields, batches: slices.Values([]schema.Batch{})}
	columns := make([]int, len(first.fields))
	for i := range columns {
		columns[i] = i
	}
	reader, err := t.Read(t.Parts(math.MaxInt32)[0], columns)
	if err != nil {
		return rows{}, err
	}
	defer reader.Close()
	n, err := reader.Next()
	if err == io.EOF { //nolint:errorlint // a Reader returns it as it is
		return first, nil
	}
	batch := schema.NewBatch(first.fields)
	for i := 0; i < len(batch) && err == nil; i++ {
		err = reader.Append(&batch[i], i, first.fields[i].Type, table.AllRows(nil, min(n, shownRows)))
	}
	first.batches = slices.Values([]schema.Batch{batch})
	return first, err
}
