package where_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/skybeam-project/skybeam/internal/table/textvalue"
	"github.com/skybeam-project/skybeam/internal/table/where"
	"github.com/skybeam-project/skybeam/schema"
)

var columns = []struct {
	schema.Field
	texts []string
}{
	{schema.Field{Name: "id", Type: schema.Int64}, []string{"4295806720000000001", "4295806720000000002", "-7", "12"}},
	{schema.Field{Name: "mag", Type: schema.Float32}, []string{"18.3", "20", "", "-1.5"}},
	{schema.Field{Name: "B-V", Type: schema.Float64}, []string{"0.5", "", "1.5", "2"}},
	{schema.Field{Name: "class", Type: schema.String}, []string{"star", "galaxy", "", "star and gas"}},
	{schema.Field{Name: "good", Type: schema.Bool}, []string{"true", "false", "", "true"}},
}

func selectRows(expression string, asText bool) (string, error) {
	var fields []schema.Field
	var batch schema.Batch
	for _, c := range columns {
		if asText {
			c.Type = schema.Text
		}
		column := schema.NewColumn(&c.Field)
		for _, text := range c.texts {
			if err := textvalue.Append(&column, c.Type, []byte(text)); err != nil {
				return "", err
			}
		}
		fields, batch = append(fields, c.Field), append(batch, column)
	}
	filter, err := where.Compile(expression, fields, func(name string) (int, error) {
		if at := slices.Index(schema.Names(fields), name); at >= 0 {
			return at, nil
		}
		return 0, fmt.Errorf("no column %s", name)
	})
	if err != nil {
		return "", err
	}
	rows, err := filter.Select(nil, batch.Len(), func(field int) *schema.Column { return &batch[field] })
	return strings.Trim(fmt.Sprint(rows), "[]"), err
}

func TestTypedAndTextColumnsSelectTheSameRows(t *testing.T) {
	for expression, want := range map[string]string{
		"mag < 19": "0 3", "mag <= 18.3": "0 3", "mag == -1.5": "3", "not (mag < 19)": "1", "NOT mag < 19": "1", "18 < mag < 19": "0",
		"mag is null": "2", "mag IS NOT NULL": "0 1 3", "mag != null": "0 1 3", "isnull(class)": "2", "not mag is null": "0 1 3",
		`mag > 19 or col("B-V") > 1`: "1 2 3", `mag > 0 AND col("B-V") < 1`: "0", `!(mag > 0 && col("B-V") < 1)`: "2 3",
		"abs(mag) * 2 - 1 < 3": "3", "mag / 2 >= sqrt(100)": "1", "log10(mag) > 0": "0 1", "mag ** 2 > 399": "1",
		"id = 4295806720000000002": "1", "id > 4295806720000000001": "1", "id % 2 == 0": "1 3", "id % 5 == -2": "2", "bitand(id, 3) == 1": "0 2",
		"id in [12, -7]": "2 3", "id not in [12]": "0 1 2", `class = 'star and gas'`: "3", `class <> "star"`: "1 3", `class startsWith "star"`: "0 3",
		"id - 4295806720000000001 == 1": "1", "bitand(id, 9223372036854775807) == 4295806720000000001": "0", "not mag - 1 > 18": "0 3",
		"coalesce(id, 0) == 4295806720000000001": "0", "min(id, 4295806720000000002) == 4295806720000000001": "0", "abs(-id) == 4295806720000000002": "1",
		"max(id, 4295806720000000001) == 4295806720000000002": "1", "id * 2 == 8591613440000000002": "0", "ceil(id) == 4295806720000000002": "1",
		"floor((id - 2) / 1000) == 4295806719999999": "0", "id % 4295806720000000002 == 4295806720000000001": "0", "id % 4295806720000000002 == -7": "2",
		"min(mag, 0) is null": "2", "max(0, mag) is null": "2", "coalesce(mag, 99) > 19": "1 2", "floor(mag) == -2": "3", "ceil(mag) == 19": "0",
		"good": "0 3", "not good": "1", "good == false": "1", "good and mag > 0": "0",
	} {
		for _, asText := range []bool{false, true} {
			if got, err := selectRows(expression, asText); err != nil || got != want {
				t.Errorf("%s (text: %v) selects %q, %v; want %q", expression, asText, got, err, want)
			}
		}
	}
}

func TestDatesAndNestedNulls(t *testing.T) {
	fields := []schema.Field{{Name: "t", Type: schema.Int64, Logical: schema.Logical{Kind: schema.Timestamp, Scale: 3}}, schema.ListOf("l", schema.Int32)}
	batch := schema.NewBatch(fields)
	schema.Append(&batch[0], int64(0))
	schema.Append(&batch[0], int64(86_400_500))
	batch[1].AppendNullList()
	batch[1].AppendList(&schema.Column{Width: 4}, 0, 0)
	for expression, want := range map[string]int32{
		`t == "1970-01-01"`: 0, `t > "1970-01-02 00:00:00"`: 1, `"1970-01-01 12:00" >= t`: 0, "l is null": 0, "l != null": 1,
		`t - "1970-01-01" > 1`: 1, `abs(t - 40587) < 0.5`: 0, `t + 1 > "1970-01-02 12:00"`: 1, `max(t, "1970-01-02") == t`: 1,
	} {
		filter, err := where.Compile(expression, fields, func(name string) (int, error) { return strings.Index("tl", name), nil })
		if err != nil {
			t.Fatal(err)
		}
		if rows, err := filter.Select(nil, 2, func(field int) *schema.Column { return &batch[field] }); err != nil || !slices.Equal(rows, []int32{want}) {
			t.Errorf("%s selects %v, %v; want row %d", expression, rows, err, want)
		}
	}
}

func TestFaultsNameTheirCause(t *testing.T) {
	for expression, cause := range map[string]string{
		"mag <": "unexpected", "flux > 1": "no column flux", "mag + 1": "true or false", "class > 3": "where text is needed", "mag > 1 and 2": "true or false",
		"system(mag) > 1": "not something", "id in 3": "needs a list", `"class" = 'star'`: `col("class")`, strings.Repeat("(", 1<<17): "longer than",
	} {
		if _, err := selectRows(expression, false); err == nil || !strings.Contains(err.Error(), cause) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%.20s gives %v; want one line with %q", expression, err, cause)
		}
	}
	if _, err := selectRows("mag", true); err == nil || !strings.Contains(err.Error(), "add a test to the expression") {
		t.Errorf("a number used as a condition gives %v", err)
	}
	if _, err := selectRows("class > 3", true); err == nil || !strings.Contains(err.Error(), `"star"`) {
		t.Errorf("a word compared with a number gives %v", err)
	}
}
