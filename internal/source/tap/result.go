package tap

import (
	"context"
	"errors"
	"fmt"
	"html"
	"io"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/table/format/votable"
	"github.com/skybeam-project/skybeam/schema"
	"github.com/skybeam-project/skybeam/schema/option"
)

// result is the rows of a query.
type result struct {
	fields []schema.Field
	rows   schema.Batch
	// isCut says that the query has more rows than these.
	isCut bool
}

// resultBytes is about the most that a result is meant to take in memory. One of twice that is cut.
const resultBytes = 24 << 20

var (
	tableStart  = regexp.MustCompile(`<(\w+:)?TABLE[\s>]`)
	documentEnd = regexp.MustCompile(`</(\w+:)?VOTABLE\s*>`)
	errorInfo   = regexp.MustCompile(`(?s)<(?:\w+:)?INFO\s[^>]*value=["']ERROR["'][^>]*>\s*(?:<!\[CDATA\[(.*?)\]\]>|([^<]*))`)
)

// errorWords returns the text of a VOTable that reports an error, or else "".
func errorWords(document []byte) string {
	found := errorInfo.FindSubmatch(document)
	if found == nil {
		return ""
	}
	words := strings.Join(strings.Fields(string(found[1])+html.UnescapeString(string(found[2]))), " ")
	if words == "" {
		return "the query failed"
	}
	return fmt.Sprintf("%.400s", words)
}

func readResult(ctx context.Context, document io.ReaderAt, size int64) (*result, error) {
	if err := checkDocument(document, size); err != nil {
		return nil, err
	}
	r, err := readRows(ctx, document, size, false)
	if isOverflow(err) {
		r, err = readRows(ctx, document, size, true)
		r.isCut = true
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errBroken, err)
	}
	return r, nil
}

// checkDocument refuses an answer that is no table, or that stops before the place where it could say that rows are missing.
func checkDocument(document io.ReaderAt, size int64) error {
	const looked = 64 << 10
	head, tail := make([]byte, min(size, looked)), make([]byte, min(size, looked))
	_, headErr := document.ReadAt(head, 0)
	_, tailErr := document.ReadAt(tail, size-int64(len(tail)))
	switch words := errorWords(head); {
	case headErr != nil || tailErr != nil:
		return errors.Join(headErr, tailErr)
	case words != "" && !tableStart.Match(head):
		return errRefused(words)
	case size > 0 && !votable.Recognize(head) || strings.Contains(strings.ToLower(string(head[:min(size, 512)])), "<html"):
		return errors.New("its answer is not a VOTable; check that the address before the # is that of a TAP service")
	case !documentEnd.Match(tail):
		return fmt.Errorf("%w: it stops short", errBroken)
	}
	return nil
}

func isOverflow(err error) bool {
	named, ok := errors.AsType[*option.Error](err)
	return ok && slices.Contains(named.Mentions(), option.Mention{Name: option.AcceptOverflow})
}

func readRows(ctx context.Context, document io.ReaderAt, size int64, acceptOverflow bool) (*result, error) {
	r := &result{}
	src, err := table.NewSource(document, size)
	if err != nil {
		return r, err
	}
	src.AcceptOverflow = acceptOverflow
	t, err := votable.Open(src, func([]schema.Field) bool { return true })
	if err != nil {
		return r, err
	}
	r.fields = t.Info().Fields
	r.rows = schema.NewBatch(r.fields)
	columns := make([]int, len(r.fields))
	for i := range columns {
		columns[i] = i
	}
	reader, err := t.Read(t.Parts(math.MaxInt64 / 4)[0], columns)
	if err != nil {
		return r, err
	}
	defer reader.Close()
	for ctx.Err() == nil {
		if _, err := reader.Next(); err == io.EOF { //nolint:errorlint // a wrapped one is a fault
			break
		} else if err != nil {
			return r, err
		}
		if r.rows.Size() > 2*resultBytes {
			r.isCut = true
			break
		}
		for i := range r.rows {
			if err := reader.Append(&r.rows[i], i, r.fields[i].Type, nil); err != nil {
				return r, fmt.Errorf("%s %w", r.fields[i].Name, err)
			}
		}
	}
	return r, context.Cause(ctx)
}

func isNumber(f *schema.Field) bool { return f.Type.IsInteger() || f.Type.IsFloat() }

// numbers returns a column's values, with NaN for those that are null or are not numbers.
func (r *result) numbers(column int) []float64 {
	if !isNumber(&r.fields[column]) {
		return slices.Repeat([]float64{math.NaN()}, r.rows.Len())
	}
	return r.rows[column].AppendFloats(nil, r.fields[column].Type)
}
