package launch

import (
	"context"
	"strings"

	"github.com/skybeam-project/skybeam/internal/source/hats"
	"github.com/skybeam-project/skybeam/internal/source/index"
	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/internal/storage/publish"
	"github.com/skybeam-project/skybeam/pipelines"
)

// Collection is a folder that a job may write a HATS collection to.
type Collection struct {
	publish.Tree
	Fingerprint string
	Provenance  string
	// Unchanged says that the job can be skipped.
	Unchanged bool
	// Version is that of the collection that is there already, or "".
	Version string
}

// NewCollection is NewOutput for a HATS collection.
func NewCollection(ctx context.Context, path string, options pipelines.Options, recipe Recipe) (_ *Collection, err error) {
	path = strings.TrimSuffix(path, "/") + "/"
	out := &Collection{Tree: index.Tree(publish.Target{Path: path, Overwrite: options.Overwrite}), Provenance: recipe.provenance()}
	if err := refuseInputs(path, recipe.Inputs); err != nil {
		return nil, err
	}
	if err := refuseWithin(path, recipe.Inputs); err != nil {
		return nil, err
	}
	if out.Fingerprint, err = recipe.Fingerprint(ctx, options); err != nil {
		return nil, err
	}
	var same bool
	if options.IfChanged {
		old, _ := hats.Open(ctx, path) // a damaged one has changed
		same = old != nil && old.Manifest != nil && old.Manifest.Fingerprint == out.Fingerprint
	}
	out.Unchanged, err = recipe.admit(ctx, path, options, same, func() (err error) {
		out.Version, err = out.Check(ctx)
		return err
	})
	return out, err
}

// refuseWithin is refuseInputs for the files further down in a folder.
func refuseWithin(dir string, inputs []storage.Entry) error {
	dir, err := storage.Abs(dir)
	for _, input := range inputs {
		if path, _ := storage.Abs(input.Path); err == nil && strings.HasPrefix(path, dir) {
			return errReplacesInput(input)
		}
	}
	return err
}
