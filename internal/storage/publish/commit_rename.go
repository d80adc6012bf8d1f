package publish

import (
	"os"
	"path/filepath"
	"syscall"

	"github.com/moby/sys/mountinfo"

	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/schema"
)

// stageForRename builds the folder in scratch, to be moved into place. A folder
// that it replaces ends up in scratch.
func (c *Commit) stageForRename(t Target, old contents, scratch, fingerprint string, shards []Shard) (*part, error) {
	built := filepath.Join(scratch, filepath.Base(old.dir))
	if err := os.Mkdir(built, 0o777); err != nil {
		return nil, err
	}
	if info, err := os.Stat(old.dir); err == nil {
		_ = os.Chmod(built, info.Mode()) // some file systems have no modes
	}
	manifest, err := c.writeShards(built, fingerprint, shards)
	if err != nil {
		return nil, err
	}
	if _, err := storage.Put(c.ctx, filepath.Join(built, schema.ManifestName), storage.PutOptions{}, asJSON(manifest)); err != nil {
		return nil, err
	}
	return c.builtFolder(built, old.dir, func() error {
		return t.moveIntoPlace(built, old.dir, func() error {
			_, err := t.checkFolder(c.ctx, old.dir)
			return err
		})
	})
}

// builtFolder returns the part for a local folder that is complete in built, and that move takes to dir.
func (c *Commit) builtFolder(built, dir string, move func() error) (*part, error) {
	if c.Temporary {
		return &part{publish: move}, nil
	}
	return &part{publish: move, tidy: func() { flushNames(filepath.Dir(dir)) }}, flushTree(built)
}

// moveIntoPlace renames built to dir. If that exists, and check allows, the two change places.
func (t Target) moveIntoPlace(built, dir string, check func() error) error {
	// Rmdir and Rename both refuse a folder with anything in it.
	_ = syscall.Rmdir(dir)
	err := os.Rename(built, dir)
	if err == nil {
		return nil
	}
	if _, absent := os.Lstat(dir); absent != nil {
		return err
	}
	if !t.Overwrite {
		return t.errLostRace()
	}
	// Writing took time, in which someone may have added a file.
	if err := check(); err != nil {
		return err
	}
	if exchange(built, dir) == nil {
		return nil
	}
	return exchangeInSteps(built, dir)
}

// setAsidePath is where exchangeInSteps keeps the old folder: outside scratch,
// which would be cleared after a crash.
func setAsidePath(dir string) string {
	return filepath.Join(filepath.Dir(dir), "."+filepath.Base(dir)+".skybeam-old")
}

// exchangeInSteps serves file systems with no exchange, such as NFS. For an
// instant dir is absent; after a crash just then, prepareRename puts it back.
func exchangeInSteps(built, dir string) error {
	aside := setAsidePath(dir)
	if err := os.RemoveAll(aside); err != nil {
		return err
	}
	if err := os.Rename(dir, aside); err != nil {
		return err
	}
	if err := os.Rename(built, dir); err != nil {
		_ = os.Rename(aside, dir)
		return err
	}
	_ = os.Rename(aside, built) // else the next exchange removes it
	return nil
}

// prepareRename repairs a cut exchangeInSteps, and refuses a folder that a
// rename cannot or should not replace.
func (t Target) prepareRename(dir string) error {
	_ = os.Rename(setAsidePath(dir), dir) // fails unless one exists and the other does not
	info, err := os.Stat(dir)
	if err != nil || !info.IsDir() {
		return nil //nolint:nilerr // the caller reports these
	}
	if working, err := os.Stat("."); err == nil && os.SameFile(info, working) {
		return t.errorf("is the working folder, which cannot be replaced; name a folder inside it")
	}
	if mounted, _ := mountinfo.Mounted(dir); mounted {
		return t.errorf("is a mount point, which cannot be replaced; name a folder inside it")
	}
	return nil
}
