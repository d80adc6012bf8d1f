package publish

import (
	"context"
	"fmt"
	"strings"

	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/schema"
)

// contents is what a folder held at one moment.
type contents struct {
	dir      string
	children []storage.Entry
	// manifest is nil unless Skybeam finished this folder.
	manifest        *schema.Manifest
	manifestVersion string
	// markers are the paths of the commits that are under way or were cut short.
	markers []string
}

// inspect lists dir and reads its manifest. It starts again if a commit changes
// the manifest meanwhile, so that the two agree.
func inspect(ctx context.Context, dir string) (contents, error) {
	const attempts = 5
	for range attempts {
		children, err := storage.List(ctx, dir)
		if err != nil {
			return contents{}, err
		}
		c := contents{dir: dir, children: children}
		for _, child := range children {
			if name := storage.Base(child.Path); strings.HasPrefix(name, markerPrefix) {
				c.markers = append(c.markers, child.Path)
			} else if name == schema.ManifestName && !child.Dir {
				c.manifestVersion = child.Version
			}
		}
		if c.manifestVersion == "" {
			return c, nil
		}
		if current, err := c.readManifest(ctx); current || err != nil {
			return c, err
		}
	}
	return contents{}, fmt.Errorf("%s: other runs keep replacing it", dir)
}

// readManifest reports whether the manifest that it read is the one listed.
func (c *contents) readManifest(ctx context.Context) (current bool, err error) {
	path := storage.Join(c.dir, schema.ManifestName)
	manifest, err := readJSON[schema.Manifest](ctx, path)
	if err != nil {
		return false, err
	}
	if manifest.Version > schema.ManifestVersion {
		return false, fmt.Errorf("%s: format %d is from a newer Skybeam; upgrade this one", path, manifest.Version)
	}
	if manifest.Version > 0 {
		c.manifest = &manifest
	}
	now, _, err := lookUp(ctx, path)
	return now.Version == c.manifestVersion, err
}

// shards returns the manifest's files, or an error if one is not as it was written.
func (c contents) shards() ([]storage.Entry, error) {
	byName := make(map[string]storage.Entry, len(c.children))
	for _, child := range c.children {
		byName[storage.Base(child.Path)] = child
	}
	files := make([]storage.Entry, len(c.manifest.Shards))
	for i, shard := range c.manifest.Shards {
		file, found := byName[shard.Name]
		if !found {
			return nil, fmt.Errorf("%s: %s is in its manifest but missing", c.dir, shard.Name)
		}
		if file.Size != shard.Bytes {
			return nil, fmt.Errorf("%s: has %d bytes, but its manifest says %d", file.Path, file.Size, shard.Bytes)
		}
		files[i] = file
	}
	return files, nil
}

// foreign returns the name of a child that Skybeam did not write, or "".
func (c contents) foreign(ctx context.Context) (string, error) {
	ours := map[string]bool{}
	if c.manifest != nil {
		ours[schema.ManifestName] = true
		for _, shard := range c.manifest.Shards {
			ours[shard.Name] = true
		}
	}
	for _, path := range c.markers {
		m, err := readJSON[marker](ctx, path)
		if err != nil {
			return "", err
		}
		for _, name := range m.Replaces {
			ours[name] = true
		}
	}
	// A run's tag alone proves nothing: someone may have copied the shards here.
	committedHere := c.manifest != nil || len(c.markers) > 0
	for _, name := range c.names() {
		if !ours[name] && (!committedHere || !runTag.MatchString(name)) {
			return name, nil
		}
	}
	return "", nil
}

// names lists the children, less the scratch folders and locks of remote commits.
func (c contents) names() []string {
	var names []string
	for _, child := range c.children {
		if storage.IsLocal(c.dir) || !strings.HasPrefix(storage.Base(child.Path), storage.HiddenPrefix) {
			names = append(names, storage.Base(child.Path))
		}
	}
	return names
}

// Files returns the files of an input, as storage.Expand does, except that a
// folder which Skybeam published gives exactly the shards in its manifest, and
// one whose first commit is unfinished is refused.
func Files(ctx context.Context, input string) ([]storage.Entry, error) {
	return storage.ExpandWith(ctx, input, func(ctx context.Context, dir string) ([]storage.Entry, error) {
		c, err := inspect(ctx, dir)
		switch {
		case err != nil:
			return nil, err
		case c.manifest != nil:
			return c.shards()
		case len(c.markers) > 0:
			return nil, fmt.Errorf("%s: the job that writes it has not finished; wait for it, or run it again", dir)
		}
		return c.children, nil
	})
}

func folderUnchanged(ctx context.Context, dir, fingerprint string) (bool, error) {
	if existing, _, err := lookUp(ctx, dir); !existing.Dir {
		return false, err
	}
	c, err := inspect(ctx, dir)
	if err != nil || c.manifest == nil || c.manifest.Fingerprint != fingerprint {
		return false, err
	}
	// After a cut commit the job must run, because its own commit is the repair.
	_, damage := c.shards()
	return damage == nil && len(c.markers) == 0, nil
}
