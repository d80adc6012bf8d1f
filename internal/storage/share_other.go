//go:build !unix

package storage

import "io/fs"

func takeGroup(string, fs.FileInfo) bool { return true }
