package flags

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/schema/option"
)

// A place is a path that a job reads or writes.
type place struct {
	path string
	role any // words, or the option that names it
}

// placesOf returns the paths given to those of the flags that the command has.
func placesOf(f *pflag.FlagSet, names ...string) (places []place) {
	for _, name := range names {
		flag := f.Lookup(name)
		if flag == nil {
			continue
		}
		if path := flag.Value.String(); path != "" && path != "-" {
			places = append(places, place{path, option.Name(name)})
		}
	}
	return places
}

// RefuseClashes keeps a job's companion files and its staging out of whatever else it reads or writes.
func RefuseClashes(ctx context.Context, command string, f *pflag.FlagSet, args []string) error {
	outputs, taken := placesOf(f, "output"), placesOf(f, "config", "tle", "coastline", "moc")
	for _, arg := range args {
		if command != "synth" {
			file, _, _ := strings.Cut(arg, "#") // a table of the file
			taken = append(taken, place{arg, "the input"}, place{file, "the input"})
			continue
		}
		for _, stem := range []string{"a.", "b."} {
			outputs = append(outputs, place{storage.Join(arg, stem+f.Lookup("format").Value.String()), "the output"})
		}
	}
	for _, staging := range placesOf(f, "staging") {
		for _, out := range outputs {
			// A remote folder may hold staging's hidden folders, for access that is granted by prefix.
			if storage.Within(staging.path, out.path) && (storage.IsLocal(out.path) || !storage.Same(staging.path, out.path)) {
				return errClash(staging, out)
			}
		}
	}
	taken = append(taken, outputs...)
	for _, companion := range placesOf(f, "quicklook", "report", "summary") {
		if info, err := os.Stat(companion.path); err == nil && !info.Mode().IsRegular() {
			continue // a device or a pipe is not replaced
		}
		for _, other := range taken {
			if other.path != "" && (storage.Within(companion.path, other.path) || globHas(ctx, other.path, companion.path)) {
				return errClash(companion, other)
			}
		}
		taken = append(taken, companion)
	}
	return nil
}

// globHas reports whether pattern is a glob that finds an existing file.
func globHas(ctx context.Context, pattern, path string) bool {
	if !storage.IsGlob(pattern) {
		return false
	}
	if _, err := storage.Stat(ctx, path); err != nil {
		return false
	}
	files, _ := storage.Expand(ctx, pattern) // the job reports a glob that fails
	return slices.ContainsFunc(files, func(file storage.Entry) bool { return storage.Same(file.Path, path) })
}

func errClash(p, other place) error {
	relation := "lies inside"
	if storage.Same(p.path, other.path) {
		relation = "is also"
	}
	return option.Errorf("%s %s %s %s %s; give %[1]s a place of its own", p.role, storage.Redact(p.path), relation, other.role, storage.Redact(other.path))
}
