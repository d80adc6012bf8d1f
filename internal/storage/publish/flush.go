package publish

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/skybeam-project/skybeam/internal/storage"
)

// flushTree keeps a power cut from leaving empty files under a finished name.
// Flushes that run at once share the disk's and the journal's waits.
func flushTree(dir string) error {
	var flushes errgroup.Group
	flushes.SetLimit(32)
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		flushes.Go(func() error {
			if entry.IsDir() {
				flushNames(path)
				return nil
			}
			return flushFile(path)
		})
		return nil
	})
	return cmp.Or(flushes.Wait(), err)
}

// flushFile takes a file that may be read-only, as one kept from an old index can be.
func flushFile(path string) error {
	if runtime.GOOS == "windows" {
		return flush(path, os.O_WRONLY)
	}
	return flush(path, os.O_RDONLY)
}

// startWriteBack lets the disk work on a finished local shard while the next are written.
func startWriteBack(path string) {
	if f, err := os.Open(path); err == nil {
		storage.StartWriteBack(f)
		_ = f.Close()
	}
}

// flushNames makes the names in a local folder last through a power cut.
func flushNames(dir string) {
	if storage.IsLocal(dir) {
		_ = flush(dir, os.O_RDONLY) // not every system can flush a folder
	}
}

func flush(path string, openFlag int) error {
	f, err := os.OpenFile(path, openFlag, 0)
	if err != nil {
		return err
	}
	defer f.Close()
	return f.Sync()
}

// missingFolders returns those of a local folder and its parents that do not exist yet.
func missingFolders(dir string) (missing []string) {
	for storage.IsLocal(dir) && dir != filepath.Dir(dir) {
		if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		missing, dir = append(missing, dir), filepath.Dir(dir)
	}
	return missing
}
