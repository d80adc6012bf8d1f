package find

import (
	"cmp"
	"math"
	"slices"

	"github.com/skybeam-project/skybeam/internal/engine/layout"
	"github.com/skybeam-project/skybeam/internal/engine/pack"
	"github.com/skybeam-project/skybeam/internal/match/rule"
	"github.com/skybeam-project/skybeam/internal/table/textvalue"
	"github.com/skybeam-project/skybeam/schema"
)

// A group's statistics are worked out where all its rows are: in its block or, if it has a border row, in Resolve.
// They are a row of a batch, which has a column for each, and then with KeepMean the three of a Centre.

// The columns of a group's centre, counted from the last of its statistics. The scatter is in arcseconds.
const (
	CentreRA = iota
	CentreDec
	CentreScatter
	centreColumns
)

func (s *Setting) hasStatistics() bool {
	return s.Keep == KeepMean || len(s.Rule.Catalogues[0].Statistics) > 0
}

func (s *Setting) statisticFields() (fields []schema.Field) {
	terms := &s.Rule.Catalogues[0]
	for _, statistic := range terms.Statistics {
		if statistic.Picks() {
			statistic.Field = terms.ExtraFields[statistic.Raw.First]
		}
		fields = append(fields, statistic.Field)
	}
	if s.Keep == KeepMean {
		fields = append(fields, slices.Repeat([]schema.Field{{Type: schema.Float64}}, centreColumns)...)
	}
	return fields
}

// statisticBytes returns about what the statistics of the block's rows take, if each is alone.
func (b *Block) statisticBytes() int64 {
	return b.Inputs[0].Rows() * 16 * int64(len(b.statisticFields()))
}

// addStatistics adds those of some groups to dst, and returns the place there of each group that has rows.
// groupOf gives a row's group, which is under groups, or a negative number if the row is to be left out.
func (b *Block) addStatistics(dst schema.Batch, rows *rule.Rows, groups int, groupOf func(row int32) int32) []int32 {
	// A counting sort puts the rows of each group together.
	ends, sorted := make([]int32, groups+1), make([]int32, rows.Len())
	for row := range int32(rows.Len()) {
		if group := groupOf(row); group >= 0 {
			ends[group+1]++
		}
	}
	for group := range groups {
		ends[group+1] += ends[group]
	}
	for row := range int32(rows.Len()) {
		if group := groupOf(row); group >= 0 {
			sorted[ends[group]] = row
			ends[group]++
		}
	}
	places, start := make([]int32, groups), int32(0)
	for group, end := range ends[:groups] {
		if end > start {
			places[group] = int32(dst.Len())
			b.addStatisticsOf(dst, rows, sorted[start:end])
		}
		start = end
	}
	return places
}

func (b *Block) addStatisticsOf(dst schema.Batch, rows *rule.Rows, members []int32) {
	// In the input's order, sums do not depend on the blocks.
	slices.SortFunc(members, func(i, j int32) int { return cmp.Compare(rows.Numbers[i], rows.Numbers[j]) })
	statistics := b.Rule.Catalogues[0].Statistics
	for i := range statistics {
		b.addStatistic(&dst[i], &statistics[i], rows, members)
	}
	if b.Keep != KeepMean {
		return
	}
	for _, row := range members {
		b.positions.add(rows.At(int(row)), 0)
	}
	centre := b.positions.take()
	for i, value := range [...]float64{CentreRA: centre.RA, CentreDec: centre.Dec, CentreScatter: centre.Scatter.Arcsec()} {
		appendOrNull(&dst[len(statistics)+i], value)
	}
}

func appendOrNull(dst *schema.Column, value float64) {
	if math.IsNaN(value) {
		dst.AppendNull()
	} else {
		schema.Append(dst, value)
	}
}

func (b *Block) addStatistic(dst *schema.Column, s *rule.Statistic, rows *rule.Rows, members []int32) {
	if s.Values == (rule.Place{}) {
		addOfRaw(dst, s, &s.Raw.Of(rows)[0], b.Rule.Catalogues[0].ExtraFields[s.Raw.First].Type, members)
		return
	}
	values := s.Values.Numbers(rows, 0)
	b.values = b.values[:0]
	for _, row := range members {
		if !math.IsNaN(values[row]) {
			b.values = append(b.values, values[row])
		}
	}
	switch n := len(b.values); {
	case s.Function == rule.Count:
		schema.Append(dst, int64(n))
	case n == 0:
		dst.AppendNull()
	case s.Function == rule.Mean:
		schema.Append(dst, meanOf(b.values))
	case s.Function == rule.Median:
		slices.Sort(b.values)
		schema.Append(dst, (b.values[(n-1)/2]+b.values[n/2])/2)
	case s.Function == rule.Std:
		appendOrNull(dst, deviationOf(b.values))
	case s.Picks():
		at := extremeOf(s, rows, members)
		dst.AppendRows(&s.Raw.Of(rows)[0], members[at:at+1])
	default:
		schema.Append(dst, values[members[extremeOf(s, rows, members)]])
	}
}

