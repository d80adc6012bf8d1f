package lease

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"time"

	"github.com/skybeam-project/skybeam/internal/storage"
)

// sweep clears the abandoned folders beside own. What it cannot judge or remove
// it leaves: that is no reason to fail this job.
func (t timing) sweep(ctx context.Context, parent, own string) {
	siblings, _ := storage.ListPrefix(ctx, parent, storage.HiddenPrefix)
	for _, sibling := range siblings {
		leased := sibling.Dir && folderName.MatchString(storage.Base(sibling.Path))
		if leased && sibling.Path != own && t.abandoned(ctx, sibling, own) {
			_ = storage.RemoveAll(ctx, sibling.Path)
		}
	}
}

func (t timing) abandoned(ctx context.Context, folder storage.Entry, own string) bool {
	// The lease is written once the lock is held. Until then a probe could take
	// the lock from under its owner.
	data, err := storage.ReadFile(ctx, storage.Join(folder.Path, leaseName))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return false
	}
	var r record
	if json.Unmarshal(data, &r) == nil && r.LockedOn != "" {
		state := probeLock(folder.Path)
		if state == lockHeldByOther {
			return false
		}
		if state == lockTaken && r.LockedOn == thisHost() {
			return true
		}
	}
	// Both times are the storage's, so the hosts' clocks do not matter.
	now, err := storage.Stat(ctx, storage.Join(own, leaseName))
	if err != nil {
		return false
	}
	last, err := lastWrite(ctx, folder)
	return err == nil && now.Modified.Sub(last) > t.abandon
}

// lastWrite looks at every child, since a late worker can leave a folder with no lease.
func lastWrite(ctx context.Context, folder storage.Entry) (time.Time, error) {
	children, err := storage.List(ctx, folder.Path)
	last := folder.Modified
	for _, child := range children {
		if child.Modified.After(last) {
			last = child.Modified
		}
	}
	return last, err
}
