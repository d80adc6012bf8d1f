package pipelines

import (
	"github.com/skybeam-project/skybeam/internal/match/outcome"
)

// Summary is what any job on catalogues came to. Its fields are the keys of the summary file.
type Summary = outcome.Summary

// InputSummary is how a catalogue was read.
type InputSummary = outcome.InputSummary
