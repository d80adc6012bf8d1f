package publish

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"

	"github.com/skybeam-project/skybeam/internal/storage"
)

func asJSON(value any) func(io.Writer) error {
	return func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(value)
	}
}

// readJSON returns the zero value for a file that is missing or holds something else.
func readJSON[T any](ctx context.Context, path string) (T, error) {
	var value, zero T
	data, err := storage.ReadFile(ctx, path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return zero, err
	}
	if json.Unmarshal(data, &value) == nil {
		return value, nil
	}
	return zero, nil
}
