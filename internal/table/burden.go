package table

// CellCopies is how many copies of a cell one lane may hold between reading and
// writing it, with their garbage. It matters only for cells larger than a batch.
const CellCopies = 8

// Burdened is a Table that may have a part which cannot be cut smaller, such as a page or a cell.
type Burdened interface {
	// Burden says which such part takes most of the ReaderMemory, or is "" if none does.
	Burden(columns []int) string
}

// BurdenOf returns the Burden of a table whose reader holds so much memory, if that is unusual.
func BurdenOf(t Table, columns []int, memory int64) string {
	const usual = 64 << 20
	if burdened, ok := t.(Burdened); ok && memory > usual {
		return burdened.Burden(columns)
	}
	return ""
}
