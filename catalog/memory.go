package catalog

import (
	"context"
	"errors"
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/skybeam-project/skybeam/internal/engine"
	"github.com/skybeam-project/skybeam/internal/engine/budget"
)

// withEnoughMemory runs a request, which has no disk to spill to. If the memory that it
// expected to need runs short, it starts again with four times as much, until it has all there is.
func withEnoughMemory(ctx context.Context, resources *Resources, needs budget.Needs, run func(*engine.Workspace) error) error {
	earlier, _ := ctx.Value(keeperKey{}).(*keeper)
	earlier.release()
	return resources.Admit(ctx, func() error { return growing(ctx, resources, needs, run) })
}

func growing(ctx context.Context, resources *Resources, needs budget.Needs, run func(*engine.Workspace) error) error {
	for ; ; needs.Pool, needs.Reserve = 4*needs.Pool, 4*needs.Reserve {
		grant, err := resources.Claim(ctx, needs)
		if err != nil {
			return err
		}
		err = releasing(ctx, grant, func() error { return run(engine.InMemory(ctx, grant)) })
		switch {
		case err == budget.ErrShort && grant.IsAll: //nolint:errorlint // one that is wrapped says what is too large
			return fmt.Errorf("%w for so many rows in a budget of %s; ask for fewer, or run a job, which spills to disk", err, humanize.IBytes(uint64(resources.Memory())))
		case grant.IsAll || !errors.Is(err, budget.ErrShort):
			return err
		}
		needs.Pool = max(needs.Pool, grant.Pool)
	}
}

func releasing(ctx context.Context, grant *budget.Grant, run func() error) (err error) {
	kept := false
	defer func() {
		if !kept {
			grant.Release()
		}
	}()
	err = run()
	if k, keeps := ctx.Value(keeperKey{}).(*keeper); keeps && err == nil {
		k.grant, kept = grant, true
	}
	return err
}

type keeperKey struct{}

type keeper struct{ grant *budget.Grant }

func (k *keeper) release() {
	if k != nil && k.grant != nil {
		k.grant.Release()
	}
}

// Keeping returns a context for one request at a time. The memory that such a request claimed stays claimed until
// release is called or the next request starts, so that its result counts against the budget while it is being used.
func Keeping(ctx context.Context) (_ context.Context, release func()) {
	k := &keeper{}
	return context.WithValue(ctx, keeperKey{}, k), k.release
}
