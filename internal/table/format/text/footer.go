package text

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
)

// Spreadsheets end a table with rows that sum it up, whose sums may look like a position.
var (
	totalLabels   = []string{"total", "totals", "grand total", "sum"}
	averageLabels = []string{"average", "mean", "median"}
)

// footerLabel returns the label that a line starts with, after any empty values, or "".
func (d *Dialect) footerLabel(line []byte) string {
	const longest = 16
	line = bytes.TrimLeft(line, ` "`+string(d.Delimiter))
	end := indexOrEnd(line, 0, d.Delimiter)
	if end > longest {
		return ""
	}
	label := strings.ToLower(strings.Trim(string(line[:end]), "\": \r\n"))
	if slices.Contains(totalLabels, label) || slices.Contains(averageLabels, label) {
		return label
	}
	return ""
}

// hasLabels reports whether such words are ordinary values of a table, as they are if a row above another has one.
func (d *Dialect) hasLabels(rows [][]string) bool {
	labelled := func(row []string) bool { return d.footerLabel([]byte(strings.Join(row, string(d.Delimiter)))) != "" }
	first := slices.IndexFunc(rows, labelled)
	return first == 0 || first > 0 && slices.ContainsFunc(rows[first:], func(row []string) bool { return !labelled(row) && hasNumbers(row) })
}

// hasCategories reports whether rows start with words that recur, among which "total" may be one more.
func hasCategories(rows [][]string) bool {
	seen := map[string]bool{}
	for _, row := range rows {
		first := slices.IndexFunc(row, func(value string) bool { return value != "" })
		if first < 0 || hasNumbers(row[first:first+1]) {
			continue
		} else if seen[row[first]] {
			return true
		}
		seen[row[first]] = true
	}
	return false
}

// dropFooter takes the totals that end the table out of the batch. An average could be a source, so it is refused.
func (r *reader) dropFooter() error {
	d := &r.table.Dialect
	for ; r.table.footer && r.rows > 0; r.rows-- {
		first := int(r.values[(r.rows-1)*r.width].start)
		label := d.footerLabel(r.data[first:indexOrEnd(r.data, first, d.Newline)])
		if label == "" || r.table.categories && slices.Contains(totalLabels, label) {
			return nil
		}
		if last, err := r.table.onlyFooterFrom(r.offset + int64(first)); !last {
			return err
		}
		if slices.Contains(averageLabels, label) {
			return fmt.Errorf("%s: the row %q seems to sum up the table; delete it, or give it another name if it is a source", r.lineAt(first), label)
		}
		r.table.totals.Add(1)
	}
	return nil
}

// TakeTotals returns how many rows of totals its readers have left out since the last call.
func (t *Table) TakeTotals() int64 { return t.totals.Swap(0) }

// onlyFooterFrom reports whether no ordinary row follows an offset.
func (t *Table) onlyFooterFrom(offset int64) (bool, error) {
	rest, size, err := t.src.Head(offset, 64<<10)
	if err != nil || size > int64(len(rest)) {
		return false, err
	}
	for line := range bytes.SplitSeq(rest, []byte{t.Dialect.Newline}) {
		line = bytes.Trim(line, " \t\r"+string(t.Dialect.Delimiter))
		if len(line) > 0 && line[0] != '#' && t.Dialect.footerLabel(line) == "" {
			return false, nil
		}
	}
	return true, nil
}
