package source

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/skybeam-project/skybeam/internal/storage"
)

// versionedTables keep the Parquet files of old versions beside the current ones, and a log that says which are which.
var versionedTables = []struct {
	name, log string
	// entry, if set, is in the name of a file in the log, whose own name could be anyone's.
	entry string
}{
	{name: "a Delta Lake", log: "_delta_log"},
	{name: "an Apache Hudi", log: ".hoodie"},
	{name: "an Apache Iceberg", log: "metadata", entry: ".metadata.json"},
}

// refuseVersioned stops at a folder or a glob that has the files of such a table, since deleted rows would return.
func (s *Spec) refuseVersioned(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(headersAtOnce)
	seen := map[string]bool{}
	for _, file := range s.Files {
		if !strings.HasSuffix(file.Path, ".parquet") {
			continue
		}
		// The table's own folder is within the input, or else the nearest one above that is neither a partition nor Iceberg's data.
		for dir, more := storage.Dir(file.Path), true; more && !seen[dir]; dir = storage.Dir(dir) {
			seen[dir] = true
			name := storage.Base(dir)
			if !strings.Contains(name, "=") {
				group.Go(func() error { return refuseIfVersioned(ctx, dir) })
			}
			more = strings.Contains(name, "=") || name == "data" || !strings.HasPrefix(s.Path, dir) && dir != "."
		}
	}
	return group.Wait()
}

func refuseIfVersioned(ctx context.Context, dir string) error {
	for _, t := range versionedTables {
		log := storage.Join(dir, t.log)
		found := exists(ctx, log)
		if found && t.entry != "" {
			entries, _ := storage.List(ctx, log) // a file, or a folder that cannot be listed, is no log
			found = slices.ContainsFunc(entries, func(e storage.Entry) bool { return strings.Contains(storage.Base(e.Path), t.entry) })
		}
		if found {
			return fmt.Errorf("%s: it is %s table, whose files still have the rows that were deleted or changed; export its current version to plain Parquet",
				storage.Redact(dir), t.name)
		}
	}
	return nil
}
