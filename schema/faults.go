package schema

// Faults is what a job passed over in reading a catalogue.
type Faults struct {
	// BadRows were left out, as the options allow. FirstBadRow says where the first is, and what is wrong with it.
	BadRows     int64  `json:"bad_rows,omitempty"`
	FirstBadRow string `json:"first_bad_row,omitempty"`
	// UnreadableValues of a VOTable's numbers had no digits, and became null. Rows that could have no partner are not looked into.
	UnreadableValues int64 `json:"unreadable_values,omitempty"`
}

// Remark is something to be said of a row.
type Remark struct {
	Row  RowNumber
	Text string
}

const (
	badRows          Counter = "bad_rows"
	unreadableValues Counter = "unreadable_values"
)

// NoteFirst keeps, under a name, the remark on the earliest row.
func (t *Tally) NoteFirst(name string, remark Remark) {
	if t.Firsts == nil {
		t.Firsts = map[string]Remark{}
	}
	if first, ok := t.Firsts[name]; !ok || remark.Row < first.Row {
		t.Firsts[name] = remark
	}
}

// CountFaults adds some of a catalogue's faults, given the number of their first bad row.
func (t *Tally) CountFaults(catalogue int, f Faults, first RowNumber) {
	if f.BadRows > 0 {
		t.Count(badRows.Of(catalogue), f.BadRows)
		t.NoteFirst(badRows.Of(catalogue), Remark{first, f.FirstBadRow})
	}
	if f.UnreadableValues > 0 {
		t.Count(unreadableValues.Of(catalogue), f.UnreadableValues)
	}
}

// FaultsOf returns all of a catalogue's faults.
func (t *Tally) FaultsOf(catalogue int) Faults {
	return Faults{t.Counts[badRows.Of(catalogue)], t.Firsts[badRows.Of(catalogue)].Text, t.Counts[unreadableValues.Of(catalogue)]}
}
