package table

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/skybeam-project/skybeam/schema/option"
)

// StatusName is the name under which a service says how a query ended (IVOA DALI 1.1, section 4.4).
const StatusName = "QUERY_STATUS"

// Status is how the query that made a table ended: OK, OVERFLOW or ERROR, with the service's words.
type Status struct{ Value, Words string }

// IsFault reports whether the table may lack rows.
func (s Status) IsFault() bool { return s.is("OVERFLOW") || s.is("ERROR") }

func (s Status) is(value string) bool { return strings.EqualFold(s.Value, value) }

// CheckStatus refuses a table that is only part of a query's result.
func (s *Source) CheckStatus(status Status) error {
	words := fmt.Sprintf("%.200s", strings.Join(strings.Fields(status.Words), " "))
	switch {
	case status.is("ERROR"):
		return fmt.Errorf("the query that made it failed, so rows may be missing (%s is ERROR: %s); run the query again", StatusName, cmp.Or(words, "no reason is given"))
	case status.is("OVERFLOW") && !s.AcceptOverflow:
		return option.Errorf("the service cut the result short (%s is OVERFLOW: %s); ask it for more rows, or pass %s to use those that are there",
			StatusName, cmp.Or(words, "it reached its limit of rows"), option.AcceptOverflow)
	}
	return nil
}

// ErrZeros is the cause when text has a zero byte, as where a crash or a failed copy left a block unwritten.
var ErrZeros = errors.New("it has zero bytes where text should be, so rows may be lost; copy or download the file again")
