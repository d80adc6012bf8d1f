// Package join makes the rows of a match's output from the pairs that a mode has chosen, and puts them in order.
package join

import (
	"github.com/skybeam-project/skybeam/internal/engine"
	"github.com/skybeam-project/skybeam/internal/engine/pack"
	"github.com/skybeam-project/skybeam/internal/match/diagnosis"
	"github.com/skybeam-project/skybeam/internal/match/find"
	"github.com/skybeam-project/skybeam/internal/match/kernel"
	"github.com/skybeam-project/skybeam/internal/match/plan"
	"github.com/skybeam-project/skybeam/internal/match/rule"
	"github.com/skybeam-project/skybeam/schema"
)

// What a Joiner counts.
const (
	Pairs       = "pairs"
	MatchedRows = "matched_rows"
	SeveralRows = "rows_with_several"
	// ReusedPartners is the rows of B that are the best partner of several rows of A, without those among the Uses.
	ReusedPartners = "reused_partners"
)

// Joiner is one lane's find.Result. It writes the rows that the join keeps, and counts in its block's tally.
type Joiner struct {
	// Sample, if set, is told of the pairs of the first two catalogues.
	Sample *diagnosis.Sample
	Uses   PartnerUses

	known   *plan.Known
	block   *find.Block
	rows    *rowWriter
	chances diagnosis.Chances

	// These are for the first catalogue's loaded window, and the second's that was last paired with it.
	a        *rule.Rows
	partners []uint8 // of each row, up to 2
	inputs   []picks
	windowB  pack.Range

	// These are the second catalogue's rows that are in a pair here, and in several.
	taken, takenAgain find.RowSet
	takenRows         rule.Rows
	picked            []int32
}

// NewJoiner returns the joiner of a lane's block. The caller must Close it.
func NewJoiner(work *engine.Workspace, k *plan.Known, block *find.Block) *Joiner {
	return &Joiner{known: k, block: block, rows: newRowWriter(work, k)}
}

// Join implements find.Result.
func (j *Joiner) Join(choose func(pack.Range, *rule.Rows) error) error {
	b := j.block
	j.taken.Reset(b.Inputs[1].Rows())
	j.takenAgain.Reset(b.Inputs[1].Rows())
	err := b.EachWindow(0, func(window pack.Range, a *rule.Rows) error {
		if err := j.turnTo(a); err != nil {
			return err
		}
		if b.IsSky() {
			if err := choose(window, a); err != nil {
				return err
			}
		}
		return j.writeUnpairedA()
	})
	if err == nil && countsReuse(j.known.Plan) && b.IsSky() {
		err = j.countReuse()
	}
	if err != nil || !j.known.Join.B {
		return err
	}
	return b.EachWindow(1, j.writeUnpairedB)
}

func (j *Joiner) turnTo(a *rule.Rows) error {
	j.a, j.partners, j.windowB = a, append(j.partners[:0], make([]uint8, a.Len())...), pack.Range{}
	j.inputs = append(j.inputs[:0], make([]picks, len(j.block.Inputs))...)
	j.inputs[0] = picksOf(j.block.Inputs[0].Window)
	if !j.known.Counts && !j.known.Probability {
		return nil
	}
	return j.rows.candidates.find(j.known, j.block, a)
}

// writeUnpairedA follows all the pairs of the first catalogue's loaded window.
func (j *Joiner) writeUnpairedA() error {
	var with [3]int64
	j.picked = j.picked[:0]
	for row, n := range j.partners {
		with[n]++
		if j.known.Join.A && n == 0 {
			j.picked = append(j.picked, int32(row))
		}
	}
	if j.known.Probability {
		j.chances.Add(j.rows.candidates.any, j.rows.candidates.beyond)
	}
	j.block.Tally.Count(MatchedRows, with[1]+with[2])
	j.block.Tally.Count(SeveralRows, with[2])
	return j.rows.writeAlone(0, j.block.Inputs[0].Window, j.picked)
}

// writeUnpairedB writes those rows of the second catalogue's loaded window that no block has paired.
func (j *Joiner) writeUnpairedB(window pack.Range, rows *rule.Rows) error {
	isPaired, err := j.block.PairedAnywhere(rows.Numbers)
	if err != nil {
		return err
	}
	j.picked = j.picked[:0]
	for row, number := range rows.Numbers {
		if !j.taken.Has(window.Start+int64(row)) && !isPaired(number) && j.block.IsHome(rows, row) {
			j.picked = append(j.picked, int32(row))
		}
	}
	return j.rows.writeAlone(1, j.block.Inputs[1].Window, j.picked)
}

