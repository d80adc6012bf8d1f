package rule

import "fmt"

// String says what makes a pair, in words that follow "pairs".
func (r *Rule) String() string {
	text := "within " + r.Radius.String()
	if r.HasErrors() {
		text = "within the sum of their errors"
		if r.Sigma > 0 {
			text = fmt.Sprintf("within %g sigma", r.Sigma)
		}
		if r.Radius > 0 {
			text += " and " + r.Radius.String()
		}
	}
	if r.Dated() >= 0 {
		return text + ", each at its own date"
	} else if r.Epoch != 0 {
		return fmt.Sprintf("%s at epoch %.7g", text, r.Epoch)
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
