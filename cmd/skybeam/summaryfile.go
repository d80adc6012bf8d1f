package main

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/skybeam-project/skybeam/internal/publish"
	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/pipelines"
)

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

// checkSummary lets a summary replace an earlier one, but not a catalogue that was named by mistake.
func checkSummary(ctx context.Context, summary publish.Target) error {
	if old, err := storage.Stat(ctx, summary.Path); err == nil && !old.Dir && old.Size > 0 {
		const largest = 1 << 20
		var text []byte
		if old.Size <= largest {
			text, _ = storage.ReadFile(ctx, summary.Path)
		}
		if !json.Valid(text) {
			return pipelines.Usage(fmt.Errorf("--summary would replace %s, which is not JSON", summary.Path))
		}
	}
	return summary.Check(ctx)
}
