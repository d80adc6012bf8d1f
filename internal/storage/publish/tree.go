package publish

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/gofrs/flock"

	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/internal/storage/lease"
)

// A Tree is a folder whose layout is another standard's: some folders of files, and a head file
// that names them. Where a folder cannot be swapped, each run's folders have names of their
// own, and the head is written last.
type Tree struct {
	Target
	Head string
	// Signature is a text by which the head shows that Skybeam wrote it.
	Signature string
	Folders   []string
	// Extends is the head's version, if the new tree is made from the old one, which must then not have changed.
	Extends string
}

// treeContents is what publishing a tree would replace.
type treeContents struct {
	headVersion string
	folders     []string
}

// Check reports what would stop the tree from being published, and returns the version of its head, if it has one.
func (t Tree) Check(ctx context.Context) (string, error) {
	dir, err := t.resolve()
	if err != nil {
		return "", err
	}
	old, err := t.inspect(ctx, dir)
	if err != nil {
		return "", err
	}
	scratch, err := t.scratch(ctx, dir)
	if err != nil {
		return "", err
	}
	return old.headVersion, scratch.Release()
}

func (t Tree) inspect(ctx context.Context, dir string) (old treeContents, err error) {
	if storage.IsLocal(dir) {
		if err := t.prepareRename(dir); err != nil {
			return old, err
		}
	}
	if existing, found, err := lookUp(ctx, dir); err != nil {
		return old, err
	} else if found && !existing.Dir {
		return old, t.errorf("is a file; choose another name")
	}
	children, err := storage.List(ctx, dir)
	if err != nil {
		return old, err
	}
	if at := slices.IndexFunc(children, func(e storage.Entry) bool { return storage.Base(e.Path) == t.Head }); at >= 0 {
		head, err := storage.ReadFile(ctx, children[at].Path)
		if err != nil {
			return old, err
		}
		if bytes.Contains(head, []byte(t.Signature)) {
			old.headVersion = children[at].Version
		}
	}
	for _, name := range (contents{dir: dir, children: children}).names() {
		switch stem := runTag.ReplaceAllString(name, ""); {
		case name == t.Head && old.headVersion != "":
		case slices.Contains(t.Folders, stem) && (old.headVersion != "" || stem != name):
			old.folders = append(old.folders, name)
		default:
			return old, t.errorf("holds %s, which is no part of a catalogue that Skybeam indexed, so it will not be changed; choose another folder", name)
		}
	}
	switch {
	case t.Extends != "" && t.Extends != old.headVersion:
		return old, t.errLostRace()
	case old.headVersion != "" && !t.Overwrite:
		return old, t.errExists()
	}
	return old, nil
}

// Tree stages a tree as the output. build is told what to call the Folders, and returns all the files, the head among them.
func (c *Commit) Tree(t Tree, build func(folders []string) ([]Shard, error)) error {
	dir, err := t.resolve()
	if err != nil {
		return err
	}
	old, err := t.inspect(c.ctx, dir)
	if err != nil {
		return err
	}
	scratch, err := c.scratch(t.Target, dir)
	if err != nil {
		return err
	}
	folders := slices.Clone(t.Folders)
	if !storage.IsLocal(dir) {
		run := lease.NewID()
		for i := range folders {
			folders[i] = tagged(folders[i], run)
		}
	}
	shards, err := build(folders)
	if err != nil {
		return err
	}
	var p *part
	if storage.IsLocal(dir) {
		p, err = c.stageForSwap(t, dir, filepath.Join(scratch, filepath.Base(dir)), shards)
	} else {
		p, err = c.stageForHead(t, dir, scratch, old, folders, shards)
	}
	if err == nil {
		c.add(&c.outputs, p)
	}
	return err
}

func (c *Commit) writeTree(dir string, shards []Shard) error {
	made := map[string]bool{}
	for _, shard := range shards {
		if parent := path.Dir(shard.Name); !made[parent] {
			if err := storage.MkdirAll(c.ctx, storage.Join(dir, parent)); err != nil {
				return err
			}
			made[parent] = true
		}
	}
	_, err := c.writeShards(dir, "", shards)
	return err
}

func (c *Commit) stageForSwap(t Tree, dir, built string, shards []Shard) (*part, error) {
	if err := c.writeTree(built, shards); err != nil {
		return nil, err
	}
	return c.builtFolder(built, dir, func() error { return t.swap(c.ctx, dir, built) })
}

func (t Tree) swap(ctx context.Context, dir, built string) error {
	// Of two runs that extend one tree, the second must see that the first has replaced it.
	// Windows cannot rename a folder in which a file is open.
	if t.Extends != "" && runtime.GOOS != "windows" {
		lock := flock.New(filepath.Join(dir, t.Head), flock.SetFlag(os.O_RDWR))
		if taken, err := lock.TryLock(); err == nil && !taken {
			return t.errLostRace()
		}
		defer lock.Close()
	}
	return t.moveIntoPlace(built, dir, func() error {
		_, err := t.inspect(ctx, dir)
		return err
	})
}

// stageForHead decides races as stageForManifest does, by one conditional write.
func (c *Commit) stageForHead(t Tree, dir, scratch string, old treeContents, folders []string, shards []Shard) (*part, error) {
	ctx := c.ctx
	at := slices.IndexFunc(shards, func(s Shard) bool { return s.Name == t.Head })
	head := shards[at]
	discard := func() { _ = removeNames(context.WithoutCancel(ctx), dir, folders) } // else the next run does
	if err := c.writeTree(dir, slices.Delete(shards, at, at+1)); err != nil {
		discard()
		return nil, err
	}
	publish := func() error {
		condition := storage.PutOptions{IfAbsent: old.headVersion == "", IfVersion: old.headVersion, Scratch: scratch}
		_, err := storage.Put(ctx, storage.Join(dir, t.Head), condition, head.Write)
		if errors.Is(err, storage.ErrConflict) {
			discard()
			return t.errLostRace()
		}
		return err
	}
	return &part{publish: publish, tidy: func() { _ = removeNames(ctx, dir, old.folders) }, discard: discard}, nil
}
