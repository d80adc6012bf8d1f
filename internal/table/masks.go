package table

import (
	"errors"
	"slices"

	"github.com/skybeam-project/skybeam/schema"
)

// masked shows a table without its masks, and with nulls where they are true.
type masked struct {
	overlay
	// values and masks are the stored columns of each field. A field that has no mask has -1.
	values, masks []int
}

// ApplyMasks returns t as its fields' Masks say that it is to be read.
func ApplyMasks(t Table) Table {
	stored := t.Info().Fields
	if !slices.ContainsFunc(stored, func(f schema.Field) bool { return f.Mask != "" }) {
		return t
	}
	places, maskOf, isMask := schema.Places(stored), map[int]int{}, map[int]bool{}
	for i := range stored {
		if mask, found := places[stored[i].Mask]; found && mask != i && canMask(&stored[mask], &stored[i]) {
			maskOf[i], isMask[mask] = mask, true
		}
	}
	m := &masked{overlay: overlay{t, t.Info()}}
	m.info.Fields = nil
	for i, f := range stored {
		mask, found := maskOf[i]
		if isMask[i] {
			continue
		} else if !found {
			mask = -1
		}
		f.Mask, f.Nullable = "", f.Nullable || found && !f.IsNested()
		m.info.Fields, m.values, m.masks = append(m.info.Fields, f), append(m.values, i), append(m.masks, mask)
	}
	return m
}

func canMask(mask, f *schema.Field) bool {
	marks, values := mask.Primitives(), f.Primitives()
	return len(marks) == 1 && len(values) == 1 && marks[0].Field.Type == schema.Bool && mask.IsNested() == f.IsNested() &&
		(!f.IsNested() || values[0].Field.Nullable)
}

// stored returns the columns to read for some fields: their values, and then their masks, whose places it returns too.
func (m *masked) stored(fields []int) (columns, maskAt []int) {
	for _, field := range fields {
		columns = append(columns, m.values[field])
	}
	maskAt = make([]int, len(fields))
	for n, field := range fields {
		if m.masks[field] >= 0 {
			maskAt[n], columns = len(columns), append(columns, m.masks[field])
		}
	}
	return columns, maskAt
}

func (m *masked) ReaderMemory(fields []int) int64 {
	columns, _ := m.stored(fields)
	return m.Table.ReaderMemory(columns)
}

func (m *masked) Burden(fields []int) string {
	columns, _ := m.stored(fields)
	return BurdenOf(m.Table, columns)
}

func (m *masked) Read(part Part, fields []int) (Reader, error) {
	columns, maskAt := m.stored(fields)
	r, err := m.Table.Read(part, columns)
	return &maskReader{Reader: r, stored: m.Table.Info().Fields, columns: columns, maskAt: maskAt}, err
}

type maskReader struct {
	Reader
	stored          []schema.Field
	columns, maskAt []int
	marks, lists    schema.Column
}

func (r *maskReader) Append(dst *schema.Column, n int, as schema.Type, rows []int32) error {
	if r.maskAt[n] == 0 {
		return r.Reader.Append(dst, n, as, rows)
	}
	f, mask := &r.stored[r.columns[n]], &r.stored[r.columns[r.maskAt[n]]]
	r.marks.Width = mask.Width()
	r.marks.Reset()
	if err := r.Reader.Append(&r.marks, r.maskAt[n], mask.Type, rows); err != nil {
		return err
	}
	if f.IsNested() {
		r.lists.Reset()
		if err := r.Reader.Append(&r.lists, n, as, rows); err != nil {
			return err
		}
		return r.maskElements(dst, f.Primitives()[0], mask.Primitives()[0])
	}
	first := dst.Len()
	if err := r.Reader.Append(dst, n, as, rows); err != nil {
		return err
	}
	for row, mark := range r.marks.Data {
		if mark != 0 && !r.marks.IsNull(row) {
			dst.SetNull(first + row)
		}
	}
	return nil
}

// maskElements adds r.lists to dst, with null for the elements that r.marks has as true.
func (r *maskReader) maskElements(dst *schema.Column, primitive, maskPrimitive schema.Primitive) error {
	var entries, marks []schema.Entry
	for row := range r.lists.Len() {
		entries, _ = primitive.CutEntries(entries[:0], r.lists.Value(row))
		marks, _ = maskPrimitive.CutEntries(marks[:0], r.marks.Value(row))
		if len(marks) != len(entries) {
			return errors.New("an array and its mask have different lengths")
		}
		for i, e := range entries {
			if len(marks[i].Value) == 1 && marks[i].Value[0] != 0 {
				e.Definition = min(e.Definition, primitive.MaxDefinition-1)
			}
			dst.Data = primitive.AppendEntry(dst.Data, e)
		}
		dst.EndValue()
	}
	return nil
}
