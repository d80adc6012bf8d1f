package source

import (
	"context"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/source/hats"
)

// eachFileOf visits the row groups of each of a leaf's files, while that file is open. The leaf's rows are all in a span.
func (s *Scanner) eachFileOf(ctx context.Context, leaf hats.Leaf, all healpix.Span, visit func([]rowGroup) error) error {
	files, err := s.catalog.Index.FilesOf(ctx, leaf)
	if err != nil {
		return err
	}
	var before int64
	for _, stored := range files {
		file, groups, err := s.groupsOf(ctx, stored, all)
		if err != nil {
			return err
		}
		for i := range groups {
			groups[i].file, groups[i].before = &file, before
		}
		before += s.file.Info().Rows
		if err := visit(groups); err != nil {
			return err
		}
	}
	return nil
}
