package tap

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/table/format/parquet"
	"github.com/skybeam-project/skybeam/schema"
)

// Selection is what to fetch of a table.
type Selection struct {
	// Columns include RA and Dec. Nil is all of them.
	Columns []string
	// RA and Dec must be ICRS degrees, unless the Sky is Everything.
	RA, Dec string
	Sky
	// Progress, if set, is told how many queries have been answered, and how many are known to be needed.
	Progress func(done, all int)
}

// Fetch writes the selected rows to a Parquet file: all of them, or else none. Their order depends only on their
// values, and not on the service's order or its limits. Other files are written beside it, with longer names.
func (t *Table) Fetch(ctx context.Context, s Selection, path string) (written storage.Entry, err error) {
	defer t.name(&err)
	f := &fetch{Table: t, Selection: s, path: path, fields: t.first.fields, list: "*"}
	f.chooseColumns()
	f.group, f.ctx = errgroup.WithContext(ctx)
	f.start(s.parts)
	if err := f.group.Wait(); err != nil {
		return written, err
	}
	slices.SortFunc(f.pieces, func(a, b piece) int { return cmp.Compare(a.first, b.first) })
	pieces := make([]table.Piece, len(f.pieces))
	for i, p := range f.pieces {
		pieces[i] = table.Piece{Rows: p.rows, Size: p.Size, CopyTo: func(w io.Writer, offset, size int64) error {
			return storage.CopyRange(ctx, w, p.Path, offset, size)
		}}
	}
	written, err = storage.Put(ctx, path, storage.PutOptions{}, func(w io.Writer) error { return parquet.Writer{}.Join(w, f.fields, pieces) })
	for _, p := range f.pieces {
		_ = storage.RemoveAll(ctx, p.Path) // what is left goes with the folder
	}
	return written, err
}

// fetch is the work of one Fetch.
type fetch struct {
	*Table
	Selection
	path   string
	fields []schema.Field
	list   string // of the columns, in ADQL
	// ra and dec are places in fields.
	ra, dec int
	most    int64 // rows in a result

	ctx   context.Context
	group *errgroup.Group

	lock      sync.Mutex
	pieces    []piece
	done, all int
}

// piece is the rows of one part, in a file.
type piece struct {
	storage.Entry
	first uint64 // key
	rows  int64
}

func (f *fetch) chooseColumns() {
	unwanted := func(field schema.Field) bool { return f.Columns != nil && !slices.Contains(f.Columns, field.Name) }
	if slices.ContainsFunc(f.fields, unwanted) {
		f.fields = slices.DeleteFunc(slices.Clone(f.fields), unwanted)
		var names []string
		for _, field := range f.fields {
			names = append(names, f.spelt[field.Name])
		}
		f.list = strings.Join(names, ", ")
	}
	places := schema.Places(f.fields)
	f.ra, f.dec = places[f.RA], places[f.Dec]
	rowBytes := 16 // for its key and its place in the order
	for i, field := range f.first.fields {
		if !unwanted(field) {
			rowBytes += f.first.rows[i].Size() / max(f.first.rows.Len(), 1)
		}
	}
	f.most = f.mostRows(max(int64(resultBytes/rowBytes), 2))
}

func (f *fetch) start(parts []part) {
	f.report(0, len(parts))
	for _, p := range parts {
		f.group.Go(func() error { return f.fetchPart(p) })
	}
}

func (f *fetch) report(done, added int) {
	f.lock.Lock()
	defer f.lock.Unlock()
	f.done, f.all = f.done+done, f.all+added
	if f.Progress != nil {
		f.Progress(f.done, f.all)
	}
}

