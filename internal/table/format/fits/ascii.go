package fits

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/table/textvalue"
	"github.com/skybeam-project/skybeam/schema"
)

// asciiForm is how a number is written in an ASCII table.
type asciiForm struct {
	decimals int // that are implied where there is no point
	null     string
}

var asciiPattern = regexp.MustCompile(`^([AIFED])(\d{1,8})(?:\.(\d{1,3}))?`)

// parseASCIIColumn reads the keywords of column n of a TABLE extension.
func parseASCIIColumn(h *header, n, _ int) (column, schema.Field, error) {
	form := asciiPattern.FindStringSubmatch(strings.ToUpper(h.of("TFORM", n)))
	start, err := h.count(fmt.Sprint("TBCOL", n), required)
	if form == nil || start == 0 {
		return column{}, schema.Field{}, fmt.Errorf("its header has TFORM%d = %q and TBCOL%[1]d = %[3]q, which place no column", n, h.of("TFORM", n), h.of("TBCOL", n))
	} else if err != nil {
		return column{}, schema.Field{}, err
	}
	c := column{offset: int(min(start-1, table.MaxRowSize)), as: schema.Float64, ascii: &asciiForm{null: h.of("TNULL", n)}}
	c.size, _ = strconv.Atoi(form[2])
	c.ascii.decimals, _ = strconv.Atoi(form[3])
	scale, zero, err := h.scaling(n)
	switch {
	case form[1] == "A":
		c.as = schema.String
	case scale != 1 || zero != 0:
		c.scale, c.zero = scale, zero
	case form[1] == "I":
		c.as = schema.Int64
	}
	return c, schema.Field{Type: c.as, Nullable: true}, err
}

func (c *column) decodeASCII(dst *schema.Column, data []byte, stride int, rows []int32) error {
	for _, row := range rows {
		raw := data[int(row)*stride:][:c.size]
		var err error
		switch text := bytes.Trim(raw, " \x00"); {
		case len(text) == 0 || string(text) == c.ascii.null:
			dst.AppendNull()
		case c.as == schema.String:
			err = appendString(dst, raw)
		case c.as == schema.Int64:
			err = textvalue.Append(dst, c.as, text)
		default:
			err = c.appendReal(dst, text)
		}
		if err != nil {
			return &table.ValueError{Row: int(row), Err: err}
		}
	}
	return nil
}

var fortranReal = regexp.MustCompile(`^([-+]?)(\d*)(\.\d*)?(?:[EDed]([-+]?\d+)|([-+]\d+))?$`)

func (c *column) appendReal(dst *schema.Column, text []byte) error {
	value, ok := textvalue.ParseFloat(text)
	if !ok || (c.ascii.decimals > 0 && bytes.IndexByte(text, '.') < 0) {
		if m := fortranReal.FindSubmatch(text); m != nil && len(m[2])+len(m[3]) > 0 {
			exponent, _ := strconv.Atoi(string(slices.Concat(m[4], m[5])))
			if m[3] == nil {
				exponent -= c.ascii.decimals
			}
			value, ok = textvalue.ParseFloat(fmt.Appendf(nil, "%s%s%se%d", m[1], m[2], m[3], exponent))
		}
	}
	if !ok {
		return textvalue.Append(dst, schema.Float64, text)
	} else if c.scale != 0 || c.zero != 0 {
		value = c.zero + float64(c.scale*value)
	}
	schema.Append(dst, value)
	return nil
}
