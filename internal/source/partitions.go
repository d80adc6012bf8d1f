package source

import (
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skybeam-project/skybeam/internal/storage"
)

// nullPartition is Hive's name for the folder of the rows whose value is null.
const nullPartition = "__HIVE_DEFAULT_PARTITION__"

// foldersOf returns the names of the folders in a path, outermost first.
func foldersOf(path string) []string {
	names := strings.Split(filepath.ToSlash(storage.Redact(path)), "/")
	return names[:len(names)-1]
}

// partitionOf reads a folder's name such as band=g. The folders of a HATS dataset say only where a leaf is.
func partitionOf(folder string) (key, value string, ok bool) {
	unescape := func(text string) string {
		if plain, err := url.PathUnescape(text); err == nil {
			return plain
		}
		return text
	}
	key, value, ok = strings.Cut(folder, "=")
	if value == nullPartition {
		value = ""
	}
	return unescape(key), unescape(value), ok && !slices.Contains([]string{"", "Norder", "Dir", "Npix"}, key)
}

// partitionValue returns the value that the innermost folder with a key gives a file, or "".
func partitionValue(path, key string) string {
	for _, folder := range slices.Backward(foldersOf(path)) {
		if own, value, ok := partitionOf(folder); ok && own == key {
			return value
		}
	}
	return ""
}

// partitionKeys returns the keys of the files' folders for which counts is true. It is told whether a plain folder lies further in.
func (s *Spec) partitionKeys(counts func(folder, key string, outer bool) bool) (keys []string) {
	for _, file := range s.Files {
		folders := foldersOf(file.Path)
		for i, folder := range folders {
			key, _, ok := partitionOf(folder)
			if !ok || slices.Contains(keys, key) {
				continue
			}
			if counts(folder, key, slices.ContainsFunc(folders[i:], func(name string) bool { return !strings.Contains(name, "=") })) {
				keys = append(keys, key)
			}
		}
	}
	return keys
}

// findPartitions takes the folders within the input, and those that lead straight to its files.
// One further out, as in run=5/tables/*.csv, only says where the input is kept.
func (s *Spec) findPartitions() {
	named := foldersOf(s.Path + "/")
	s.Partitions = s.partitionKeys(func(folder, _ string, outer bool) bool { return !outer || !slices.Contains(named, folder) })
}
