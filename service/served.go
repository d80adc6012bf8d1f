package service

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/skybeam-project/skybeam/catalog"
	"github.com/skybeam-project/skybeam/internal/source/hats"
	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/pipelines"
	"github.com/skybeam-project/skybeam/pipelines/index"
	"github.com/skybeam-project/skybeam/schema/option"
)

// served is a catalogue that is kept open, and is opened again when its index changes.
type served struct {
	Name    string
	index   string // its absolute path
	server  *Server
	opening sync.Mutex
	// isLost says that the index could not be opened when it was last looked at.
	isLost  atomic.Bool
	current atomic.Pointer[edition]
}

// edition is an index as it was when it was opened.
type edition struct {
	catalog *catalog.Catalog
	catalog.Description
	// cones has the shapes of cones: with the fewest columns, and with all.
	cones [2]*coneShape
	// sky is made when the page first asks for it.
	sky       *skyMap
	makingSky sync.Mutex
}

// A name may have slashes, as VizieR's do.
var namePattern = regexp.MustCompile(`^[A-Za-z0-9_][\w.+-]*(/\w[\w.+-]*)*$`)

// IsName reports whether a catalogue can be served under a name.
func IsName(name string) bool {
	return len(name) <= 100 && namePattern.MatchString(name) && !slices.Contains(vosiDocuments, name[strings.LastIndex(name, "/")+1:])
}

var extensions = regexp.MustCompile(`(\.[A-Za-z]\w*)+$`)

func nameCatalogs(catalogs []Catalog) error {
	taken := map[string]bool{}
	for i := range catalogs {
		c := &catalogs[i]
		if c.Name == "" {
			c.Name = extensions.ReplaceAllString(storage.Base(c.Path), "")
		}
		switch {
		case !IsName(c.Name):
			return fmt.Errorf("%s cannot be served under the name %q; write NAME=PATH, with a name of letters, digits and _.+-/", storage.Redact(c.Path), c.Name)
		case taken[strings.ToLower(c.Name)]:
			return fmt.Errorf("two catalogues are named %s; write NAME=PATH to give one another name", c.Name)
		}
		taken[strings.ToLower(c.Name)] = true
	}
	return nil
}

func (s *Server) openCatalogs(ctx context.Context) (err error) {
	for _, given := range s.config.Catalogs {
		c := &served{Name: given.Name, server: s}
		if c.index, err = s.indexOf(ctx, given); err != nil {
			return err
		}
		first, err := c.open(ctx)
		if err != nil {
			return err
		}
		c.current.Store(first)
		s.catalogs, s.cleanups = append(s.catalogs, c), append(s.cleanups, func() { c.now().catalog.Close() })
		s.log.Info("opened", "catalogue", c.Name, "rows", first.Rows, "position", first.Position)
	}
	return nil
}

// indexOf returns the path of a catalogue's index. For a plain file it makes one, unless an earlier start has.
func (s *Server) indexOf(ctx context.Context, c Catalog) (string, error) {
	switch found, err := hats.Open(ctx, c.Path); {
	case err != nil:
		return "", err
	case found != nil:
		return storage.Abs(c.Path)
	}
	s.log.Info("indexing", "catalogue", c.Name)
	job := index.Job{
		Input: pipelines.Input{Path: c.Path}, Output: filepath.Join(s.config.Folder, "skybeam-indexes", url.PathEscape(c.Name)+".hats"),
		Options: pipelines.Options{Memory: s.cones.Memory(), Overwrite: true, IfChanged: true},
	}
	job.Runner.Workers = s.cones.Workers()
	if err := storage.MkdirAll(ctx, filepath.Dir(job.Output)); err != nil {
		return "", err
	}
	_, err := index.Run(ctx, job)
	if errors.As(err, new(*option.Error)) {
		err = fmt.Errorf("%w\nTo give options for reading it, make its index with skybeam index, and serve that", err)
	}
	return job.Output, err
}

