package bridge

import (
	"fmt"
	"io/fs"
	"testing"

	"github.com/skybeam-project/skybeam/schema/option"
)

// The package's own tests, in python/tests, cover whole calls.

func TestKeywordsSetFlags(t *testing.T) {
	for _, c := range []struct {
		keyword string
		value   any
		want    string
	}{
		{"columns1", []any{"a,b", "c"}, `["a,b",c]`},
		{"columns1", "a,b", "[a,b]"},
		{"source_column", true, "source_file"},
		{"source_column", false, ""},
		{"overwrite", false, "false"},
		{"block_rows", "2e4", "20000"},
	} {
		cmd, _ := newCommand("group")
		err := keywords{c.keyword: c.value}.set(cmd.flags)
		if got := cmd.flags.Lookup(flagOf(c.keyword)).Value.String(); got != c.want || err != nil {
			t.Errorf("%s=%v gives %s, not %s: %v", c.keyword, c.value, got, c.want, err)
		}
	}
}

func TestOnlyAJobHonoursFlagsOfFilesAndRunners(t *testing.T) {
	cmd, _ := newCommand("match")
	forJobs := map[string]bool{}
	for _, flag := range cmd.onlyForJobs {
		forJobs[flag.Name] = true
	}
	for name, want := range map[string]bool{"output": true, "report": true, "runner": true, "order": true, "radius": false, "pm16": false, "memory": false, "moc": false} {
		if forJobs[name] != want {
			t.Errorf("that %s needs a job is %v", name, !want)
		}
	}
}

func TestAFailureNamesItsOwnCatalogueAndKeepsItsKind(t *testing.T) {
	err := ofCatalogue{fmt.Errorf("/tmp/x: %w", option.Errorf("%w; pass %s", fs.ErrNotExist, option.ErrorLevel.Of(1).As("1sigma"))), 3}
	want := failure{"missing", `table C: file does not exist; pass error_level3="1sigma"`}
	if got := failureOf(err, []string{"/tmp/x", "table C"}); *got != want {
		t.Errorf("got %v", *got)
	}
}
