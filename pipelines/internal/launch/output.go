package launch

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"os"

	"github.com/skybeam-project/skybeam/internal/output"
	"github.com/skybeam-project/skybeam/internal/publish"
	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/pipelines"
)

// Recipe is everything that a job's rows depend on.
type Recipe struct {
	Inputs  []storage.Entry
	Options []any
}

// Fingerprint digests the recipe.
func (r Recipe) Fingerprint() (string, error) {
	encoded, err := json.Marshal(r)
	return fmt.Sprintf("%x", sha256.Sum256(encoded)), err
}

// Output is a place that a job may write to.
type Output struct {
	publish.Target
	// Fingerprint digests the recipe, where that is to be recorded with the output.
	Fingerprint string
	// Unchanged says that the job can be skipped.
	Unchanged bool
}

// NewOutput checks an output before any work is done. The empty path is standard output.
func NewOutput(ctx context.Context, path string, options pipelines.Options, recipe Recipe) (*Output, error) {
	out := &Output{Target: publish.Target{Path: path, Overwrite: options.Overwrite}}
	if path == "" {
		return out, nil
	}
	if err := refuseInputs(path, recipe.Inputs); err != nil {
		return nil, err
	}
	// A folder has a manifest to keep it in. A single file gets a hidden neighbour only on request.
	if options.IfChanged || out.IsFolder() {
		var err error
		if out.Fingerprint, err = recipe.Fingerprint(); err != nil {
			return nil, err
		}
	}
	if options.IfChanged {
		var err error
		if out.Unchanged, err = out.Target.Unchanged(ctx, out.Fingerprint); err != nil || out.Unchanged {
			return out, err
		}
	}
	return out, out.Check(ctx)
}

// Commit publishes a job's one table, or writes it to stdout if the output has no path.
func (l *Launch) Commit(table output.Table, out *Output, stdout io.Writer) error {
	if l.BeginCommit(table); out.Path == "" {
		return table.Join(l.Area, stdout)
	}
	return table.Publish(l.Area, out.Target, out.Fingerprint)
}

// refuseInputs keeps a job from replacing what it reads, whatever --overwrite says.
func refuseInputs(path string, inputs []storage.Entry) error {
	target, statErr := os.Stat(path)
	same := func(other string) bool {
		if !storage.IsLocal(path) {
			return storage.Join(other, "x") == storage.Join(path, "x")
		}
		if statErr != nil {
			return false
		}
		info, err := os.Stat(other)
		return err == nil && os.SameFile(target, info)
	}
	for _, input := range inputs {
		if same(input.Path) || (storage.HasTrailingSlash(path) && same(storage.Dir(input.Path))) {
			return errReplacesInput(input)
		}
	}
	return nil
}

func errReplacesInput(input storage.Entry) error {
	return pipelines.Usage(fmt.Errorf("the output would replace %s, which is an input; give -o another name", storage.Redact(input.Path)))
}
