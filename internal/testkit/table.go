package testkit

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
)

// Table is a flat table as text, in which a null is empty. It is read and
// written by libraries, not by the code under test.
type Table struct {
	Names []string
	Rows  [][]string
}

// Column returns the cells of a named column.
func (table Table) Column(t testing.TB, name string) []string {
	t.Helper()
	at := slices.Index(table.Names, name)
	if at < 0 {
		t.Fatalf("no column %s among %v", name, table.Names)
	}
	cells := make([]string, len(table.Rows))
	for i, row := range table.Rows {
		cells[i] = row[at]
	}
	return cells
}

// Lines returns the rows with commas between their cells, sorted.
func (table Table) Lines() []string {
	lines := make([]string, len(table.Rows))
	for i, row := range table.Rows {
		lines[i] = strings.Join(row, ",")
	}
	slices.Sort(lines)
	return lines
}

// WriteCSV writes the table to a file, and returns its path.
func (table Table) WriteCSV(t testing.TB, path string) string {
	t.Helper()
	var text bytes.Buffer
	Must(t, csv.NewWriter(&text).WriteAll(append([][]string{table.Names}, table.Rows...)))
	Must(t, os.WriteFile(path, text.Bytes(), 0o666))
	return path
}

// ParseCSV reads CSV text with a header line.
func ParseCSV(t testing.TB, text string) Table {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	Must(t, err)
	return Table{rows[0], rows[1:]}
}

// ReadTable reads a CSV file, a Parquet file, or a folder of Parquet files.
func ReadTable(t testing.TB, path string) (table Table) {
	t.Helper()
	files, _ := filepath.Glob(filepath.Join(path, "*.parquet"))
	if len(files) == 0 {
		files = []string{path}
	}
	for _, file := range files {
		data, err := os.ReadFile(file)
		Must(t, err)
		if strings.HasSuffix(file, ".csv") {
			return ParseCSV(t, string(data))
		}
		part := ParseParquet(t, data)
		table = Table{part.Names, append(table.Rows, part.Rows...)}
	}
	return table
}

// ParseParquet reads the bytes of a Parquet file.
func ParseParquet(t testing.TB, data []byte) (table Table) {
	t.Helper()
	file, err := parquet.OpenFile(bytes.NewReader(data), int64(len(data)))
	Must(t, err)
	for _, path := range file.Schema().Columns() {
		table.Names = append(table.Names, path[0])
	}
	reader, rows := parquet.NewReader(file), make([]parquet.Row, 1024)
	for err == nil {
		var n int
		n, err = reader.ReadRows(rows)
		for _, row := range rows[:n] {
			cells := make([]string, len(table.Names))
			for _, value := range row {
				cells[value.Column()] += textOf(value)
			}
			table.Rows = append(table.Rows, cells)
		}
	}
	if !errors.Is(err, io.EOF) {
		t.Fatal(err)
	}
	return table
}

func textOf(value parquet.Value) string {
	switch {
	case value.IsNull():
		return ""
	case value.Kind() == parquet.Double:
		return Float(value.Double())
	}
	return value.String()
}

// Float writes a number so that it reads back exactly.
func Float(f float64) string { return strconv.FormatFloat(f, 'g', -1, 64) }
