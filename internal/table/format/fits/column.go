package fits

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/schema"
)

// column is how one field of a table is stored.
type column struct {
	offset, size int  // within a row
	code         byte // the letter for an element's type
	count        int  // elements in a row, if they are stored there
	descriptor   int  // else the size of the two numbers that place them in the heap
	mostRepeats  int  // of an array in the heap, if the header says
	element      int  // bytes of an element
	as           schema.Type
	list         bool
	ascii        *asciiForm // nil in a binary table

	flip        uint64 // the sign bit, where TZERO only moves integers to the other signedness
	scale, zero float64
	null        int64
	hasNull     bool
}

var elementTypes = map[byte]struct {
	size      int
	as, other schema.Type // other is the type with the sign bit flipped
}{
	'L': {1, schema.Bool, 0}, 'X': {1, schema.Bool, 0}, 'A': {1, schema.String, 0},
	'B': {1, schema.Uint8, schema.Int8}, 'I': {2, schema.Int16, schema.Uint16},
	'J': {4, schema.Int32, schema.Uint32}, 'K': {8, schema.Int64, schema.Uint64},
	'E': {4, schema.Float32, 0}, 'D': {8, schema.Float64, 0},
	'C': {4, schema.Float32, 0}, 'M': {8, schema.Float64, 0}, // complex: a list of two
}

var (
	formPattern = regexp.MustCompile(`^(\d{0,8})([PQ]?)([LXABIJKEDCM])(?:\((\d{1,8})\))?`)
	numbers     = regexp.MustCompile(`\d{1,8}`)
)

// parseColumn reads the keywords of column n, counted from 1.
func parseColumn(h *header, n, offset int) (column, schema.Field, error) {
	keyword := func(stem string) string { return h.of(stem, n) }
	form := formPattern.FindStringSubmatch(strings.ToUpper(keyword("TFORM")))
	if form == nil {
		return column{}, schema.Field{}, fmt.Errorf("its header has TFORM%d = %q, which is not a type of column", n, keyword("TFORM"))
	}
	repeat, _ := strconv.Atoi(cmp.Or(form[1], "1"))
	kind := elementTypes[form[3][0]]
	c := column{offset: offset, code: form[3][0], element: kind.size, as: kind.as}
	c.count, c.size = c.extent(repeat)
	var shape []int
	for _, text := range numbers.FindAllString(keyword("TDIM"), table.MaxNesting) {
		length, _ := strconv.Atoi(text)
		shape = append(shape, length)
	}
	switch {
	case form[2] != "" && repeat > 0:
		c.descriptor = map[string]int{"P": 4, "Q": 8}[form[2]]
		c.mostRepeats, _ = strconv.Atoi(form[4])
		c.size, c.list, shape = 2*c.descriptor, c.code != 'A', nil
	case c.code == 'A' && len(shape) > 1 && shape[0] > 0:
		c.element, c.count, c.list, shape = shape[0], repeat/shape[0], true, shape[1:]
	case c.code == 'A':
		c.element, c.count = repeat, 1
	default:
		c.list = c.count != 1
	}
	if err := c.parseScaling(h, n, kind.other); err != nil {
		return column{}, schema.Field{}, err
	}

	field := schema.Field{Type: c.as, Nullable: c.hasNull || c.code == 'L' || c.as.IsFloat()}
	if c.list {
		field = schema.ListOf("", c.as)
		field.Shape = shape
		if c.descriptor == 0 && (shape == nil || table.Product(shape) != c.count) {
			field.Shape = []int{c.count}
		}
	}
	return c, field, nil
}

// extent returns the elements and the bytes that a repeat count stands for.
func (c *column) extent(repeat int) (count, size int) {
	switch c.code {
	case 'X':
		return repeat, (repeat + 7) / 8
	case 'C', 'M':
		repeat *= 2
	}
	return repeat, repeat * c.element
}

func (c *column) parseScaling(h *header, n int, flipped schema.Type) error {
	scale, zero, err := h.scaling(n)
	if err != nil || (!c.as.IsInteger() && !c.as.IsFloat()) {
		return err
	}
	if null, err := strconv.ParseInt(h.values[fmt.Sprint("TNULL", n)], 10, 64); err == nil && c.as.IsInteger() {
		c.null, c.hasNull = null, true
	}
	signBit := uint64(1) << (8*c.element - 1)
	switch {
	case scale == 1 && zero == 0:
	case scale == 1 && flipped != 0 && math.Abs(zero) == float64(signBit) && (zero < 0) == flipped.IsSigned():
		c.as, c.flip = flipped, signBit
	case scale == 1 && c.as.IsInteger() && zero == math.Trunc(zero) && math.Abs(zero) <= 1<<53:
		c.as, c.scale, c.zero = schema.Int64, scale, zero
	default:
		c.as, c.scale, c.zero = schema.Float64, scale, zero
	}
	return nil
}
