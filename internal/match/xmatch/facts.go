package xmatch

import (
	"errors"
	"maps"
	"slices"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/engine/staging"
	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/internal/table/textvalue"
	"github.com/skybeam-project/skybeam/schema"
)

// Facts go through staging, because every block needs those of every split. The
// GroupByKey after Partition ensures that all are there, and a retry only repeats them.
const factsPrefix = "facts"

// laneFacts is what one lane learnt by reading its splits whole.
type laneFacts struct {
	Kinds  [][]textvalue.Kinds // for each catalogue, for each packed field
	Splits map[int64]*splitFacts
}

type splitFacts struct {
	Rows       int64
	SentToSky  int64   // the rows that may have a partner
	PartStarts []int64 // the first row of each part
	Sample     []healpix.FineCell
}

// facts is those of all the lanes.
type facts struct {
	laneFacts
	plan *Plan
	// before is, for each split and then the end, the rows in the job's earlier splits.
	before []int64
	// firstSplit is that of each catalogue.
	firstSplit []int
	// sentToSky is how many of each catalogue's rows may have a partner.
	sentToSky []int64
}

func factsOf(area *staging.Area, plan *Plan) (*facts, error) {
	return staging.Once(area, "all facts", func() (*facts, error) {
		lanes, err := staging.GetAll[laneFacts](area, factsPrefix)
		if err != nil {
			return nil, err
		}
		f := &facts{laneFacts: laneFacts{Splits: map[int64]*splitFacts{}}, plan: plan, before: []int64{0}}
		for catalogue, c := range plan.Catalogs {
			found := make([]textvalue.Kinds, len(c.Packed().Fields))
			for _, lane := range lanes {
				for i := range found {
					found[i] |= lane.Kinds[catalogue][i]
				}
			}
			first, _ := plan.Splits(catalogue, catalogue)
			f.Kinds, f.firstSplit = append(f.Kinds, found), append(f.firstSplit, int(first))
		}
		for _, lane := range lanes {
			maps.Copy(f.Splits, lane.Splits)
		}
		_, end := plan.Splits(0, len(plan.Catalogs)-1)
		for split := range end {
			if f.Splits[split] == nil && !plan.Stored() {
				return nil, errUnread
			}
			f.before = append(f.before, f.before[split]+f.numbersIn(split))
		}
		f.countSentToSky()
		return f, nil
	})
}

func (f *facts) countSentToSky() {
	f.sentToSky = make([]int64, len(f.plan.Catalogs))
	for catalogue, c := range f.plan.Catalogs {
		first, end := f.plan.Splits(catalogue, catalogue)
		if f.plan.Stored() {
			f.sentToSky[catalogue], end = min(c.Rows, 2*f.plan.Catalogs[f.plan.Surveyed()].Rows), first
		}
		for split := first; split < end; split++ {
			f.sentToSky[catalogue] += f.Splits[split].SentToSky
		}
	}
}

// numbersIn returns how many row numbers a split has. An index that keeps its rows' own has them all in its first.
func (f *facts) numbersIn(split int64) int64 {
	catalogue, within := f.plan.splitOf(split)
	switch c := f.plan.Catalogs[catalogue]; {
	case c.Indexed.Numbered && within == 0:
		return c.Index.Manifest.NextNumber
	case !c.Indexed.Numbered && f.plan.Stored(): // its leaves' rows may only be estimated, so leave room for any number
		return int64(schema.FirstRowNumber(1))
	case c.Indexed.Numbered || f.Splits[split] == nil:
		return 0
	}
	return f.Splits[split].Rows
}

var errUnread = errors.New("the runner went on before all the input was read")

// ordinal returns a row's place, from 0, among the rows of all the catalogues in turn.
func (f *facts) ordinal(catalogue int, number schema.RowNumber) int64 {
	split, row := schema.SplitOf(number)
	return f.before[f.firstSplit[catalogue]+split] + row
}

// ordinals returns the range of those of a catalogue's rows.
func (f *facts) ordinals(catalogue int) (first, end int64) {
	from, to := f.plan.Splits(catalogue, catalogue)
	return f.before[from], f.before[to]
}

// file returns the path of the file that a row of the first catalogue is from.
func (f *facts) file(number schema.RowNumber) string {
	if c := f.plan.Catalogs[0]; c.Index != nil {
		return storage.Redact(c.Path)
	}
	split, row := schema.SplitOf(number)
	after, _ := slices.BinarySearch(f.Splits[int64(split)].PartStarts, row+1)
	return storage.Redact(f.plan.Catalogs[0].Splits[split].Parts[after-1].Path)
}
