package rule

import (
	"fmt"
	"strings"
)

// String says what makes a pair, in words that follow "pairs".
func (r *Rule) String() string {
	var limits []string
	add := func(wanted bool, limit string) {
		if wanted {
			limits = append(limits, limit)
		}
	}
	add(r.HasErrors() && r.Sigma == 0, "the sum of their errors")
	add(r.HasErrors() && r.Sigma > 0, fmt.Sprintf("%g sigma", r.Sigma))
	add(r.HasRadii(), "their own radii")
	add(r.RadiusKpc > 0, LengthText(r.RadiusKpc))
	add(r.Radius > 0, r.Radius.String())
	text := "within " + strings.Join(limits, " and ")
	if r.IsChosen {
		text += " (chosen from the data)"
	}
	if r.Dated() >= 0 {
		text += ", each at its own date"
	} else if r.Epoch != 0 {
		text += fmt.Sprintf(" at epoch %.7g", r.Epoch)
	}
	if r.Where != "" {
		text += " where " + strings.Join(strings.Fields(r.Where), " ")
	}
	return text
}

// Words names the columns or constants that a catalogue's errors, motions and epochs come from.
func (r *Rule) Words(catalogue int) (errors, motion, epoch string) {
	terms := &r.Catalogues[catalogue]
	dates := terms.Dates
	if terms.Errors != nil {
		errors = terms.Errors.Words
	}
	if terms.Motion != nil {
		motion, dates = terms.Motion.Words, &terms.Motion.Epoch
	}
	if dates != nil {
		epoch = dates.Name
		if epoch == "" {
			epoch = fmt.Sprintf("%.7g", dates.Constant)
		}
	}
	return errors, motion, epoch
}
