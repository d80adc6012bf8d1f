package publish

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/skybeam-project/skybeam/internal/storage/lease"
)

// A Commit is all that one job writes. Each part is first staged: written in full,
// where no reader takes it for finished. Parts may be staged from several goroutines.
type Commit struct {
	// Temporary spares the flush to disk, for files that will not outlive the job.
	Temporary bool

	ctx context.Context
	// ignoreCancel cuts ctx off from the caller's. It reports whether that was in time.
	ignoreCancel func() bool
	cancel       context.CancelCauseFunc
	caller       context.Context

	mu                  sync.Mutex
	companions, outputs []*part
	scratches           []*lease.Lease
}

// A part is one staged file or folder. Only publish must be set.
type part struct {
	publish func() error
	// keepOld comes before publish, if a later part may fail, and returns what takes publish back.
	keepOld func() (undo func() error, err error)
	// tidy clears up once every part has been published.
	tidy func()
	// discard clears up for a part whose publish was never called.
	discard func()
}

// Begin starts a commit, which a cancel of ctx stops until it is published. The caller must Close it.
func Begin(ctx context.Context) *Commit {
	c := &Commit{caller: ctx}
	c.ctx, c.cancel = context.WithCancelCause(context.WithoutCancel(ctx))
	c.ignoreCancel = context.AfterFunc(ctx, func() { c.cancel(context.Cause(ctx)) })
	return c
}

func (c *Commit) add(list *[]*part, p *part) {
	c.mu.Lock()
	defer c.mu.Unlock()
	*list = append(*list, p)
}

// scratch leases a folder for the target's unfinished files, until Close.
func (c *Commit) scratch(t Target, path string) (string, error) {
	held, err := t.scratch(c.ctx, path)
	if err != nil {
		return "", err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.scratches = append(c.scratches, held)
	return held.Dir(), nil
}

// Publish makes the parts appear. The output comes last, so that it is new only if
// everything is. After a failure, the files that came before it are put back.
func (c *Commit) Publish() error {
	// From here a cancel would only leave the outcome in doubt.
	inTime := c.ignoreCancel()
	if !inTime || c.caller.Err() != nil {
		return context.Cause(c.caller)
	}
	parts := slices.Concat(c.companions, c.outputs)
	var undos []func() error
	for i, p := range parts {
		undo, err := p.apply(i < len(parts)-1)
		if err != nil {
			return takeBack(undos, err)
		}
		if undo != nil {
			undos = append(undos, undo)
		}
	}
	for _, p := range parts {
		if p.tidy != nil {
			p.tidy()
		}
	}
	return nil
}

func (p *part) apply(othersFollow bool) (undo func() error, err error) {
	if othersFollow && p.keepOld != nil {
		if undo, err = p.keepOld(); err != nil {
			return nil, err
		}
	}
	p.discard = nil
	return undo, p.publish()
}

func takeBack(undos []func() error, failure error) error {
	for _, undo := range slices.Backward(undos) {
		if err := undo(); err != nil {
			failure = fmt.Errorf("%w; and a file of this run could not be taken back: %w", failure, err)
		}
	}
	return failure
}

// Close discards what was not published.
func (c *Commit) Close() {
	for _, p := range slices.Concat(c.companions, c.outputs) {
		if p.discard != nil {
			p.discard()
		}
	}
	for _, held := range c.scratches {
		_ = held.Release() // a later run clears what is left
	}
	c.ignoreCancel()
	c.cancel(nil)
}
