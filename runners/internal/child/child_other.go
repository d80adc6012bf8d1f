//go:build !linux

package child

import "os/exec"

// terminateWithParent does nothing: only Linux has a parent-death signal.
func terminateWithParent(*exec.Cmd) {}
