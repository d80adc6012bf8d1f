// Package lease gives a job a staging folder, and proof that its launcher lives.
//
// The launcher rewrites a lease file in the folder every few seconds. Workers
// stop when it no longer changes, and a later job clears the folder. On a local
// disk the launcher also holds a file lock, which outlasts a pause and ends
// with the process.
package lease

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"regexp"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v4"

	"github.com/skybeam-project/skybeam/internal/storage"
)

const leaseName = ".lease"

var folderName = regexp.MustCompile("^" + regexp.QuoteMeta(storage.HiddenPrefix) + "[0-9a-f]{16}$")

// NewID returns 16 random hexadecimal digits, to name what belongs to one run.
func NewID() string {
	var id [8]byte
	_, _ = rand.Read(id[:]) // never fails
	return hex.EncodeToString(id[:])
}

// timing holds a lease's periods, which tests shorten.
type timing struct {
	renew   time.Duration // between renewals
	poll    time.Duration // between a worker's looks at the lease
	lapse   time.Duration // with no renewal, after which workers stop
	abandon time.Duration // with no renewal, after which any host may clear the folder
}

var standard = timing{renew: 5 * time.Second, poll: 2 * time.Second, lapse: 30 * time.Second, abandon: 2 * time.Minute}

// record is the content of the lease file.
type record struct {
	// LockedOn names the host on which the folder's lock is held, if one is.
	LockedOn string `json:"locked_on,omitempty"`
	// Renewals lets workers see life without comparing clocks.
	Renewals int `json:"renewals"`
}

func (r record) write(ctx context.Context, dir string) error {
	data, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return storage.WriteFile(ctx, storage.Join(dir, leaseName), data)
}

// A Lease is a staging folder that lasts until Release or the end of the process.
type Lease struct {
	dir     string
	release func() error
}

// Acquire makes a fresh hidden folder in parent, creating parent if need be, and
// keeps its lease alive. It clears the folders in parent whose leases have lapsed.
func Acquire(ctx context.Context, parent string) (*Lease, error) {
	return standard.acquire(ctx, parent)
}

func (t timing) acquire(ctx context.Context, parent string) (*Lease, error) {
	dir := storage.Join(parent, storage.HiddenPrefix+NewID())
	if err := storage.MkdirAll(ctx, dir); err != nil {
		return nil, err
	}
	var first record
	unlock, state := tryLock(dir)
	if state == lockTaken {
		first.LockedOn = thisHost()
	}
	// The lease must outlive a cancelled job, which still has to clean up.
	lasting := context.WithoutCancel(ctx)
	if err := first.write(ctx, dir); err != nil {
		unlock()
		if storage.IsLocal(dir) { // a remote store would take as long again to fail
			_ = storage.RemoveAll(lasting, dir)
		}
		return nil, err
	}

	renewing, stop := context.WithCancel(lasting)
	var renewer sync.WaitGroup
	renewer.Go(func() { t.keepRenewing(renewing, dir, first) })
	t.sweep(ctx, parent, dir)

	return &Lease{dir: dir, release: sync.OnceValue(func() error {
		stop()
		renewer.Wait()
		unlock()
		return remove(lasting, dir)
	})}, nil
}

func (t timing) keepRenewing(ctx context.Context, dir string, r record) {
	ticker := time.NewTicker(t.renew)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			r.Renewals++
			_ = r.write(ctx, dir) // the next tick tries again; workers notice if none succeeds
		}
	}
}

// remove tries a local folder again, because a worker that has yet to stop can
// add a file meanwhile.
func remove(ctx context.Context, dir string) error {
	if !storage.IsLocal(dir) {
		return storage.RemoveAll(ctx, dir)
	}
	briefly := backoff.WithMaxRetries(backoff.NewConstantBackOff(20*time.Millisecond), 5)
	return backoff.Retry(func() error { return storage.RemoveAll(ctx, dir) }, briefly)
}

// Dir returns the leased folder.
func (l *Lease) Dir() string { return l.dir }

// Release stops renewing and removes the folder, even if the context of Acquire
// is cancelled. It may be called more than once.
func (l *Lease) Release() error { return l.release() }