func (c *served) now() *edition { return c.current.Load() }

func (c *served) open(ctx context.Context) (*edition, error) {
	opened, err := catalog.Open(ctx, catalog.Input{Path: c.index, Name: c.Name}, c.server.cones)
	if err != nil {
		return nil, err
	}
	e := &edition{catalog: opened, Description: opened.Describe()}
	if !e.IsIndex {
		err = fmt.Errorf("%s: it is no longer a whole index", storage.Redact(c.index))
	}
	for verbose := 0; verbose < len(e.cones) && err == nil; verbose++ {
		e.cones[verbose], err = newConeShape(ctx, opened, verbose > 0)
	}
	if err != nil {
		opened.Close()
		return nil, err
	}
	return e, nil
}

// renew opens the index again if it has changed since an edition. It reports whether it has.
func (c *served) renew(ctx context.Context, old *edition) (changed bool, err error) {
	if c.now() == old && !old.catalog.Changed(ctx) {
		return false, nil
	}
	c.opening.Lock()
	defer c.opening.Unlock()
	if c.now() != old {
		return true, nil
	}
	fresh, err := c.open(ctx)
	if err != nil {
		return true, err
	}
	c.current.Store(fresh)
	old.catalog.Close()
	c.server.log.Info("opened again", "catalogue", c.Name, "rows", fresh.Rows)
	return true, nil
}

// watch notices a change that no request does, because the rows that they ask for are in the cache.
func (c *served) watch(ctx context.Context) {
	period := time.Second
	if !storage.IsLocal(c.index) {
		period = 30 * time.Second
	}
	for pause(ctx, period) {
		_, err := c.renew(ctx, c.now())
		if err != nil && !c.isLost.Load() && ctx.Err() == nil {
			c.server.log.Error("cannot open again", "catalogue", c.Name, "error", err)
		}
		c.isLost.Store(err != nil)
	}
}

// pause reports whether the time has passed before ctx ended.
func pause(ctx context.Context, length time.Duration) bool {
	select {
	case <-time.After(length):
		return true
	case <-ctx.Done():
		return false
	}
}

// despiteChanges does some work with the present editions of catalogues, of which any may be nil.
// If the work fails and one of them has changed, it starts again.
func despiteChanges(ctx context.Context, catalogs []*served, work func([]*edition) error) error {
	// An index that is replaced by hand is missing for a moment.
	const tries, wait = 20, 250 * time.Millisecond
	editions := make([]*edition, len(catalogs))
	for try := 1; ; try++ {
		for i, c := range catalogs {
			if c != nil {
				editions[i] = c.now()
			}
		}
		err := work(editions)
		if _, isRefusal := err.(*refusal); err == nil || isRefusal || try == tries || ctx.Err() != nil { //nolint:errorlint // none is wrapped
			return err
		}
		again := false
		for i, c := range catalogs {
			if c == nil {
				continue
			}
			changed, openErr := c.renew(ctx, editions[i])
			again = again || changed
			if openErr != nil {
				pause(ctx, wait)
			}
		}
		if !again {
			return err
		}
	}
}

// named returns the catalogue that a client means.
func (s *Server) named(parameter, name string) (*served, error) {
	name = strings.TrimPrefix(name, "vizier:") // CDS's clients add it
	for _, c := range s.catalogs {
		if strings.EqualFold(c.Name, name) {
			return c, nil
		}
	}
	status := http.StatusBadRequest
	if parameter == "" {
		status = http.StatusNotFound
	}
	return nil, refuse(status, parameter, "no catalogue here is named %.60q; the service has [%s], and takes any other table only as an uploaded file",
		name, strings.Join(s.names(), ", "))
}

func (s *Server) names() []string {
	names := make([]string, len(s.catalogs))
	for i, c := range s.catalogs {
		names[i] = c.Name
	}
	return names
}
