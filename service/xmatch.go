package service

import (
	"context"
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/skybeam-project/skybeam/catalog"
	"github.com/skybeam-project/skybeam/pipelines"
	"github.com/skybeam-project/skybeam/service/internal/disk"
)

// xmatch answers a match at once, as CDS's service does.
func (c *call) xmatch() error {
	if c.matching.isFull() { // which spares the client its upload
		return errBusy
	}
	if err := c.readParameters(isCatalogParameter); err != nil {
		return err
	}
	t, err := c.takeTask()
	if err != nil {
		return err
	}
	if most := c.config.Limits.Radius; t.radius() > most {
		return beyond(cdsRadius, "%s is more than %.10g, which is the limit", cdsRadius, most.Arcsec())
	}
	return c.spooled(func(spool *disk.Spool) (string, error) {
		return t.mediaType, c.inTurn(func(ctx context.Context) error {
			var result rows
			err := despiteChanges(ctx, t.served, func(editions []*edition) (err error) {
				result, err = c.answer(ctx, t, editions)
				return err
			})
			if err != nil {
				return err
			}
			return c.encode(ctx, spool, t.form, result)
		})
	})
}

// inTurn does work on the request's uploads once few others are being worked on. Its results stay claimed until it returns.
func (c *call) inTurn(work func(context.Context) error) error {
	ctx, cancel := c.withinTime()
	defer cancel()
	return c.matching.pass(ctx, func() error {
		if err := c.checkUploads(ctx, c.uploads); err != nil {
			return err
		}
		ctx, release := catalog.Keeping(ctx)
		defer release()
		return work(ctx)
	})
}

func (s *Server) answer(ctx context.Context, t *task, editions []*edition) (rows, error) {
	catalogs, how := make([]*catalog.Catalog, len(editions)), answering{diagnose: t.name == previewFormat}
	for i, in := range t.inputs() {
		c, err := s.open(ctx, in, editions[i], i+1)
		if err != nil {
			return rows{}, ofCatalogue{err, i + 1}
		}
		catalogs[i] = c
	}
	if first := catalogs[0].Describe().Rows; len(t.uploads) == 0 && first > s.config.Limits.Rows {
		return rows{}, beyond("coneRadiusDeg", "cat1 has about %s rows in the area, and the limit is %s; area=cone narrows it",
			humanize.Comma(first), humanize.Comma(s.config.Limits.Rows))
	}
	for number := range max(len(catalogs), 2) {
		how.suffixes = append(how.suffixes, fmt.Sprint(clashMark, number+1))
	}
	result, err := t.answer(ctx, catalogs, how)
	if err != nil {
		return rows{}, err
	}
	return asCDS(result, t.repeatsNames), nil
}

// open returns an upload, if the edition is nil, or else the part of a served catalogue that is asked for.
func (s *Server) open(ctx context.Context, in *pipelines.Input, e *edition, number int) (*catalog.Catalog, error) {
	if e == nil {
		opened, err := catalog.Open(ctx, *in, s.matches)
		if err != nil {
			return nil, err
		}
		return opened, s.checkUnpacked(catalogParameter(number), in.Name, leastBytes(opened.Describe()))
	}
	if in.Columns == nil && in.Where == "" && in.Region.IsSky() {
		return e.catalog.Using(s.matches), nil
	}
	return e.catalog.Using(s.matches).Select(ctx, catalog.Selection{Columns: in.Columns, Where: in.Where, Region: in.Region})
}
