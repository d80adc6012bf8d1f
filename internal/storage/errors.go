package storage

import (
	"errors"
	"syscall"
)

// Transient reports whether a retry of the whole task might get past err.
func Transient(err error) bool {
	return errors.Is(err, syscall.ESTALE)
}
