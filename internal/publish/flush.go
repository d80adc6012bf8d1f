package publish

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/skybeam-project/skybeam/internal/storage"
)

// flushTree keeps a power cut from leaving empty files under a finished name.
func flushTree(dir string) error {
	return filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() {
			flushNames(path)
			return nil
		}
		return flush(path, os.O_WRONLY)
	})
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
