package fits

import (
	"fmt"
	"math"
	"strings"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/table/format/ecsv"
	"github.com/skybeam-project/skybeam/internal/table/format/flat"
	"github.com/skybeam-project/skybeam/schema"
)

// layout is how a table is written, which depends on all of its values.
type layout struct {
	fields  []schema.Field
	columns []column
	from    []schema.Type // of each column's values
	longest []int64
	// fullNames has those that were too long, by their columns.
	fullNames map[int]string
	// masked lists the columns of truth values that have nulls. Their masks are the last columns.
	masked            []int
	rowSize, heapSize int64
}

var codes = map[schema.Type]byte{
	schema.Bool: 'L', schema.String: 'A', schema.Float32: 'E', schema.Float64: 'D', schema.Uint8: 'B',
	schema.Int16: 'I', schema.Uint16: 'I', schema.Int32: 'J', schema.Uint32: 'J', schema.Int64: 'K', schema.Uint64: 'K',
}

func newLayout(fields []schema.Field, summaries []flat.Summary) (*layout, error) {
	l := &layout{fields: flat.Fields(fields), fullNames: map[int]string{}}
	for i, s := range summaries {
		f := &l.fields[i]
		c := column{as: flat.Type(f), count: 1, list: f.IsNested()}
		l.from, l.longest = append(l.from, c.as), append(l.longest, s.Longest)
		varying := c.list && (s.Shortest != s.Longest || s.Longest < 2 || s.NullLists && len(f.Shape) == 0)
		if c.as == schema.Uint64 && !c.list && s.NullValues && !s.FitsInt64() {
			const digits = 20 // astropy cannot open a file that has TNULL on such a column
			c.as, s.Longest = schema.String, digits
		}
		if c.as.IsInteger() && !c.chooseInteger(&s, s.NullValues || s.NullLists && !varying) {
			return nil, fmt.Errorf("column %s has nulls, and both of the extreme values that could stand for them in FITS; write Parquet", f.Name)
		}
		c.code = codes[c.as]
		c.element = elementTypes[c.code].size
		switch {
		case c.as == schema.String:
			c.element = int(max(s.Longest, 1))
		case varying:
			c.descriptor, l.heapSize = 4, l.heapSize+s.Elements*int64(c.element)
		case c.list:
			c.count = int(s.Longest)
		}
		if f.Name = printable(f.Name); within(f.Name, longestName) != f.Name {
			l.fullNames[i], f.Name = f.Name, strings.TrimSpace(within(f.Name, cutName))
		}
		l.columns = append(l.columns, c)
	}
	l.addMasks(summaries)
	for i := range l.columns {
		c := &l.columns[i]
		c.offset, c.size = int(l.rowSize), c.count*c.element
		if c.descriptor > 0 {
			if l.heapSize > math.MaxInt32 {
				c.descriptor = 8
			}
			c.size = 2 * c.descriptor
		}
		l.rowSize += int64(c.size)
	}
	return l, nil
}

// astropy refuses a name that does not fit one card. One that is cut leaves room to be numbered.
const (
	longestName = 68
	cutName     = longestName - len("_999")
)

// within cuts a name to a size, in which a quote counts twice.
func within(name string, size int) string {
	for name = name[:min(len(name), size)]; len(name)+strings.Count(name, "'") > size; {
		name = name[:len(name)-1]
	}
	return name
}

// addMasks gives astropy a mask for each column with null truth values, since it reads the standard's null as false.
// It also makes all names differ.
func (l *layout) addMasks(summaries []flat.Summary) {
	for i, s := range summaries {
		if c := l.columns[i]; c.as == schema.Bool && !c.list && s.NullValues && len(l.columns) < maxFields {
			l.masked, l.columns = append(l.masked, i), append(l.columns, c)
			l.fields = append(l.fields, schema.Field{Name: within(l.fields[i].Name, cutName-len(".mask")) + ".mask", Type: schema.Bool})
		}
	}
	table.NameApart(l.fields)
	for n, i := range l.masked {
		l.fields[i].Mask = l.fields[len(summaries)+n].Name
	}
}

