package launch

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/internal/storage/publish"
	"github.com/skybeam-project/skybeam/pipelines"
	"github.com/skybeam-project/skybeam/schema/option"
)

// summaryFile is the path that a job's result is written to as JSON, or "" for none.
type summaryFile string

func (s summaryFile) target() publish.Target { return publish.Target{Path: string(s), Overwrite: true} }

func (s summaryFile) stage(commit *publish.Commit, result any) error {
	if s == "" {
		return nil
	}
	encoded, err := encodeSummary(result)
	if err != nil {
		return option.Errorf("%s: %w", option.Summary.As(storage.Redact(string(s))), err)
	}
	return commit.Companion(s.target(), "", storage.Bytes(append(encoded, '\n')))
}

// encodeSummary leaves out what a skipped job does not know, which would read as zeros.
func encodeSummary(result any) ([]byte, error) {
	var keys map[string]json.RawMessage
	if encoded, err := json.Marshal(result); err == nil && json.Unmarshal(encoded, &keys) == nil && string(keys["skipped"]) == "true" {
		maps.DeleteFunc(keys, func(_ string, value json.RawMessage) bool {
			return slices.Contains([]string{"", "null", "false"}, strings.Trim(string(value), `[]{},"0`))
		})
		result = keys
	}
	return json.MarshalIndent(result, "", "  ")
}

// check lets a summary replace an earlier one, but not a catalogue that was named by mistake.
func (s summaryFile) check(ctx context.Context) error {
	if s == "" {
		return nil
	}
	summary := s.target()
	if old, err := storage.Stat(ctx, summary.Path); err == nil && !old.Dir && old.Size > 0 {
		const largest = 1 << 20
		var text []byte
		if old.Size <= largest {
			text, _ = storage.ReadFile(ctx, summary.Path)
		}
		if !json.Valid(text) {
			return pipelines.Usage(option.Errorf("%s would replace %s, which is not JSON", option.Summary, summary.Path))
		}
	}
	return summary.Check(ctx)
}