// addOfRaw adds the first of the members' values in a column of any type, or their count.
func addOfRaw(dst *schema.Column, s *rule.Statistic, raw *schema.Column, t schema.Type, members []int32) {
	if s.Function == rule.First {
		at := max(slices.IndexFunc(members, func(row int32) bool { return hasValue(raw, t, int(row)) }), 0)
		dst.AppendRows(raw, members[at:at+1])
		return
	}
	var count int64
	for _, row := range members {
		if hasValue(raw, t, int(row)) {
			count++
		}
	}
	schema.Append(dst, count)
}

// hasValue takes an empty string, and a number that is not finite, to be missing too.
func hasValue(c *schema.Column, t schema.Type, row int) bool {
	var number float64
	switch {
	case c.IsNull(row) || len(c.Value(row)) == 0 || t == schema.Text && textvalue.IsNull(c.Value(row)):
		return false
	case t == schema.Text:
		if parsed, ok := textvalue.ParseFloat(c.Value(row)); ok {
			number = parsed
		}
	case t == schema.Float64:
		number = schema.Values[float64](c)[row]
	case t == schema.Float32:
		number = float64(schema.Values[float32](c)[row])
	}
	return !math.IsNaN(number) && !math.IsInf(number, 0)
}

// meanOf sums the differences from the first value, which keeps the digits of dates.
func meanOf(values []float64) float64 {
	var sum float64
	for _, value := range values {
		sum += value - values[0]
	}
	return values[0] + sum/float64(len(values))
}

// deviationOf returns the sample standard deviation, which of one value is NaN.
func deviationOf(values []float64) float64 {
	mean, squares := meanOf(values), 0.0
	for _, value := range values {
		squares += (value - mean) * (value - mean)
	}
	return math.Sqrt(squares / float64(len(values)-1))
}

// extremeOf returns the place among the members, of which some have values, of the first with the least or the greatest.
func extremeOf(s *rule.Statistic, rows *rule.Rows, members []int32) (best int) {
	values, rests, better := s.Values.Numbers(rows, 0), s.Values.Numbers(rows, 1), -1
	if s.Function == rule.Max {
		better = 1
	}
	for at, row := range members {
		old := members[best]
		if !math.IsNaN(values[row]) && (math.IsNaN(values[old]) || cmp.Or(cmp.Compare(values[row], values[old]), cmp.Compare(rests[row], rests[old])) == better) {
			best = at
		}
	}
	return best
}

// labelledFields is those of the message that has a group's statistics, and then its label.
func (s *Setting) labelledFields() []schema.Field {
	return append(s.statisticFields(), schema.Field{Type: schema.Uint64})
}

func (o *Outbox) sendStatistics(b *Block, statistics schema.Batch, place int32, to *groupSum) error {
	run := o.run(int(statisticsChannel), func() *pack.Run { return pack.NewRun(int(statisticsChannel), b.labelledFields(), pack.Unnumbered) })
	run.Placements = append(run.Placements, layout.Placement{Row: int32(run.Rows.Len()), Block: int32(to.Block)})
	run.Rows[:len(statistics)].AppendRange(statistics, int(place), int(place)+1)
	schema.Append(&run.Rows[len(statistics)], to.Label)
	return o.writer.AddIfFull(run, o.blocks)
}

// receiveStatistics adds to dst those that the block was sent, and returns their places there by their labels.
func (b *Block) receiveStatistics(dst schema.Batch) (map[schema.RowNumber]int32, error) {
	places := map[schema.RowNumber]int32{}
	return places, b.eachOfChannel(statisticsChannel, b.labelledFields, func(window schema.Batch) {
		for row, label := range schema.Values[uint64](&window[len(dst)]) {
			places[label] = int32(dst.Len() + row)
		}
		dst.AppendRange(window, 0, window.Len())
	})
}
