package plan

import (
	"cmp"
	"slices"
	"sync"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/match/bayes"
	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/internal/source/partition"
	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/schema"
)

// Census is that of all a match's splits, with the place of each row among them.
type Census struct {
	*partition.Census
	// Before is, for each split and then the end, the rows in the job's earlier splits.
	Before []int64
	// FirstSplit is that of each catalogue, and then the end.
	FirstSplit []int
	// Matchable is how many of each catalogue's rows may have a partner.
	Matchable []int64
	// Samples has positions of each catalogue after the first, if probabilities need their densities.
	Samples [][]healpix.FineCell

	once      sync.Once
	densities []*bayes.Density
}

// Complete returns the match's census, given that of its splits. A Stored job reads none.
func (p *Plan) Complete(splits *partition.Census) (*Census, error) {
	if err := splits.CheckWhole(p.Catalogs); err != nil && !p.Stored() {
		return nil, err
	}
	c := &Census{Census: splits, Before: []int64{0}, Matchable: make([]int64, len(p.Catalogs)), Samples: make([][]healpix.FineCell, len(p.Catalogs))}
	for catalogue, in := range p.Catalogs {
		first, end := p.Catalogs.Splits(catalogue, catalogue)
		c.FirstSplit = append(c.FirstSplit, int(first))
		if p.Stored() {
			c.Matchable[catalogue] = min(in.Rows, 2*p.Catalogs[p.Surveyed()].Rows)
		}
		for number := first; number < end; number++ {
			split := cmp.Or(splits.Splits[number], &partition.Split{})
			c.Before = append(c.Before, c.Before[number]+p.numbersIn(in, number == first, split))
			c.Matchable[catalogue] += split.Matchable
			c.Samples[catalogue], split.Sample = append(c.Samples[catalogue], split.Sample...), nil
		}
	}
	c.FirstSplit = append(c.FirstSplit, len(c.Before)-1)
	return c, nil
}

// numbersIn returns how many row numbers a split has. An index that keeps its rows' own has them all in its first.
func (p *Plan) numbersIn(c *source.Catalog, isFirst bool, split *partition.Split) int64 {
	switch {
	case c.Indexed.Numbered && isFirst:
		return c.Index.Manifest.NextNumber
	case c.Indexed.Numbered:
		return 0
	case p.Stored(): // its leaves' rows may only be estimated, so leave room for any number
		return int64(schema.FirstRowNumber(1))
	}
	return split.Rows
}

// Ordinal returns a row's place, from 0, among the rows of all the catalogues in turn.
func (c *Census) Ordinal(catalogue int, number schema.RowNumber) int64 {
	split, row := schema.SplitOf(number)
	return c.Before[c.FirstSplit[catalogue]+split] + row
}

// Ordinals returns the range of those of a catalogue's rows.
func (c *Census) Ordinals(catalogue int) (first, end int64) {
	return c.Before[c.FirstSplit[catalogue]], c.Before[c.FirstSplit[catalogue+1]]
}

// FileOf returns the path of the file that a row of the first catalogue is from.
func (k *Known) FileOf(number schema.RowNumber) string {
	if c := k.Catalogs[0]; c.Index != nil {
		return storage.Redact(c.Path)
	}
	split, row := schema.SplitOf(number)
	after, _ := slices.BinarySearch(k.Census.Splits[int64(split)].PartStarts, row+1)
	return storage.Redact(k.Catalogs[0].Splits[split].Parts[after-1].Path)
}

// SampleRate returns the share of a catalogue's rows that are among the Samples.
func (p *Plan) SampleRate(catalogue int) float64 { return bayes.SampleRate(p.Catalogs[catalogue].Rows) }

// Densities returns those of the catalogues after the first.
func (k *Known) Densities() []*bayes.Density {
	c := k.Census
	c.once.Do(func() {
		for catalogue := 1; catalogue < len(k.Catalogs); catalogue++ {
			c.densities = append(c.densities, bayes.NewDensity(c.Samples[catalogue], k.SampleRate(catalogue)))
		}
	})
	return c.densities
}
