package publish

import (
	"context"
	"os"
	"path/filepath"
	"syscall"

	"github.com/moby/sys/mountinfo"

	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/schema"
)

// commitByRename builds the folder in scratch, then moves it into place. A
// folder that it replaces ends up in scratch.
func (t Target) commitByRename(ctx context.Context, old contents, scratch, fingerprint string, shards []Shard) error {
	built := filepath.Join(scratch, filepath.Base(old.dir))
	if err := os.Mkdir(built, 0o777); err != nil {
		return err
	}
	if info, err := os.Stat(old.dir); err == nil {
		_ = os.Chmod(built, info.Mode()) // some file systems have no modes
	}
	manifest, err := writeShards(ctx, built, fingerprint, shards)
	if err != nil {
		return err
	}
	if _, err := storage.Put(ctx, filepath.Join(built, schema.ManifestName), storage.PutOptions{}, asJSON(manifest)); err != nil {
		return err
	}

	return t.moveIntoPlace(built, old.dir, func() error {
		_, err := t.checkFolder(ctx, old.dir)
		return err
	})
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
	if err := flushFolder(built); err != nil {
		return err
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

// flushFolder keeps a power cut from leaving empty files in place of the old output.
func flushFolder(dir string) error {
	children, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, child := range children {
		if path := filepath.Join(dir, child.Name()); child.IsDir() {
			err = flushFolder(path)
		} else {
			err = flush(path, os.O_WRONLY)
		}
		if err != nil {
			return err
		}
	}
	_ = flush(dir, os.O_RDONLY) // not every system can flush a folder
	return nil
}

func flush(path string, openFlag int) error {
	f, err := os.OpenFile(path, openFlag, 0)
	if err != nil {
		return err
	}
	defer f.Close()
	return f.Sync()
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
