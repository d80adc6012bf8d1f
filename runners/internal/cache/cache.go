// Package cache keeps downloads in the user's cache folder, chiefly Beam's jars.
package cache

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Folder returns the cached folder of that name, calling fill to make it if it is
// absent. A folder appears whole, by a rename, so concurrent callers need no lock.
func Folder(name string, fill func(dir string) error) (string, error) {
	root, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	root = filepath.Join(root, "skybeam")
	final := filepath.Join(root, name)
	if _, err := os.Stat(final); !errors.Is(err, fs.ErrNotExist) {
		return final, err
	}
	if err := os.MkdirAll(root, 0o755); err != nil {
		return "", err
	}
	partial, err := os.MkdirTemp(root, ".partial-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(partial)
	if err := fill(partial); err != nil {
		return "", err
	}
	err = os.Rename(partial, final)
	if _, absent := os.Stat(final); absent != nil { // Else this caller or another made it.
		return "", err
	}
	return final, nil
}
