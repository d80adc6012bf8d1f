package table

// ValueCopies is how many copies of a value one lane may hold between reading and
// writing it, with their garbage. It matters only for values larger than a batch.
const ValueCopies = 8

// Burdened is a Table that may have a part which cannot be cut smaller, such as a page or a value.
type Burdened interface {
	// Burden says which such part takes most of the ReaderMemory, or is "" if none does.
	Burden(columns []int) string
}

// UsualReaderMemory is the most for which no Burden need be sought.
const UsualReaderMemory = 64 << 20

// BurdenOf returns the Burden of any table.
func BurdenOf(t Table, columns []int) string {
	if burdened, ok := t.(Burdened); ok {
		return burdened.Burden(columns)
	}
	return ""
}

// Unstreamed marks a Table whose first batch may already take all of its ReaderMemory, which is cheap to find.
type Unstreamed interface{ IsUnstreamed() }
