package bridge

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"

	"github.com/spf13/pflag"

	"github.com/skybeam-project/skybeam/catalog"
	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/table/format/ecsv"
	"github.com/skybeam-project/skybeam/internal/table/where"
	"github.com/skybeam-project/skybeam/pipelines"
	"github.com/skybeam-project/skybeam/schema"
	"github.com/skybeam-project/skybeam/schema/option"
)

// pythonTable is a table as Python describes it. Its values are asked for as they are needed.
type pythonTable struct {
	Rows    int64
	Columns []pythonColumn
	// System and Equinox are from the FITS header that the table was read with, and Header is the YAML from its Parquet file.
	System, Equinox, Header string
	// InDegrees says that it is made of plain arrays, of which the first two are the position.
	InDegrees bool `json:"in_degrees"`
}

type pythonColumn struct {
	Name, Type, Unit, UCD, Description, Epoch, Frame, Zone string
	Shape                                                  []int
	// Aside says that the rule may use the column, but the result has it only if it is asked for. The parts of a SkyCoord are such.
	Aside bool
	// LabelsRows says that it is in the result's index, so another table's column of its name needs a suffix.
	LabelsRows bool `json:"labels_rows"`
	// ICRS says that the column has been converted, whatever frame its table declares.
	ICRS bool
}

// field gives a column of any type that is not known here one that no rule can use.
func (c *pythonColumn) field() schema.Field {
	f := schema.Field{
		Name: c.Name, Type: schema.TypeNamed(c.Type), Nullable: true,
		Unit: c.Unit, UCD: c.UCD, Description: c.Description, Epoch: c.Epoch, Frame: c.Frame, Shape: c.Shape,
	}
	if scale := slices.Index([]string{"timestamp[ms]", "timestamp[us]", "timestamp[ns]"}, c.Type); scale >= 0 {
		f.Type, f.Logical = schema.Int64, schema.Logical{Kind: schema.Timestamp, Scale: 3 + 3*scale, UTC: c.Zone != ""}
		f.Zone = c.Zone
	} else if c.Type == "date" {
		f.Type, f.Logical.Kind = schema.Int32, schema.Date
	}
	f.Type = cmp.Or(f.Type, schema.Group)
	return f
}

// rowColumn has the number of each row of a pythonTable.
const rowColumn = "_skybeam_row"

// origin is the column of an input that a column of the result is.
// It travels as the end of the description, which a job keeps as well as a request does.
type origin struct {
	Table int `json:"table"`
	Place int `json:"place"`
}

// The places of an input's row numbers, and of a column that is carried only for its name.
const rowNumbers, labels = -1, -2

var originTag = regexp.MustCompile(` ?\[gathered (\d+) (-?\d+)]$`)

func (o origin) mark(f schema.Field) schema.Field {
	f.Description += fmt.Sprintf(" [gathered %d %d]", o.Table, o.Place)
	return f
}

func originOf(f *schema.Field) *origin {
	found := originTag.FindStringSubmatch(f.Description)
	if found == nil {
		return nil
	}
	input, _ := strconv.Atoi(found[1])
	place, _ := strconv.Atoi(found[2])
	return &origin{input, place}
}

func (t *pythonTable) fields() (fields []schema.Field) {
	for i := range t.Columns {
		fields = append(fields, t.Columns[i].field())
	}
	if t.Header != "" {
		described, _ := ecsv.ParseHeader([]byte(t.Header)) // as in a file, the table is whole without it
		table.Describe(fields, described)
	}
	system := table.SystemOf(t.System, t.Equinox)
	for i := range fields {
		f := &fields[i]
		f.Mask = "" // the masks are columns like any other
		if system != "" && !t.Columns[i].ICRS {
			f.Frame = cmp.Or(f.Frame, table.FrameFor(f.Name, system))
		}
	}
	return fields
}

// checkUsable refuses an option that would read a column of input i whose values are never sent.
func (t *pythonTable) checkUsable(i int, set *pflag.FlagSet) error {
	mentions := []option.Mention{option.Where.Of(i + 1), option.Prior.Of(i + 1), {Name: option.Where}, {Name: option.Score}, {Name: option.ID}, {Name: option.Aggregate}}
	for _, m := range mentions {
		flag := set.Lookup(m.Numbered())
		if flag == nil || !flag.Changed {
			continue
		}
		names, _ := where.Names("[" + flag.Value.String() + "]") // the match itself says what is wrong with it
		for _, c := range t.Columns {
			isNamed := slices.Contains(names, c.Name) || slices.Contains(names, fmt.Sprintf("%c.%s", 'a'+min(i, 1), c.Name))
			if isNamed && c.field().Type == schema.Group {
				return option.Errorf("%s cannot use column %s, which has neither numbers, text nor times", m, c.Name)
			}
		}
	}
	return nil
}