// fetchPart starts smaller parts in the place of one that is too long.
func (f *fetch) fetchPart(p part) error {
	ra, dec := f.spelt[f.RA], f.spelt[f.Dec]
	keys, isCut, err := f.fetchWhere(p.condition(ra, dec), p.first, fmt.Sprintf("%x-%d", p.first, p.depth))
	if err != nil || !isCut {
		return err
	}
	if !isNumber(&f.fields[f.ra]) || !isNumber(&f.fields[f.dec]) {
		return errTooMany(len(keys), "the positions, by which it could be divided, are not numbers")
	}
	// The part's other rows are likely to lie where these do.
	smaller := p.appendSmaller(nil, keys, len(keys)/3)
	if len(keys) == 0 || keys[0] == keys[len(keys)-1] || p.depth == deepest {
		return errTooMany(len(keys), "more than that have one position, or none")
	}
	f.start(smaller)
	if p.depth > 0 || p.circles != nil {
		return nil
	}
	f.report(0, 1)
	keys, isCut, err = f.fetchWhere(anyOf(ra+" IS NULL", dec+" IS NULL"), noKey, "none")
	if isCut {
		return errTooMany(len(keys), "more than that have no position")
	}
	return err
}

func errTooMany(rows int, why string) error {
	return fmt.Errorf("the service cuts a result at %d rows, and %s; download the table in another way", rows, why)
}

// fetchWhere adds a piece with the rows that meet a condition, unless they are cut. It returns their keys, in order.
func (f *fetch) fetchWhere(condition string, first uint64, name string) (keys []uint64, isCut bool, err error) {
	from, p := f.from, piece{first: first}
	if condition != "" {
		from += " WHERE " + condition
	}
	err = f.service.query(f.ctx, "SELECT "+f.list+" FROM "+from, f.most, func(r *result) (err error) {
		if !slices.EqualFunc(r.fields, f.fields, func(a, b schema.Field) bool { return a.SameType(&b) }) {
			return errors.New("the service's answers do not all have the same columns; run the job again")
		}
		var order []int32
		keys, order = f.sort(r)
		if isCut = r.isCut; isCut || len(order) == 0 {
			return nil
		}
		p.Entry, err = storage.Put(f.ctx, f.path+"-"+name, storage.PutOptions{}, func(w io.Writer) error { return f.encode(w, r.rows, order) })
		return err
	})
	p.rows = int64(len(keys))
	if err == nil && !isCut {
		isCut, err = f.wasCutSilently(f.ctx, from, p.rows)
	}
	if err != nil {
		return nil, false, err
	}
	if !isCut && p.rows > 0 {
		f.lock.Lock()
		f.pieces = append(f.pieces, p)
		f.lock.Unlock()
	}
	f.report(1, 0)
	return keys, isCut, nil
}

// wasCutSilently counts the rows of a result that is the longest so far, since not every service says that it has a limit.
func (t *Table) wasCutSilently(ctx context.Context, from string, rows int64) (bool, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if rows <= max(t.proven, 0) {
		return false, nil
	}
	counted, err := t.count(ctx, from)
	if err != nil || counted > rows {
		return true, err
	}
	t.proven = rows - 1 // the limit might be just this
	return false, nil
}

// sort returns the rows' keys in order, and the rows in that order. Those with one key go by their values.
func (f *fetch) sort(r *result) (keys []uint64, order []int32) {
	ra, dec := r.numbers(f.ra), r.numbers(f.dec)
	for row := range ra {
		keys, order = append(keys, keyOf(ra[row], dec[row])), append(order, int32(row))
	}
	slices.SortFunc(order, func(a, b int32) int {
		by := cmp.Compare(keys[a], keys[b])
		for i := 0; by == 0 && i < len(r.rows); i++ {
			by = compareValues(&r.rows[i], int(a), int(b))
		}
		return by
	})
	slices.Sort(keys)
	return keys, order
}

// compareValues gives values some fixed order, with nulls last.
func compareValues(c *schema.Column, a, b int) int {
	switch {
	case c.IsNull(a) && c.IsNull(b):
		return 0
	case c.IsNull(a):
		return 1
	case c.IsNull(b):
		return -1
	}
	return bytes.Compare(c.Value(a), c.Value(b))
}

func (f *fetch) encode(w io.Writer, rows schema.Batch, order []int32) error {
	encoder, batch := parquet.Writer{}.NewEncoder(f.fields, resultBytes/2), schema.NewBatch(f.fields)
	encoder.Begin(w)
	for some := range slices.Chunk(order, table.RowsPerBatch(int64(rows.MaxRowSize()))) {
		batch.Reset()
		batch.AppendRows(rows, some)
		if err := encoder.Write(batch); err != nil {
			return err
		}
	}
	return encoder.End()
}
