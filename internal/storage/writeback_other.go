//go:build !linux

package storage

import "os"

// StartWriteBack does nothing: this system takes no such hint.
func StartWriteBack(*os.File) {}
