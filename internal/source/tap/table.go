package tap

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/schema"
)

// Format is what a summary calls such a table.
const Format = "TAP"

// Table is a table of a service. Its errors name it.
type Table struct {
	service *service
	from    string // its name in a query
	spelt   map[string]string
	first   *result
	limit   int64 // on the rows of a result, or 0

	mu sync.Mutex
	// proven is the most rows that the service is known to send without cutting them silently.
	proven int64
}

// Open asks for a table's columns and its first rows.
func Open(ctx context.Context, address string) (_ *Table, err error) {
	at, name, err := parse(address)
	if err != nil {
		return nil, err
	}
	t := &Table{service: newService(at, storage.Redact(address)), from: tableName(name)}
	defer t.name(&err)
	if t.limit, err = t.service.rowLimit(ctx); err != nil {
		return nil, err
	}
	const firstRows = 100
	if t.first, err = t.ask(ctx, fmt.Sprintf("SELECT TOP %d * FROM %s", firstRows, t.from), firstRows); err != nil {
		return nil, err
	}
	t.proven = int64(t.first.rows.Len()) - 1 // these too may have been cut
	t.spelt = spellings(schema.Names(t.first.fields), t.listedColumns(ctx, name))
	return t, context.Cause(ctx)
}

func (t *Table) name(err *error) {
	if *err != nil && !errors.Is(*err, context.Canceled) {
		*err = fmt.Errorf("%s: %w", t.service.name, *err)
	}
}

// mostRows is what to ask for, where so many rows are wanted.
func (t *Table) mostRows(wanted int64) int64 {
	if t.limit > 0 {
		return min(wanted, t.limit)
	}
	return wanted
}

func (t *Table) ask(ctx context.Context, adql string, rows int64) (answer *result, err error) {
	err = t.service.query(ctx, adql, t.mostRows(rows), func(r *result) error {
		answer = r
		return nil
	})
	return answer, err
}

// listedColumns returns the names that TAP_SCHEMA gives in quotes, if it can be read. Without them most queries still work.
func (t *Table) listedColumns(ctx context.Context, name string) (names []string) {
	where := anyOf("table_name = "+literal(name), "table_name = "+literal(t.from))
	r, err := t.ask(ctx, "SELECT column_name FROM TAP_SCHEMA.columns WHERE "+allOf(where, `column_name LIKE '"%'`), table.MaxColumns)
	for row := 0; err == nil && row < r.rows.Len(); row++ {
		names = append(names, string(r.rows[0].Value(row)))
	}
	return names
}

// First returns the table's columns with some of its rows, and about their bytes.
func (t *Table) First() (_ table.Table, bytes int64) {
	info := table.Info{Format: Format, Fields: slices.Clone(t.first.fields), Rows: int64(t.first.rows.Len())}
	return table.InMemory(info, []schema.Batch{t.first.rows}), int64(t.first.rows.Size())
}

// Count returns the table's rows. Unless most is 0 it stops counting there, which spares the service a large table.
func (t *Table) Count(ctx context.Context, most int64) (rows int64, err error) {
	defer t.name(&err)
	if most == 0 {
		return t.count(ctx, t.from)
	}
	return t.count(ctx, fmt.Sprintf("(SELECT TOP %d %s FROM %s) AS q", most, t.spelt[t.first.fields[0].Name], t.from))
}

func (t *Table) count(ctx context.Context, from string) (int64, error) {
	values, err := t.oneRow(ctx, []string{"COUNT(*)"}, from)
	if err != nil {
		return 0, err
	}
	if !(values[0] >= 0) {
		return 0, errors.New("the service's count of the rows is not a number")
	}
	return int64(values[0]), nil
}

// oneRow returns the values of some aggregates, with NaN for null.
func (t *Table) oneRow(ctx context.Context, aggregates []string, from string) (values []float64, err error) {
	for i := range aggregates {
		aggregates[i] += fmt.Sprint(" AS v", i)
	}
	r, err := t.ask(ctx, "SELECT "+strings.Join(aggregates, ", ")+" FROM "+from, 2)
	if err != nil {
		return nil, err
	}
	if r.rows.Len() != 1 || len(r.fields) != len(aggregates) {
		return nil, fmt.Errorf("the service sent %d rows of %d columns, for one row of %d", r.rows.Len(), len(r.fields), len(aggregates))
	}
	for column := range r.fields {
		values = append(values, r.numbers(column)[0])
	}
	return values, nil
}

// Ranges returns those of the named columns that have finite numbers. That of a column with only nulls is 0 to 0.
func (t *Table) Ranges(ctx context.Context, names []string) (ranges map[string]schema.Range, err error) {
	defer t.name(&err)
	places := schema.Places(t.first.fields)
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		at, has := places[name]
		return !has || !isNumber(&t.first.fields[at])
	})
	if len(names) == 0 {
		return nil, nil
	}
	var aggregates []string
	for _, name := range names {
		aggregates = append(aggregates, "MIN("+t.spelt[name]+")", "MAX("+t.spelt[name]+")")
	}
	values, err := t.oneRow(ctx, aggregates, t.from)
	if err != nil {
		return nil, err
	}
	ranges = map[string]schema.Range{}
	for i, name := range names {
		switch least, greatest := values[2*i], values[2*i+1]; {
		case math.IsNaN(least) && math.IsNaN(greatest):
			ranges[name] = schema.Range{}
		case greatest-least <= math.MaxFloat64: // PostgreSQL's greatest is NaN if any is
			ranges[name] = schema.Range{Least: least, Greatest: greatest}
		}
	}
	return ranges, nil
}