// marked returns the fields of input i, each with its origin, and last that of its row numbers, which StandsFor those that were chosen.
func (t *pythonTable) marked(i int, in *pipelines.Input) ([]schema.Field, error) {
	fields, numbers := t.fields(), origin{i, rowNumbers}.mark(schema.Field{Name: rowColumn, Type: schema.Int64})
	all := len(in.Columns) == 0 || slices.Equal(in.Columns, []string{"all"}) && !slices.Contains(schema.Names(fields), "all")
	for place := range fields {
		fields[place] = origin{i, place}.mark(fields[place])
		if all && !t.Columns[place].Aside {
			numbers.StandsFor = append(numbers.StandsFor, fields[place])
		}
	}
	for n := 0; n < len(in.Columns) && !all; n++ {
		place, err := source.Find(fields, in.Columns[n], option.Columns.Of(i+1))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", in.Name, err)
		}
		if !slices.Contains(schema.Names(numbers.StandsFor), fields[place].Name) {
			numbers.StandsFor = append(numbers.StandsFor, fields[place])
		}
	}
	if numbers.StandsFor == nil {
		return nil, fmt.Errorf("%s has no columns", in.Name)
	}
	for place, f := range t.fields() {
		if t.Columns[place].LabelsRows && !slices.Contains(schema.Names(numbers.StandsFor), f.Name) {
			fields[place] = origin{i, labels}.mark(f)
			numbers.StandsFor = append(numbers.StandsFor, fields[place])
		}
	}
	return append(fields, numbers), nil
}

// borrow returns input i as a catalogue that carries only its row numbers.
func (c *call) borrow(ctx context.Context, cmd *command, i int, in pipelines.Input) (*catalog.Catalog, error) {
	fields, err := c.Inputs[i].Table.marked(i, &in)
	if err != nil {
		return nil, err
	}
	in.Path, in.Columns = in.Name, []string{rowColumn}
	conn := c.conn
	fetch := func(dst []*schema.Column, columns []int, start, end int64) error {
		asked := map[string]any{"table": i, "columns": columns, "start": start, "end": end}
		return conn.exchange("fetch", asked, func() (err error) {
			for n := 0; n < len(dst) && err == nil; n++ {
				err = readColumn(conn, dst[n], end-start)
			}
			return err
		})
	}
	borrowed := &catalog.Borrowed{Fields: fields, Rows: c.Inputs[i].Table.Rows, InDegrees: c.Inputs[i].Table.InDegrees, Fetch: fetch}
	if cmd.matches {
		return catalog.ForMatching(borrowed, in, nil)
	}
	return catalog.FromBorrowed(ctx, borrowed, in, nil)
}

// readColumn reads three blobs: the values, the offsets and the nulls.
func readColumn(conn *connection, c *schema.Column, rows int64) (err error) {
	blobs := [][]byte{c.Data, schema.Cast[byte](c.Offsets), schema.Cast[byte](c.Nulls)}
	for i := range blobs {
		if blobs[i], err = conn.readBlob(blobs[i]); err != nil {
			return err
		}
	}
	c.Data, c.Offsets, c.Nulls = blobs[0], schema.Cast[uint32](blobs[1]), schema.Cast[bool](blobs[2])
	if int64(c.Len()) != rows {
		return fmt.Errorf("%d rows were asked for and %d came; the table must not change during a call", rows, c.Len())
	}
	return nil
}

// save has Python write input i to its Path as Parquet. If Python is to gather the result, the file has row numbers and origins too.
func (c *call) save(ctx context.Context, i int, in *pipelines.Input, gathered bool) (err error) {
	fields, asked := c.Inputs[i].Table.fields(), map[string]any{"table": i}
	if gathered {
		if fields, err = c.Inputs[i].Table.marked(i, in); err != nil {
			return err
		}
		chosen := append(schema.Names(fields[len(fields)-1].StandsFor), rowColumn)
		if in.Columns != nil || len(chosen) < len(fields) {
			in.Columns = chosen
		}
		asked["numbers"] = rowColumn
	}
	header, err := ecsv.Header(fields, "")
	if err != nil {
		return err
	}
	asked["header"] = string(header)
	_, err = storage.Put(ctx, in.Path, storage.PutOptions{}, func(w io.Writer) (writing error) {
		reading := c.conn.exchange("save", asked, func() (err error) {
			writing, err = c.conn.copyBlobs(w)
			return err
		})
		return cmp.Or(reading, writing)
	})
	return err
}
