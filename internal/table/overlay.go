package table

import (
	"github.com/skybeam-project/skybeam/internal/cell"
)

// TextReader is a Reader of Text columns, which notes what sorts of cell they have.
type TextReader interface {
	// Findings returns what has been found in the nth column, if it was read as Text.
	Findings(n int) cell.Findings
}

// FindingsOf returns what a reader has found in its nth column.
func FindingsOf(r Reader, n int) cell.Findings {
	if text, ok := r.(TextReader); ok {
		return text.Findings(n)
	}
	return 0
}

// overlay is the base of the tables that show another with other fields.
type overlay struct {
	Table
	info Info
}

func (o *overlay) Info() Info { return o.info }