func (j *Joiner) countPairs(rows []int32) {
	for _, row := range rows {
		j.partners[row] = min(j.partners[row]+1, 2)
	}
	j.block.Tally.Count(Pairs, int64(len(rows)))
}

// write samples the pairs in inputs, whose second catalogue has the rows b, and writes them if the join does.
func (j *Joiner) write(b *rule.Rows) error {
	first, second := &j.inputs[0], &j.inputs[1]
	for i := 0; i < len(second.rows) && j.Sample != nil; i++ {
		if row := second.rows[i]; row >= 0 { // else it is a pair with a later catalogue only
			j.Sample.AddPair(j.a, first.rows[i], b, row, second.sep[i])
		}
	}
	if !j.known.Join.Pairs {
		return nil
	}
	return j.rows.write(j.inputs)
}

// AddPairs implements find.Result.
func (j *Joiner) AddPairs(window pack.Range, b *rule.Rows, p kernel.Pairs) error {
	j.countPairs(p.A)
	for i := 0; i < len(p.B) && j.known.Join.B; i++ {
		j.taken.Add(window.Start + int64(p.B[i]))
	}
	if window != j.windowB {
		j.inputs[1], j.windowB = picksOf(j.block.Inputs[1].Window), window
	}
	j.inputs[0].rows, j.inputs[1].rows, j.inputs[1].sep, j.inputs[1].score = p.A, p.B, p.Sep, p.Score
	return j.write(b)
}

// AddTuples implements find.Result. It goes back for the columns of the partners.
func (j *Joiner) AddTuples(t *find.Tuples) error {
	j.countPairs(t.A)
	for i, chance := range t.Chances {
		j.rows.candidates.any[t.A[i]] = chance.Any
	}
	for i := 0; i < len(t.A) && len(t.Others) == 1; i++ {
		row := t.Others[0].Rows[i]
		if j.taken.Has(row) {
			j.takenAgain.Add(row)
		}
		j.taken.Add(row)
	}
	others := j.block.Inputs[1:]
	step := pickRows(others, len(t.A))
	for lo := 0; lo < len(t.A); lo += step {
		hi := min(lo+step, len(t.A))
		j.inputs[0].rows = t.A[lo:hi]
		if j.known.Weighs {
			j.inputs[0].chances = t.Chances[lo:hi]
		}
		for i, partners := range t.Others {
			window, places, err := others[i].Pick(partners.Rows[lo:hi])
			if err != nil {
				return err
			}
			j.inputs[i+1] = picks{window: window, rowSize: window.MaxRowSize(), rows: places, sep: partners.Sep[lo:hi], score: partners.Score[lo:hi]}
		}
		if err := j.write(j.known.Rule.View(1, j.inputs[1].window)); err != nil {
			return err
		}
	}
	return nil
}

// pickRows returns how many of the wanted rows may be picked from each input at once.
func pickRows(inputs []*pack.Reader, wanted int) int {
	for _, in := range inputs {
		wanted = min(wanted, in.PickRows())
	}
	return wanted
}

// AddMembers implements find.Result.
func (j *Joiner) AddMembers(m *find.Members) error {
	j.rows.members = m
	return j.rows.writeAlone(0, j.block.Inputs[0].Window, m.Rows)
}

// EndBlock makes a piece of the output of the block's rows, unless they are to be sorted.
func (j *Joiner) EndBlock() error {
	if j.rows.toSort != nil {
		return nil
	}
	return j.rows.sink.EndPiece(j.block.Sequence(), &j.block.Tally)
}

// Finish returns the packs of the rows that are to be sorted, if any.
func (j *Joiner) Finish() ([]schema.Pack, error) {
	if j.known.Probability {
		countChances(&j.block.Tally, &j.chances)
	}
	if s := j.rows.toSort; s != nil {
		return s.writer.Finish(&j.block.Tally, s.ranges, s.run)
	}
	return nil, nil
}

// Close releases the joiner's memory, and discards an unfinished piece.
func (j *Joiner) Close() { j.rows.close() }
