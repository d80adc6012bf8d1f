package storage

import (
	"os"
	"path/filepath"
	"strings"
)

// Same reports whether two paths name one place, which need not exist.
func Same(a, b string) bool {
	if IsLocal(a) && IsLocal(b) {
		first, errA := os.Stat(a)
		second, errB := os.Stat(b)
		if errA == nil && errB == nil {
			return os.SameFile(first, second)
		}
	}
	return canonical(a) == canonical(b)
}

// Within reports whether path is dir, or lies at any depth below it.
func Within(path, dir string) bool {
	return Same(path, dir) || strings.HasPrefix(canonical(path), strings.TrimSuffix(canonical(dir), "/")+"/")
}

// canonical is absolute, with forward slashes and no symbolic links.
func canonical(path string) string {
	if !IsLocal(path) {
		return strings.TrimRight(Redact(path), "/")
	}
	if abs, err := filepath.Abs(path); err == nil {
		path = abs
	}
	const maxLinks = 40 // as Linux
	return filepath.ToSlash(followLinks(path, maxLinks))
}

// followLinks, unlike filepath.EvalSymlinks, also follows those that lead nowhere yet.
func followLinks(path string, most int) string {
	parent := filepath.Dir(path)
	if parent == path || most == 0 {
		return path
	}
	parent = followLinks(parent, most)
	path = filepath.Join(parent, filepath.Base(path))
	next, err := os.Readlink(path)
	if err != nil {
		return path
	}
	if !filepath.IsAbs(next) {
		next = filepath.Join(parent, next)
	}
	return followLinks(filepath.Clean(next), most-1)
}
