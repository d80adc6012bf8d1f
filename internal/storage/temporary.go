package storage

import (
	"os"
	"path/filepath"
)

// TempDir returns this machine's folder for large temporary files. The system's own is often in memory.
func TempDir() string {
	if cache, err := os.UserCacheDir(); err == nil && os.Getenv("TMPDIR") == "" {
		if dir := filepath.Join(cache, "skybeam"); os.MkdirAll(dir, 0o700) == nil {
			return dir
		}
	}
	return os.TempDir()
}

// TempFile returns a file that has no name, so that nothing is left of it however the process ends.
func TempFile() (*os.File, error) {
	file, err := os.CreateTemp(TempDir(), "skybeam-")
	if err == nil {
		_ = os.Remove(file.Name()) // Windows refuses, and leaves it to the system's clean-up
	}
	return file, err
}
