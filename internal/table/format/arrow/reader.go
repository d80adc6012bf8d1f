package arrow

import (
	"bytes"
	"fmt"
	"io"
	"slices"

	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/schema"
)

type reader struct {
	*file
	columns []int
	left    []*batch
	batch   *batch
	arrays  []array
	// The table's batch is n rows from first on, within the record batch, which is read step rows at a time.
	first, n, step int

	loaded map[*storedType]*dictionary
	packed []byte
	lz4    *lz4.Reader
	zstd   *zstd.Decoder
}

// dictionary has the values that so many of the file's dictionary batches give.
type dictionary struct {
	values  schema.Column
	upTo    int
	longest int
}

func (f *file) Read(part table.Part, columns []int) (table.Reader, error) {
	return &reader{file: f, columns: columns, left: f.batches[part.Start:part.End], arrays: make([]array, len(columns)), loaded: map[*storedType]*dictionary{}}, nil
}

func (r *reader) Next() (_ int, err error) {
	defer recoverDamage(&err)
	for r.first += r.n; r.batch == nil || r.first == int(r.batch.rows); {
		if len(r.left) == 0 {
			r.n = 0
			return 0, io.EOF
		}
		r.batch, r.left, r.first = r.left[0], r.left[1:], 0
		starts, rowSize := r.batch.starts(r.types), 0
		for n, column := range r.columns {
			if err := r.load(&r.arrays[n], r.types[column], r.batch, &starts[column]); err != nil {
				return 0, err
			} else if r.arrays[n].length != int(r.batch.rows) {
				return 0, damaged("the columns of a record batch differ in length")
			}
			rowSize += r.arrays[n].rowSize()
		}
		r.step = table.RowsPerBatch(int64(rowSize))
	}
	r.n = min(r.step, int(r.batch.rows)-r.first)
	return r.n, nil
}

// load reads the array at a cursor, in the memory of the last.
func (r *reader) load(a *array, t *storedType, b *batch, at *cursor) (err error) {
	node, first := b.nodes[16*at.node:], at.buffer
	n := at.pass(b, t)
	a.storedType, a.length, a.hasNulls = t, int(little.Uint64(node)), little.Uint64(node[8:]) != 0
	a.data = append(a.data, make([][]byte, max(n-len(a.data), 0))...)[:n]
	for i := 0; i < n && err == nil; i++ {
		a.data[i], err = r.readBuffer(a.data[i], b, first+i)
	}
	if a.elements == nil {
		a.elements = make([]array, len(t.children))
	}
	for i := 0; i < len(t.children) && err == nil; i++ {
		err = r.load(&a.elements[i], t.children[i], b, at)
	}
	if t.values != nil && err == nil {
		a.known, err = r.dictionaryOf(t)
	}
	return err
}

func (r *reader) readBuffer(dst []byte, b *batch, n int) ([]byte, error) {
	// The capacity is left at the length, so that a damaged offset cannot reach stale bytes.
	sized := func(old []byte, size int64) []byte {
		if int64(cap(old)) == size {
			return old[:size]
		}
		return make([]byte, size)
	}
	offset, stored, unpacked, err := r.buffer(b, n)
	if err != nil {
		return nil, err
	} else if unpacked < 0 {
		dst = sized(dst, stored)
		return dst, r.readInto(dst, offset)
	}
	dst, r.packed = sized(dst, unpacked), slices.Grow(r.packed[:0], int(stored))[:stored]
	if err := r.readInto(r.packed, offset); err != nil {
		return nil, err
	}
	if err := r.unpack(dst, b.codec); err != nil {
		return nil, damaged(err)
	}
	return dst, nil
}

func (r *reader) unpack(dst []byte, codec int) (err error) {
	const isLZ4 = 0
	if len(dst) == 0 {
		return nil
	} else if codec == isLZ4 {
		if r.lz4 == nil {
			r.lz4 = lz4.NewReader(nil)
		}
		r.lz4.Reset(bytes.NewReader(r.packed))
		_, err = io.ReadFull(r.lz4, dst)
		return err
	}
	if r.zstd == nil {
		if r.zstd, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecodeAllCapLimit(true)); err != nil {
			return err
		}
	}
	unpacked, err := r.zstd.DecodeAll(r.packed, dst[:0])
	if err == nil && len(unpacked) != len(dst) {
		return io.ErrUnexpectedEOF
	}
	copy(dst, unpacked)
	return err
}

// dictionaryOf returns a column's dictionary as it stands at the record batch.
func (r *reader) dictionaryOf(t *storedType) (*dictionary, error) {
	d := r.loaded[t]
	if d == nil {
		d = &dictionary{values: schema.NewColumn(&t.field)}
		r.loaded[t] = d
	}
	for ; d.upTo < r.batch.dictionaries; d.upTo++ {
		b := r.dictionaries[d.upTo]
		if b.id != t.dictionary {
			continue
		} else if !b.isDelta {
			d.values.Reset()
		}
		var values array
		if err := r.load(&values, t.values, b, &cursor{}); err != nil {
			return nil, err
		}
		limit := d.values.Size() + 32*values.bytes() + table.BatchBytes
		for row := range values.length {
			if err := values.appendValue(&d.values, row); err != nil {
				return nil, fmt.Errorf("a value of column %s %w", t.field.Name, err)
			} else if d.values.Size() > limit {
				return nil, damaged("a dictionary repeats its values")
			}
			d.longest = max(d.longest, len(d.values.Value(d.values.Len()-1)))
		}
	}
	return d, nil
}

// maxAppended bounds what one batch of a column may come to, beyond the size of its buffers.
const maxAppended = 4 * table.MaxRowSize

func (r *reader) Append(dst *schema.Column, n int, _ schema.Type, rows []int32) (err error) {
	defer recoverDamage(&err)
	a := &r.arrays[n]
	if a.appendPlain(dst, r.first, r.n, rows) {
		return nil
	}
	primitives, limit := a.field.Primitives(), len(dst.Data)+a.bytes()+maxAppended
	for _, row := range table.AllRows(rows, r.n) {
		if a.children == nil {
			err = a.appendValue(dst, r.first+int(row))
		} else {
			err = a.appendNested(dst, r.first+int(row), primitives, limit)
		}
		if err == nil && len(dst.Data) > limit {
			err = errLongValue // offsets that go back let many rows share one value
		}
		if err != nil {
			return &table.ValueError{Row: int(row), Err: err}
		}
	}
	return nil
}

func (r *reader) Where(row int) string { return fmt.Sprint("row ", r.batch.first+int64(r.first+row)+1) }

func (r *reader) Close() error {
	if r.zstd != nil {
		r.zstd.Close()
	}
	return nil
}
