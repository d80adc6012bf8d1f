package pipelines

import "github.com/skybeam-project/skybeam/internal/source"

// Input is a catalogue to read: its Path, and optionally its position columns
// (RA, Dec) with their Unit and Frame, the Columns to carry, a Where expression,
// and whether to AcceptOverflow, which is a query result that its service cut short.
type Input = source.Input
