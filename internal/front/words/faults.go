package words

import "github.com/skybeam-project/skybeam/schema"

// Faults returns a line for each sort of fault that a job passed over.
func Faults(f schema.Faults) (lines string) {
	if f.BadRows > 0 {
		lines = "Left out " + Counted(f.BadRows, "bad row") + "; the first is " + f.FirstBadRow + "\n"
	}
	if f.UnreadableValues > 0 {
		lines += "Read as null " + Counted(f.UnreadableValues, "value") + " with no digits, in columns of numbers\n"
	}
	return lines
}
