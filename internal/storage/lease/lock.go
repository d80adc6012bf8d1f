package lease

import (
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/gofrs/flock"

	"github.com/skybeam-project/skybeam/internal/storage"
)

// lockName is apart from the lease file, which each renewal replaces.
const lockName = ".lock"

type lockState int

const (
	lockUnavailable lockState = iota // remote storage, or a file system without locks
	lockTaken
	lockHeldByOther
)

// tryLock creates and takes the lock of dir. unlock may be called whatever the state.
func tryLock(dir string) (unlock func(), state lockState) {
	return tryLockWith(dir, os.O_CREATE|os.O_RDWR)
}

// probeLock tells whether the lock of dir is held, without creating it.
func probeLock(dir string) lockState {
	unlock, state := tryLockWith(dir, os.O_RDWR)
	unlock()
	return state
}

func tryLockWith(dir string, openFlag int) (unlock func(), state lockState) {
	if !storage.IsLocal(dir) {
		return func() {}, lockUnavailable
	}
	lock := flock.New(filepath.Join(dir, lockName), flock.SetFlag(openFlag), flock.SetPermissions(0o666))
	switch taken, err := lock.TryLock(); {
	case err != nil:
		state = lockUnavailable
	case taken:
		state = lockTaken
	default:
		state = lockHeldByOther
	}
	return func() { _ = lock.Close() }, state
}

// thisHost names the kernel that keeps this process's locks. A shared file
// system may not show them to other hosts, and host names alone repeat.
var thisHost = sync.OnceValue(func() string {
	name, _ := os.Hostname()
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id") // only Linux has it
	return strings.TrimSpace(name + " " + string(boot))
})
