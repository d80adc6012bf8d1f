//go:build unix

package storage

import (
	"io/fs"
	"os"
	"syscall"
)

// takeGroup gives dir the group of parent, and reports whether it could.
func takeGroup(dir string, parent fs.FileInfo) bool {
	stat, ok := parent.Sys().(*syscall.Stat_t)
	return ok && os.Chown(dir, -1, int(stat.Gid)) == nil
}
