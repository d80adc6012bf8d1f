package bridge

import (
	"bytes"
	"io"
	"slices"
	"strings"

	"github.com/skybeam-project/skybeam/catalog"
	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/table/format/parquet"
	"github.com/skybeam-project/skybeam/schema"
)

// rows is a result on its way to Python. Each column that has a Type follows as three blobs. Then comes
// a Parquet file, which may be empty, with the other columns that Python cannot gather from its own tables.
type rows struct {
	Columns []column `json:"columns,omitempty"`
	Rows    int64    `json:"rows"`

	table   *catalog.Table
	plain   []int // the places in table of the columns that have a Type
	parquet *io.SectionReader
}

type column struct {
	Name        string  `json:"name"`
	Origin      *origin `json:"origin,omitempty"`
	Type        string  `json:"type,omitempty"`
	Unit        string  `json:"unit,omitempty"`
	UCD         string  `json:"ucd,omitempty"`
	Description string  `json:"description,omitempty"`
	Epoch       string  `json:"epoch,omitempty"`
	Frame       string  `json:"frame,omitempty"`
	Shape       []int   `json:"shape,omitempty"`
}

func columnOf(f *schema.Field) column {
	c := column{Name: f.Name, Origin: originOf(f), Unit: f.Unit, UCD: f.UCD, Description: f.Description, Epoch: f.Epoch, Frame: f.Frame, Shape: f.Shape}
	if c.Origin != nil {
		c.Description = originTag.ReplaceAllString(c.Description, "")
	}
	if f.IsDuration {
		c.Unit = "" // its type says it
	}
	return c
}

func isPlain(f *schema.Field) bool {
	return f.Type <= schema.String && !f.IsNested() && !f.IsDuration && f.Logical.Kind == ""
}

// prepare lays out the table, if there is one.
func (r *rows) prepare() error {
	if r.table == nil {
		return nil
	}
	r.Rows = int64(r.table.Len())
	others := catalog.Table{Batches: make([]schema.Batch, len(r.table.Batches))}
	for place, f := range r.table.Fields {
		for i := range f.StandsFor {
			r.Columns = append(r.Columns, columnOf(&f.StandsFor[i]))
		}
		if f.StandsFor == nil && !strings.HasPrefix(f.Name, rowColumn) {
			f.Description = originTag.ReplaceAllString(f.Description, "") // a computed column may take after its source
		}
		c := columnOf(&f)
		if isPlain(&f) {
			c.Type, r.plain = f.Type.String(), append(r.plain, place)
		} else {
			others.Fields = append(others.Fields, f)
			for i, batch := range r.table.Batches {
				others.Batches[i] = append(others.Batches[i], batch[place])
			}
		}
		r.Columns = append(r.Columns, c)
	}
	if others.Fields == nil {
		return nil
	}
	var encoded bytes.Buffer
	err := others.Write(&encoded, ".parquet")
	r.parquet = io.NewSectionReader(bytes.NewReader(encoded.Bytes()), 0, int64(encoded.Len()))
	return err
}

// fromParquet makes the rows those of a job's output.
func (r *rows) fromParquet(file io.ReaderAt, size int64) error {
	src, err := table.NewSource(file, size)
	if err != nil {
		return err
	}
	t, err := parquet.Open(src, nil)
	if err != nil {
		return err
	}
	r.Rows, r.parquet = t.Info().Rows, io.NewSectionReader(file, 0, size)
	for _, f := range t.Info().Fields {
		r.Columns = append(r.Columns, columnOf(&f))
	}
	return nil
}

func (r *rows) write(conn *connection) error {
	if r.Columns == nil {
		return nil
	}
	for _, place := range r.plain {
		r.writeColumn(conn, place)
	}
	if r.parquet == nil {
		conn.writeBlob()
		return nil
	}
	conn.writeLength(r.parquet.Size())
	_, err := io.Copy(conn.w, r.parquet)
	return err
}

// writeColumn writes the values; for text, their offsets, in 64 bits; and if any row is null, a byte for each.
func (r *rows) writeColumn(conn *connection, place int) {
	var values [][]byte
	var offsets []int64
	var nulls []bool
	if r.table.Fields[place].Width() == 0 {
		offsets = make([]int64, 1, r.Rows+1)
	}
	first := 0
	for _, batch := range r.table.Batches {
		c := &batch[place]
		data := c.Data
		if c.Width == 0 {
			data = data[c.Offsets[0]:c.Offsets[c.Len()]]
			shift := offsets[len(offsets)-1] - int64(c.Offsets[0])
			for _, end := range c.Offsets[1:] {
				offsets = append(offsets, shift+int64(end))
			}
		}
		if slices.Contains(c.Nulls, true) {
			nulls = slices.Grow(nulls[:0], int(r.Rows))[:r.Rows]
			copy(nulls[first:first+c.Len()], c.Nulls)
		}
		values, first = append(values, data), first+c.Len()
	}
	conn.writeBlob(values...)
	conn.writeBlob(schema.Cast[byte](offsets))
	conn.writeBlob(schema.Cast[byte](nulls))
}
