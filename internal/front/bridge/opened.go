package bridge

import (
	"context"
	"sync"
	"time"

	"github.com/spf13/pflag"

	"github.com/skybeam-project/skybeam/catalog"
	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/front/flags"
	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/pipelines"
	"github.com/skybeam-project/skybeam/schema/option"
)

// opening is all that skybeam.open was told. It comes with every call, so that a catalogue outlives a crash or a fork.
type opening struct {
	Name     string
	Keywords keywords
}

// configure adds the opening's keywords to those that a call gave catalogue n.
func (o *opening) configure(in *pipelines.Input, n int) error {
	if in.RA+in.Dec+in.Unit+in.Frame != "" {
		return option.Errorf("catalogue %d is open already; say how its position is read in skybeam.open()", n)
	}
	f := pflag.NewFlagSet("open", pflag.ContinueOnError)
	flags.Position(f, 1, in)
	return o.Keywords.set(f)
}

// openCatalogs has the catalogues that stay open between calls, by the names that Python gave them.
type openCatalogs struct{ byName sync.Map }

type openCatalog struct {
	mu      sync.Mutex
	whole   *catalog.Catalog
	checked time.Time
}

// view returns the columns and rows of an open catalogue that the input selects.
func (o *openCatalogs) view(ctx context.Context, name string, in pipelines.Input) (*catalog.Catalog, error) {
	selection := catalog.Selection{Columns: in.Columns, Where: in.Where, Region: in.Region}
	in.Columns, in.Where, in.Region = nil, "", healpix.Region{}
	entry, _ := o.byName.LoadOrStore(name, &openCatalog{})
	whole, err := entry.(*openCatalog).current(ctx, in)
	if err != nil || selection.Columns == nil && selection.Where == "" && selection.Region.IsSky() {
		return whole, err
	}
	return whole.Select(ctx, selection)
}

// current opens the catalogue again if its files have changed. Remote ones are looked at only now and then.
func (c *openCatalog) current(ctx context.Context, in pipelines.Input) (_ *catalog.Catalog, err error) {
	const remoteInterval = 5 * time.Second
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.whole != nil && !storage.IsLocal(in.Path) && time.Since(c.checked) < remoteInterval {
		return c.whole, nil
	}
	if c.whole == nil || c.whole.Changed(ctx) {
		c.whole.Close()
		c.whole, err = catalog.Open(ctx, in, nil)
	}
	c.checked = time.Now()
	return c.whole, err
}

func (o *openCatalogs) close(name string) {
	if entry, found := o.byName.LoadAndDelete(name); found {
		c := entry.(*openCatalog)
		c.mu.Lock()
		defer c.mu.Unlock()
		c.whole.Close()
	}
}
