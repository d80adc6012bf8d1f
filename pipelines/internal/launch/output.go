package launch

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/skybeam-project/skybeam/internal/engine"
	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/internal/storage/publish"
	"github.com/skybeam-project/skybeam/internal/table/output"
	"github.com/skybeam-project/skybeam/pipelines"
	"github.com/skybeam-project/skybeam/schema/option"
)

// Recipe is everything that a job's rows depend on.
type Recipe struct {
	Inputs  []storage.Entry
	Options []any
	// Companions are the files that the job writes beside its output. It is not skipped while one is missing.
	Companions []string `json:"-"`
}

// Fingerprint digests the recipe and Skybeam's version. Only a job that may be skipped is worth listing all the leaves of a catalogue for.
func (r Recipe) Fingerprint(ctx context.Context, options pipelines.Options) (_ string, err error) {
	if options.IfChanged {
		if r.Inputs, err = storage.ExpandFolders(ctx, r.Inputs); err != nil {
			return "", err
		}
	}
	digested := []any{engine.Version(), r}
	// Some web servers tell only a file's size, which does not show that it is the same.
	if slices.ContainsFunc(r.Inputs, func(e storage.Entry) bool { return storage.IsWeb(e.Path) && e.Version == "" }) {
		digested = append(digested, rand.Text())
	}
	encoded, err := json.Marshal(digested)
	return fmt.Sprintf("%x", sha256.Sum256(encoded)), err
}

// Output is a place that a job may write to.
type Output struct {
	publish.Target
	// Fingerprint digests the recipe, where that is to be recorded with the output.
	Fingerprint string
	Provenance  string
	// Unchanged says that the job can be skipped.
	Unchanged bool
}

// CheckStdout reports what is wrong with the options of a job whose output may be the empty path.
func CheckStdout(path string, stdout io.Writer, options pipelines.Options) error {
	switch {
	case path == "" && stdout == nil:
		return errors.New("the job has neither an Output nor a Stdout")
	case path == "" && options.IfChanged:
		return option.Errorf("%s needs an output to compare with; give %s", option.IfChanged, option.Output)
	}
	return nil
}

// NewOutput checks an output before any work is done. The empty path is standard output.
func NewOutput(ctx context.Context, path string, options pipelines.Options, recipe Recipe) (*Output, error) {
	out := &Output{Target: publish.Target{Path: path, Overwrite: options.Overwrite}, Provenance: recipe.provenance()}
	if path == "" {
		return out, recipe.checkCompanions(ctx, options)
	}
	if err := refuseInputs(path, recipe.Inputs); err != nil {
		return nil, err
	}
	// A folder has a manifest to keep it in. A single file gets a hidden neighbour only on request.
	if options.IfChanged || out.IsFolder() {
		var err error
		if out.Fingerprint, err = recipe.Fingerprint(ctx, options); err != nil {
			return nil, err
		}
	}
	var same bool
	var err error
	if options.IfChanged {
		if same, err = out.Target.Unchanged(ctx, out.Fingerprint); err != nil {
			return nil, err
		}
	}
	out.Unchanged, err = recipe.admit(ctx, path, options, same, func() error { return out.Check(ctx) })
	return out, err
}

// admit skips a job whose output is the same, and otherwise checks all that the job will write.
func (r Recipe) admit(ctx context.Context, path string, options pipelines.Options, same bool, checkOutput func() error) (skip bool, err error) {
	why := option.Sprintf("its inputs, its options or Skybeam's version have changed, or it was made without %s; pass %s to replace it",
		option.IfChanged, option.Overwrite)
	if same {
		missing := slices.IndexFunc(r.Companions, func(companion string) bool {
			_, err := storage.Stat(ctx, companion)
			return err != nil
		})
		if missing < 0 {
			return true, nil
		}
		why = option.Sprintf("nothing has changed, but %s is missing; pass %s to make both again", storage.Redact(r.Companions[missing]), option.Overwrite)
	}
	switch err := checkOutput(); {
	case options.IfChanged && errors.Is(err, publish.ErrExists):
		return false, option.Errorf("%s: %s", storage.Redact(path), why)
	case err != nil:
		return false, err
	}
	return false, r.checkCompanions(ctx, options)
}

func (r Recipe) checkCompanions(ctx context.Context, options pipelines.Options) error {
	for _, companion := range r.Companions {
		if err := (publish.Target{Path: companion, Overwrite: options.Overwrite}).Check(ctx); err != nil {
			return err
		}
	}
	return nil
}

// StageTable is the output's, as the last stage of the launch's progress.
func (l *Launch) StageTable(commit *publish.Commit, table output.Table, out *Output, stdout io.Writer) error {
	l.BeginCommit(table)
	return out.StageTable(commit, &l.Workspace, table, stdout)
}

// StageTable adds a job's one table to its commit, or writes it to stdout if the output has no path.
func (o *Output) StageTable(commit *publish.Commit, work *engine.Workspace, table output.Table, stdout io.Writer) error {
	if o.Path == "" {
		return table.Join(work, stdout)
	}
	return table.StageIn(commit, work, o.Target, o.Fingerprint)
}

// refuseInputs keeps a job from replacing what it reads, whatever Overwrite says.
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
		if same(input.Path) || (storage.HasTrailingSlash(path) && same(storage.Dir(input.Path))) || input.Dir && storage.Within(path, input.Path) {
			return errReplacesInput(input)
		}
	}
	return nil
}

func errReplacesInput(input storage.Entry) error {
	return pipelines.Usage(option.Errorf("the output would replace %s, which is an input; give %s another name", storage.Redact(input.Path), option.Output))
}
