// Package scratch gives a program a temporary folder that the workers of its job can see,
// for an input that it must first write, or an output that it only wants to read back.
package scratch

import (
	"context"

	"github.com/skybeam-project/skybeam/pipelines"
	"github.com/skybeam-project/skybeam/pipelines/internal/launch"
)

// New makes a folder where a job with these options and this output, which may be empty, would keep its staging.
// If the program ends before it calls remove, a later job clears the folder.
func New(ctx context.Context, options pipelines.Options, output string) (folder string, remove func() error, err error) {
	held, err := launch.Lease(ctx, options, output)
	if err != nil {
		return "", nil, err
	}
	return held.Dir(), held.Release, nil
}