// describeMasks writes the comments from which astropy learns of the masks.
func (l *layout) describeMasks(h *cards) error {
	var described []schema.Field
	for _, i := range l.masked {
		described = append(described, schema.Field{Name: l.fields[i].Name, Type: schema.Bool, Mask: l.fields[i].Mask})
	}
	if described == nil {
		return nil
	}
	yaml, err := ecsv.Header(described, "")
	for line := range strings.SplitSeq(astropyBegin+"\n"+string(yaml)+astropyEnd, "\n") {
		for ; len(line) > astropyLine; line = line[astropyLine:] {
			h.line("COMMENT " + line[:astropyLine] + `\`)
		}
		h.line("COMMENT " + line)
	}
	return err
}

// chooseInteger decides the stored type, and if need be a value for null that the column lacks.
// It avoids TZERO on bytes and beside TNULL, which astropy misreads.
func (c *column) chooseInteger(s *flat.Summary, nulls bool) bool {
	wider := map[schema.Type]schema.Type{
		schema.Int8: schema.Int16, schema.Uint8: schema.Int16, schema.Int16: schema.Int32,
		schema.Uint16: schema.Int32, schema.Int32: schema.Int64, schema.Uint32: schema.Int64,
	}
	if c.as == schema.Uint64 && nulls && s.FitsInt64() {
		c.as, c.null, c.hasNull = schema.Int64, math.MinInt64, true
		return true
	} else if c.as == schema.Int8 || (nulls && (c.as == schema.Uint16 || c.as == schema.Uint32)) {
		c.as = wider[c.as]
	}
	if !c.as.IsSigned() && c.as != schema.Uint8 {
		c.flip = 1 << (c.as.Bits() - 1)
	}
	most := int64(math.MaxInt64) >> (64 - c.as.Bits())
	least := -most - 1
	if c.as == schema.Uint8 {
		least, most = 0, math.MaxUint8
	}
	c.hasNull = nulls
	switch {
	case !nulls:
	case s.Least > least && (c.as.IsSigned() || s.Most == most):
		c.null = least
	case s.Most < most:
		c.null = most
	case wider[c.as] != 0:
		c.as = wider[c.as]
		return c.chooseInteger(s, nulls)
	default:
		return false
	}
	return true
}

// header returns an empty primary HDU, and the header of the table.
func (l *layout) header(rows int64, provenance string) ([]byte, error) {
	var h cards
	h.value("SIMPLE", "T")
	h.value("BITPIX", 8)
	h.value("NAXIS", 0)
	h.value("EXTEND", "T")
	h.end()
	h.text("XTENSION", "BINTABLE")
	for i, key := range []string{"BITPIX", "NAXIS", "NAXIS1", "NAXIS2", "PCOUNT", "GCOUNT", "TFIELDS"} {
		h.value(key, []int64{8, 2, l.rowSize, rows, l.heapSize, 1, int64(len(l.columns))}[i])
	}
	for i, c := range l.columns {
		f, key := &l.fields[i], func(stem string) string { return fmt.Sprint(stem, i+1) }
		h.text(key("TTYPE"), f.Name)
		h.text(key(nameKey), l.fullNames[i])
		switch {
		case c.descriptor > 0:
			h.text(key("TFORM"), fmt.Sprintf("1%c%c(%d)", "PQ"[c.descriptor/8], c.code, l.longest[i]))
		case c.code == 'A':
			h.text(key("TFORM"), fmt.Sprint(c.size, "A"))
		default:
			h.text(key("TFORM"), fmt.Sprintf("%d%c", c.count, c.code))
		}
		if c.descriptor == 0 && len(f.Shape) > 1 && table.Product(f.Shape) == c.count {
			h.text(key("TDIM"), strings.NewReplacer("[", "(", " ", ",", "]", ")").Replace(fmt.Sprint(f.Shape)))
		}
		if c.flip != 0 {
			h.value(key("TZERO"), c.flip)
		}
		if c.hasNull {
			h.value(key("TNULL"), c.null)
		}
		h.text(key("TUNIT"), f.Unit)
		h.text(key("TUCD"), f.UCD)
		h.text(key("TCOMM"), f.Description)
		h.text(key(frameKey), f.Frame)
		h.text(key(epochKey), f.Epoch)
	}
	err := l.describeMasks(&h)
	h.text(strings.ToUpper(table.ProvenanceKey), provenance)
	h.end()
	return h, err
}
