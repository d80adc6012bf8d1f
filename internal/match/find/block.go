package find

import (
	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/engine"
	"github.com/skybeam-project/skybeam/internal/engine/layout"
	"github.com/skybeam-project/skybeam/internal/engine/pack"
	"github.com/skybeam-project/skybeam/internal/match/bayes"
	"github.com/skybeam-project/skybeam/internal/match/kernel"
	"github.com/skybeam-project/skybeam/internal/match/rule"
	"github.com/skybeam-project/skybeam/schema"
)

// Setting is what all of a job's blocks have in common.
type Setting struct {
	Choice
	Rule   *rule.Rule
	Layout *layout.Layout
	// Fields has the form in which each catalogue's rows come, and WindowBytes how many of them a lane loads at once.
	Fields      [][]schema.Field
	WindowBytes int64
	// CellOrder, unless it is 0, makes a search compare all the pairs within HEALPix cells of that order.
	CellOrder int
	// A match with probabilities has the Densities of the catalogues after the first and, once it is learnt, the Model.
	Densities []*bayes.Density
	Model     *bayes.Model
}

// Block is one lane's view of the block that it works on. Rows that do not fit in
// memory are taken in windows: each of the first catalogue's with each of another's.
type Block struct {
	Setting
	schema.Task
	// Inputs has each catalogue's rows. They are opened by the caller of TurnTo.
	Inputs []*pack.Reader
	// Tally is what the lane has counted.
	Tally schema.Tally

	work     *engine.Workspace
	inboxes  map[channel]*pack.Reader
	fixed    *kernel.FixedCells
	searcher *rule.Searcher
	scratch
}

// scratch is memory that is kept from block to block, unless a block had to borrow it.
type scratch struct {
	kernel     *kernel.Matcher
	keys       []schema.Batch
	nearest    []kernel.Nearest
	placements []layout.Placement
	pairs      kernel.Pairs
	tuples     Tuples
	members    Members
	positions  positions
	values     []float64
	merged     kernel.Objects
	objects    Objects
	seenBy     []int64
	gathered   gathered
	source     bayes.Source
	weigher    bayes.Weigher
}

// NewBlock returns a lane's block.
func NewBlock(work *engine.Workspace, s Setting) *Block {
	b := &Block{Setting: s, work: work, searcher: s.Rule.NewSearcher(), inboxes: map[channel]*pack.Reader{}}
	for _, fields := range s.Fields {
		b.Inputs = append(b.Inputs, pack.NewReader(work, fields, s.WindowBytes))
	}
	if s.CellOrder > 0 {
		b.fixed = &kernel.FixedCells{Order: s.CellOrder}
	}
	b.resetScratch()
	return b
}

func (b *Block) resetScratch() {
	b.scratch = scratch{kernel: kernel.NewMatcher(b.work.Context), nearest: make([]kernel.Nearest, len(b.Inputs))}
}

// TurnTo starts on another block, or a portion of one.
func (b *Block) TurnTo(task schema.Task) {
	b.Task = task
	if b.fixed != nil && b.IsSky() {
		b.fixed.Block = b.Layout.Span(int(b.Number))
	}
}

// OpenPacks opens the Inputs on the task's packs.
func (b *Block) OpenPacks() error {
	for catalogue, in := range b.Inputs {
		if err := in.Open(b.Packs, catalogue); err != nil {
			return err
		}
	}
	return nil
}

// The counters of a job that has a CellOrder.
const (
	CellCopies  = "cell_copies"
	Comparisons = "comparisons"
)

// Finish completes the Tally.
func (b *Block) Finish() {
	if b.fixed != nil {
		b.Tally.Count(CellCopies, b.fixed.Copies)
		b.Tally.Count(Comparisons, b.fixed.Comparisons)
	}
}

// IsSky reports whether the block is a part of the sky, and not rows that can have no partner.
func (b *Block) IsSky() bool { return b.Number < int64(b.Layout.Blocks()) }

// EachWindow loads the windows of a catalogue in turn; of the first, only those of the block's portion.
func (b *Block) EachWindow(catalogue int, visit func(window pack.Range, rows *rule.Rows) error) error {
	in := b.Inputs[catalogue]
	windows := in.Windows
	if catalogue == 0 {
		const partnerSize = 32
		portion := pack.Range{Start: in.Rows() * b.Portion / b.Portions, End: in.Rows() * (b.Portion + 1) / b.Portions}
		windows = in.Cut(portion, int64(max(b.Neighbours-1, 0))*partnerSize)
	}
	for _, window := range windows {
		if err := in.Load(window); err != nil {
			return err
		}
		if err := visit(window, b.Rule.View(catalogue, in.Window)); err != nil {
			return err
		}
	}
	return b.searcher.Err()
}

func (b *Block) search(a, other *rule.Rows) kernel.Search {
	s := b.searcher.Search(a, other)
	s.Fixed = b.fixed
	if b.Self {
		return s.WithoutItself()
	}
	return s
}

// EachPair visits all the pairs of some rows of the first catalogue with the second's, a window of those at a time.
func (b *Block) EachPair(a *rule.Rows, visit func(window pack.Range, rows *rule.Rows, p kernel.Pairs) error) error {
	return b.EachWindow(1, func(window pack.Range, rows *rule.Rows) error {
		return b.kernel.All(b.search(a, rows), func(p kernel.Pairs) error { return visit(window, rows, p) })
	})
}

// findNearest sets nearest[catalogue] to the best partners of some rows of the first catalogue.
func (b *Block) findNearest(a *rule.Rows, catalogue int) error {
	b.nearest[catalogue].Reset(a.Len(), b.Neighbours)
	defer b.nearest[catalogue].Sort()
	return b.EachWindow(catalogue, func(window pack.Range, rows *rule.Rows) error {
		return b.kernel.Nearest(b.search(a, rows), window.Start, &b.nearest[catalogue])
	})
}

// EachBorderRow visits the rows of a copied catalogue that are in several blocks, with those blocks, their own first.
func (b *Block) EachBorderRow(rows *rule.Rows, visit func(row int32, holders []layout.Placement) error) error {
	const step = 4096
	for first := 0; first < rows.Len() && b.Layout.Blocks() > 1; first += step {
		b.placeRows(rows, first, min(first+step, rows.Len()))
		for rest := b.placements; len(rest) > 0; {
			n := 1
			for n < len(rest) && rest[n].Row == rest[0].Row {
				n++
			}
			if n > 1 {
				if err := visit(rest[0].Row, rest[:n]); err != nil {
					return err
				}
			}
			rest = rest[n:]
		}
	}
	return nil
}

// placeRows sets placements to the blocks of a range of rows of a copied catalogue.
func (b *Block) placeRows(rows *rule.Rows, first, end int) {
	reaches := rows.Reach
	if reaches != nil {
		reaches = reaches[first:end]
	}
	b.placements = b.Layout.Replicate(b.placements[:0], rows.Slice(first, end), reaches, int32(first))
}

// IsHome reports whether a row is the block's own, and not a copy.
func (b *Block) IsHome(rows *rule.Rows, row int) bool {
	return !b.IsSky() || int64(b.Layout.BlockOf(healpix.FineCellAt(rows.At(row)))) == b.Number
}
