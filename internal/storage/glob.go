package storage

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"
)

// IsGlob reports whether Expand would take input for a pattern, if no file has that name.
func IsGlob(input string) bool { return !IsWeb(input) && strings.ContainsAny(input, "*?[{") }

// glob returns the files and folders that match a pattern with *, ?, [a-z], {a,b} or **.
func glob(ctx context.Context, input string) ([]Entry, error) {
	root, pattern := doublestar.SplitPattern(strings.TrimRight(filepath.ToSlash(input), "/"))
	tree := globTree{
		ctx:  ctx,
		root: root,
		// As in a shell, wildcards pass over hidden names unless the pattern spells one.
		showHidden: strings.Contains("/"+pattern, "/_") || strings.Contains("/"+pattern, "/."),
		listed:     map[string]Entry{},
	}
	names, err := doublestar.Glob(tree, pattern, doublestar.WithFailOnIOErrors())
	if errors.Is(err, doublestar.ErrBadPattern) {
		return nil, fmt.Errorf("%s: %w", Redact(input), err)
	}
	if err != nil {
		return nil, err
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("%s: nothing matches: %w", Redact(input), fs.ErrNotExist)
	}
	matches := make([]Entry, len(names))
	for i, name := range names {
		if matches[i], err = tree.entry(name); err != nil {
			return nil, err
		}
	}
	return matches, nil
}

// globTree presents the names under root as the fs.FS that the glob library walks.
type globTree struct {
	ctx        context.Context
	root       string
	showHidden bool
	listed     map[string]Entry // saves a request for each match
}

func (t globTree) path(name string) string {
	if name == "." {
		return Join(t.root)
	}
	return Join(t.root, name)
}

func (t globTree) entry(name string) (Entry, error) {
	if e, ok := t.listed[t.path(name)]; ok {
		return e, nil
	}
	return Stat(t.ctx, t.path(name))
}

// Open is never needed: a glob only lists and stats.
func (globTree) Open(string) (fs.File, error) { return nil, errors.ErrUnsupported }

func (t globTree) Stat(name string) (fs.FileInfo, error) {
	e, err := t.entry(name)
	return entryInfo{e}, err
}

func (t globTree) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := List(t.ctx, t.path(name))
	if !t.showHidden {
		entries = slices.DeleteFunc(entries, holdsNoData)
	}
	children := make([]fs.DirEntry, len(entries))
	for i, e := range entries {
		t.listed[e.Path] = e
		children[i] = fs.FileInfoToDirEntry(entryInfo{e})
	}
	return children, err
}

// entryInfo is an Entry as an fs.FileInfo.
type entryInfo struct{ entry Entry }

func (i entryInfo) Name() string       { return Base(i.entry.Path) }
func (i entryInfo) Size() int64        { return i.entry.Size }
func (i entryInfo) ModTime() time.Time { return i.entry.Modified }
func (i entryInfo) IsDir() bool        { return i.entry.Dir }
func (i entryInfo) Sys() any           { return nil }

func (i entryInfo) Mode() fs.FileMode {
	if i.entry.Dir {
		return fs.ModeDir
	}
	return 0
}
