package storage

import (
	"os"

	"golang.org/x/sys/unix"
)

// StartWriteBack sets the disk to work on what f holds so far, and does not wait.
// It is only a hint: Sync does the rest, and reports any failure.
func StartWriteBack(f *os.File) {
	_ = unix.SyncFileRange(int(f.Fd()), 0, 0, unix.SYNC_FILE_RANGE_WRITE)
}
