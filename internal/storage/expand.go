package storage

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

// parallelRequests hides the latency of listing or removing many remote names.
const parallelRequests = 16

// ErrNoFiles marks the error of a folder that holds no data.
var ErrNoFiles = errors.New("no files in it (names that start with _ or . are skipped)")

// Expand returns the files that an input names, sorted by path. The input is a
// file, a folder, which is searched to any depth, or else a glob. Below the
// input, names that hold no data are skipped. Finding nothing is an error.
func Expand(ctx context.Context, input string) ([]Entry, error) {
	return ExpandWith(ctx, input, List)
}

// ExpandWith is Expand with list deciding what each folder holds. It calls list
// concurrently.
func ExpandWith(ctx context.Context, input string, list func(context.Context, string) ([]Entry, error)) ([]Entry, error) {
	level, err := roots(ctx, input)
	if err != nil {
		return nil, err
	}
	var files []Entry
	visited := visitedFolders{}
	for len(level) > 0 {
		var folders []string
		for _, e := range level {
			if !e.Dir {
				files = append(files, e)
			} else if first, err := visited.add(e.Path); err != nil {
				return nil, err
			} else if first {
				folders = append(folders, e.Path)
			}
		}
		if level, err = listAll(ctx, folders, list); err != nil {
			return nil, err
		}
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("%s: %w", Redact(input), ErrNoFiles)
	}
	sortByPath(files)
	// A ** glob matches both a folder and the files in it.
	return slices.CompactFunc(files, func(a, b Entry) bool { return a.Path == b.Path }), nil
}

// ExpandFolders puts the files below each folder among some entries in its place.
func ExpandFolders(ctx context.Context, entries []Entry) (files []Entry, err error) {
	for _, e := range entries {
		below := []Entry{e}
		if e.Dir {
			if below, err = Expand(ctx, e.Path); err != nil {
				return nil, err
			}
		}
		files = append(files, below...)
	}
	return files, nil
}

// roots returns what the input names directly.
func roots(ctx context.Context, input string) ([]Entry, error) {
	e, err := Stat(ctx, input)
	if err == nil {
		return []Entry{e}, nil
	}
	// Windows calls a name with a * invalid rather than missing.
	if IsGlob(input) && (IsLocal(input) || errors.Is(err, fs.ErrNotExist)) {
		return glob(ctx, input)
	}
	return nil, err
}

// listAll returns the children of the folders that may hold data.
func listAll(ctx context.Context, folders []string, list func(context.Context, string) ([]Entry, error)) ([]Entry, error) {
	children := make([][]Entry, len(folders))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelRequests)
	for i, folder := range folders {
		group.Go(func() (err error) {
			children[i], err = list(ctx, folder)
			return err
		})
	}
	err := group.Wait()
	return slices.DeleteFunc(slices.Concat(children...), holdsNoData), err
}

// holdsNoData is true of metadata, hidden files, folder markers and HATS's sample of its own rows.
func holdsNoData(e Entry) bool {
	name := Base(e.Path)
	return strings.HasPrefix(name, "_") || strings.HasPrefix(name, ".") || name == "data_thumbnail.parquet" || isFolderMarker(e)
}

// isFolderMarker knows the empty objects by which Hadoop and Amazon EMR mark a folder in a bucket.
func isFolderMarker(e Entry) bool { return !e.Dir && strings.HasSuffix(e.Path, "_$folder$") }

// visitedFolders maps each folder's real path to the path that reached it.
type visitedFolders map[string]string

// add reports whether dir is new. Reaching a folder by two paths is an error:
// the links form a loop, or its rows would count twice.
func (v visitedFolders) add(dir string) (first bool, err error) {
	resolved := dir
	if IsLocal(dir) {
		if resolved, err = filepath.Abs(dir); err != nil {
			return false, err
		}
		if resolved, err = filepath.EvalSymlinks(resolved); err != nil {
			return false, err
		}
	}
	earlier, seen := v[resolved]
	if seen && earlier != dir {
		return false, fmt.Errorf("%s: a symbolic link makes it the same folder as %s; remove the link", dir, earlier)
	}
	v[resolved] = dir
	return !seen, nil
}
