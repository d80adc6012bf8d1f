// Package child starts processes that should not outlive this one.
package child

import (
	"os/exec"
	"runtime"
)

// Start starts cmd and returns a channel that receives the result of its Wait. On
// Linux the process gets SIGTERM if this one dies, even by SIGKILL.
func Start(cmd *exec.Cmd) (<-chan error, error) {
	terminateWithParent(cmd)
	started, ended := make(chan error), make(chan error, 1)
	go func() {
		// The kernel watches the thread that forked, not the process.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := cmd.Start()
		started <- err
		if err == nil {
			ended <- cmd.Wait()
		}
		close(ended)
	}()
	return ended, <-started
}
