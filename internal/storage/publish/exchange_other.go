//go:build !linux && !darwin

package publish

import "errors"

// exchange fails: this system cannot swap two paths in one step.
func exchange(_, _ string) error { return errors.ErrUnsupported }
