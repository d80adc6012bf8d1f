// Package moc reads the IVOA's multi-order coverage maps of space (MOC 2.0), as FITS, text or JSON.
package moc

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/dustin/go-humanize"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/engine/budget"
	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/internal/table/format/fits"
	"github.com/skybeam-project/skybeam/schema/option"
)

// budgetShare is the part of a job's memory budget that a MOC may take.
const budgetShare = 8

// Read reads a MOC file, for a job with this memory budget.
func Read(ctx context.Context, path string, memory int64) (*healpix.MOC, error) {
	entry, err := storage.Stat(ctx, path)
	if err != nil {
		return nil, err
	}
	file, err := storage.Reopen(ctx, entry)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	spans, err := parse(io.NewSectionReader(file, 0, entry.Size), max(memory, budget.GuaranteedMemory))
	if _, ok := errors.AsType[tooLarge](err); ok {
		return nil, fmt.Errorf("%s: %w", storage.Redact(path), err)
	} else if err != nil {
		return nil, fmt.Errorf("%s: cannot read it as a MOC: %w", storage.Redact(path), err)
	}
	return &healpix.MOC{Coverage: healpix.NewCoverage(spans)}, nil
}

// tooLarge is the bytes of a MOC that does not fit the budget.
type tooLarge int64

func (n tooLarge) Error() string {
	return "a MOC is held whole, and this one takes " + humanize.IBytes(uint64(n))
}

// makeRoom returns an empty slice with room for so many spans.
func makeRoom(spans, memory int64) ([]healpix.Span, error) {
	if spans > memory/budgetShare/healpix.SpanBytes {
		size := spans * healpix.SpanBytes
		return nil, option.Errorf("%w; pass %s, or lower its order", tooLarge(size), option.Memory.As(fmt.Sprintf("%dMiB", size*budgetShare>>20+1)))
	}
	return make([]healpix.Span, 0, spans), nil
}

func parse(file *io.SectionReader, memory int64) ([]healpix.Span, error) {
	// In FITS, the cards that matter are in the first two headers, which are short.
	head, err := io.ReadAll(io.NewSectionReader(file, 0, 64<<10))
	switch {
	case err != nil:
		return nil, err
	case bytes.HasPrefix(head, []byte(fits.Magic)):
		return parseFITS(file, head, memory)
	case bytes.HasPrefix(bytes.TrimSpace(head), []byte("{")):
		return parseWords(file, eachJSONSpan, memory)
	}
	return parseWords(file, eachTextSpan, memory)
}

// cells returns the span of the cells of a HEALPix order from first to last.
func cells(order, first, last uint64) (healpix.Span, error) {
	if order > healpix.MaxOrder || first > last || last >= 12<<(2*order) {
		return healpix.Span{}, fmt.Errorf("order %d has no cells %d to %d", order, first, last)
	}
	shift := 2 * (healpix.MaxOrder - order)
	return healpix.Span{First: healpix.FineCell(first << shift), End: healpix.FineCell((last + 1) << shift)}, nil
}
