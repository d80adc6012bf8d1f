package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/table/textvalue"
	"github.com/skybeam-project/skybeam/schema"
)

// Contents is what an input's files hold. The types of Text columns are inferred.
type Contents struct {
	table.Info
	Files int
}

// Inspect describes an input, whose catalogue c is nil if it would not open. Formats that do not
// give their number of rows are read through if they are small or count is set, and else sampled.
func Inspect(ctx context.Context, spec Spec, c *Catalog, count bool) (Contents, error) {
	if spec.Index != nil {
		return inspectIndexed(ctx, spec)
	}
	if c != nil {
		spec.Common = c.Common
	}
	const small = 32 << 20
	var size int64
	for _, file := range spec.Files {
		size += file.Size
	}
	all, kinds := Contents{Files: len(spec.Files)}, map[string]textvalue.Kinds{}
	stored := 0 // the fields after these are from the folders' names
	for i, file := range spec.Files {
		if i > 0 && c != nil && (all.Estimated || !count && size > small) {
			all.Rows = c.Rows
			break
		}
		f, err := spec.open(ctx, fileOf(file))
		if err != nil {
			return all, err
		}
		info := f.Info()
		if info.Estimated {
			err = f.survey(ctx, &info, count || size <= small, kinds)
		}
		_ = f.Close()
		if err != nil {
			return all, fmt.Errorf("%s: %w", storage.Redact(file.Path), err)
		}
		info.Rows += all.Rows
		if i > 0 {
			info.Fields, info.Estimated = all.Fields, info.Estimated || all.Estimated
		}
		all.Info, stored = info, cmp.Or(stored, f.stored)
	}
	for i, f := range all.Fields {
		for n := 0; i >= stored && n < len(spec.Files); n++ {
			kinds[f.Name] |= textvalue.Classify([]byte(partitionValue(spec.Files[n].Path, f.Name)), '.')
		}
		if f.Type == schema.Text {
			all.Fields[i] = kinds[f.Name].Infer(f)
		}
		if c != nil {
			all.Fields[i].Type = cmp.Or(c.coordinateType(f.Name), all.Fields[i].Type)
		}
	}
	return all, nil
}

// coordinateType returns the type of a coordinate whose notation decides that, or else 0. No leading zero makes plain degrees text.
func (c *Catalog) coordinateType(name string) schema.Type {
	for _, own := range c.coordinates() {
		if own.As != schema.Text && c.Fields[own.Field].Name == name {
			return own.As
		}
	}
	return 0
}

// survey notes what the Text columns hold in the first batch or in all. If it reaches the end, it corrects info.
func (f *openFile) survey(ctx context.Context, info *table.Info, whole bool, kinds map[string]textvalue.Kinds) error {
	var text []int
	for i := range info.Fields {
		if info.Fields[i].Type == schema.Text {
			text = append(text, i)
		}
	}
	r, err := f.Read(f.whole(), text)
	if err != nil {
		return err
	}
	defer r.Close()
	for rows := int64(0); ctx.Err() == nil && (whole || rows == 0); {
		n, err := r.Next()
		if errors.Is(err, io.EOF) {
			info.Rows, info.Estimated = rows, false
			break
		} else if err != nil {
			return err
		}
		for i, column := range text {
			name := info.Fields[column].Name
			if in, ok := errors.AsType[*table.ValueError](r.Append(&schema.Column{}, i, schema.Text, []int32{})); ok {
				return fmt.Errorf("%s: %s %w", r.Where(in.Row), name, in.Err)
			}
			kinds[name] |= table.KindsOf(r, i)
		}
		rows += int64(n)
	}
	return context.Cause(ctx)
}
