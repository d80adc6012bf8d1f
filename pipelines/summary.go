package pipelines

import (
	"github.com/skybeam-project/skybeam/schema"
)

// Summary is what any job on catalogues came to. Its fields are the keys of the summary file.
type Summary = schema.Summary

// InputSummary is how a catalogue was read.
type InputSummary = schema.InputSummary
