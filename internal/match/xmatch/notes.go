package xmatch

import (
	"cmp"
	"math"
	"slices"

	"github.com/skybeam-project/skybeam/internal/engine/layout"
	"github.com/skybeam-project/skybeam/internal/engine/shuffle"
	"github.com/skybeam-project/skybeam/schema"
)

// A note tells another block what was found about a row that both have. Notes travel in packs, as rows do.
type note struct {
	// Row is the row that it is about, and Partner the other row of its best pair.
	Row, Partner schema.RowNumber
	Score        float64
	// Count is 1 if that pair is kept.
	Count int64

	// Notes on groups use the fields above in their own way, and these too; see groupNote.
	First schema.RowNumber
	From  int64
	Rest  float64
}

// notesCatalogue marks a pack of notes.
const notesCatalogue = -1

var noteFields = slices.Repeat([]schema.Field{{Type: schema.Uint64}}, 7)

func (n *note) beats(other *note) bool {
	return cmp.Or(cmp.Compare(n.Score, other.Score), cmp.Compare(n.Partner, other.Partner)) < 0
}

// post gathers what a lane sends to other blocks.
type post struct {
	writer *shuffle.Writer
	blocks int
	notes  *shuffle.Run
}

func newPost(b *block) *post {
	return &post{shuffle.NewWriter(b.area), b.blocks.Blocks(), shuffle.NewRun(notesCatalogue, noteFields, 0)}
}

// settleBlock is where notes go that must all be seen together.
var settleBlock = []layout.Placement{{}}

func (p *post) send(n note, to []layout.Placement) error {
	for _, holder := range to {
		p.notes.Placements = append(p.notes.Placements, layout.Placement{Row: int32(p.notes.Rows.Len()), Block: holder.Block})
	}
	for i, word := range []uint64{n.Row, n.Partner, math.Float64bits(n.Score), uint64(n.Count), n.First, uint64(n.From), math.Float64bits(n.Rest)} {
		schema.Append(&p.notes.Rows[i], word)
	}
	return p.addIfFull(p.notes)
}

func (p *post) addIfFull(run *shuffle.Run) error {
	if !p.writer.IsFull(run, p.blocks) {
		return nil
	}
	return p.writer.Add(run, p.blocks)
}

func (p *post) finish(report schema.Tally, runs ...*shuffle.Run) ([]schema.Pack, schema.Tally, error) {
	for _, run := range append(runs, p.notes) {
		if err := p.writer.Add(run, p.blocks); err != nil {
			return nil, report, err
		}
	}
	return finishPacks(p.writer, report)
}

// eachNote visits the notes that were sent to the block, in no order.
func (b *block) eachNote(visit func(note)) error {
	for _, tile := range b.notes.All {
		if err := b.notes.Load(tile); err != nil {
			return err
		}
		for row := range b.notes.Tile.Len() {
			word := func(i int) uint64 { return schema.Values[uint64](&b.notes.Tile[i])[row] }
			visit(note{word(0), word(1), math.Float64frombits(word(2)), int64(word(3)), word(4), int64(word(5)), math.Float64frombits(word(6))})
		}
	}
	return nil
}

// bestNotes returns the best note on each of some rows, and perhaps on others whose numbers lie among theirs.
func (b *block) bestNotes(numbers []schema.RowNumber) (map[schema.RowNumber]note, error) {
	if len(numbers) == 0 || b.notes.Rows() == 0 {
		return nil, nil
	}
	best, least, most := map[schema.RowNumber]note{}, slices.Min(numbers), slices.Max(numbers)
	return best, b.eachNote(func(n note) {
		if old, ok := best[n.Row]; n.Row >= least && n.Row <= most && (!ok || n.beats(&old)) {
			best[n.Row] = n
		}
	})
}
