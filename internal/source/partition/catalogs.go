package partition

import (
	"github.com/skybeam-project/skybeam/internal/engine/budget"
	"github.com/skybeam-project/skybeam/internal/source"
)

// Catalogs is a job's inputs. The job numbers their splits in one sequence.
type Catalogs []*source.Catalog

// Splits returns the job's numbers for the splits of the catalogues from one to another, inclusive.
func (cs Catalogs) Splits(from, to int) (first, end int64) {
	for i, c := range cs[:to+1] {
		end += int64(len(c.Splits))
		if i < from {
			first = end
		}
	}
	return first, end
}

// AllSplits is Splits for all the catalogues.
func (cs Catalogs) AllSplits() (first, end int64) { return cs.Splits(0, len(cs)-1) }

// Locate returns the catalogue of one of the job's splits, and its number there.
func (cs Catalogs) Locate(split int64) (catalogue, within int) {
	for within = int(split); within >= len(cs[catalogue].Splits); catalogue++ {
		within -= len(cs[catalogue].Splits)
	}
	return catalogue, within
}

// Needs returns what it takes of the memory to read and shuffle the catalogues.
func (cs Catalogs) Needs() (n budget.Needs) {
	const copies = 3 // of a row: in a pack, in the output, and on its way between them
	n.Pool = 16 << 20
	for _, c := range cs {
		n.Pool += copies*c.Rows*c.RowSize() + c.Region.Bytes()
		if c.ReaderMemory >= n.Reader {
			n.Reader, n.Burden = c.ReaderMemory, c.Burden
		}
	}
	return n
}
