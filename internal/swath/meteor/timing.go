package meteor

import (
	"math"
	"slices"
)

const (
	// convincing is how many packets, or lines in a row, must agree for their time to be believed.
	convincing = 3
	// LongestGap is the seconds of silence that end a pass.
	LongestGap = 600
	// clockError is how far the rate of the scan may be from the one assumed.
	clockError = 2e-5
)

// slot is a unit, and how many periods after the start of its pass it comes.
type slot struct {
	*Unit
	index  int
	mended bool // its own time is wrong
}

// timing places units on the even beat of the scan.
type timing struct {
	period, jitter float64
	lines          bool // each unit is one line, rather than the packets of a strip
}

func newTiming(f *format, units []Unit) timing {
	t := timing{f.linePeriod * float64(f.unitLines), f.jitter, f.records != nil}
	if t.period == 0 {
		var steps []float64
		for i := 1; i < len(units); i++ {
			if step := units[i].Time - units[i-1].Time; step > 2*t.jitter && step < 0.05 {
				steps = append(steps, step)
			}
		}
		t.period = median(steps)
	}
	return t
}

func median(values []float64) float64 {
	if len(values) == 0 {
		return math.NaN()
	}
	slices.Sort(values)
	return values[len(values)/2]
}

// beats returns how many periods b comes after a, or 0 if it is not a later beat of the same pass.
func (t timing) beats(a, b *Unit) int {
	gap := b.Time - a.Time
	n := math.Round(gap / t.period)
	if n >= 1 && gap < LongestGap && math.Abs(gap-n*t.period) <= t.jitter+gap*clockError {
		return int(n)
	}
	return 0
}

// believed reports whether a unit's time is borne out by its own packets or by its neighbours.
func (t timing) believed(units []Unit, i int) bool {
	if !t.lines {
		return units[i].Items >= convincing && !math.IsNaN(units[i].Time)
	}
	run := 1
	for j := i; j > 0 && run < convincing && t.beats(&units[j-1], &units[j]) == 1; j-- {
		run++
	}
	for j := i; j+1 < len(units) && run < convincing && t.beats(&units[j], &units[j+1]) == 1; j++ {
		run++
	}
	return run >= convincing
}

// passes cuts units into passes. A unit that is in none has a time that fits nowhere.
func (t timing) passes(units []Unit) (passes [][]slot) {
	var pass []slot
	doubtful := 0 // the first unit since the last believed one
	for i := range units {
		if !t.believed(units, i) {
			continue
		}
		next, between := slot{Unit: &units[i]}, units[doubtful:i]
		if len(pass) > 0 && t.comesBack(pass[len(pass)-1].Unit, units, i) {
			continue
		}
		doubtful = i + 1
		if len(pass) > 0 {
			last := pass[len(pass)-1]
			if n := t.beats(last.Unit, next.Unit); n > 0 {
				next.index = last.index + n
				pass = append(t.fill(pass, between, next.index), next)
				continue
			}
			passes = append(passes, t.fill(pass, between, math.MaxInt))
		}
		pass = append(t.lead(between, next), next)
	}
	if len(pass) > 0 {
		passes = append(passes, t.fill(pass, units[doubtful:], math.MaxInt))
	}
	return passes
}

// comesBack reports whether the clock has jumped at a unit, only to return soon to the beat of the last sound one.
func (t timing) comesBack(last *Unit, units []Unit, i int) bool {
	const longestGlitch = 64 // units
	jump := t.beats(last, &units[i])
	for j := i + 1; jump != 1 && j < min(i+longestGlitch, len(units)); j++ {
		if n := t.beats(last, &units[j]); n > 0 && (jump == 0 || n <= jump) && t.believed(units, j) {
			return true
		}
	}
	return false
}

// stray is how many periods from a pass's end a doubtful unit may lie.
const stray = 16

// fill appends the doubtful units that fit before a given index.
func (t timing) fill(pass []slot, units []Unit, before int) []slot {
	anchor := pass[len(pass)-1]
	// If none is missing, counting stands in for their times. A stray packet is not a strip to be counted.
	counted := anchor.index+len(units)+1 == before && (t.lines || !slices.ContainsFunc(units, func(u Unit) bool { return u.Items < convincing }))
	if before == math.MaxInt {
		before = anchor.index + stray
	}
	for i := range units {
		index := anchor.index + t.beats(anchor.Unit, &units[i])
		if counted {
			pass = append(pass, slot{&units[i], anchor.index + i + 1, index != anchor.index+i+1})
		} else if index > pass[len(pass)-1].index && index < before {
			pass = append(pass, slot{Unit: &units[i], index: index})
		}
	}
	return pass
}

// lead returns the doubtful units that fit before the first believed one.
func (t timing) lead(units []Unit, first slot) (pass []slot) {
	for i := range units {
		if n := t.beats(&units[i], first.Unit); n > 0 && n < stray && (len(pass) == 0 || -n > pass[len(pass)-1].index) {
			pass = append(pass, slot{Unit: &units[i], index: -n})
		}
	}
	return pass
}

// fit returns the time of index 0 and the period, by medians, which a few bad times cannot move.
func (t timing) fit(pass []slot) (start, period float64) {
	sound := slices.DeleteFunc(slices.Clone(pass), func(s slot) bool { return s.mended })
	var values []float64
	for i, half := 0, (len(sound)+1)/2; i+half < len(sound); i++ {
		a, b := sound[i], sound[i+half]
		values = append(values, (b.Time-a.Time)/float64(b.index-a.index))
	}
	// Over a short pass, the time stamps' steps say less than the known period does.
	period = median(values)
	if !(math.Abs(period-t.period)*float64(len(pass)) > t.jitter) {
		period = t.period
	}
	values = values[:0]
	for _, s := range sound {
		values = append(values, s.Time-float64(s.index)*period)
	}
	return median(values), period
}

// withoutScraps drops the passes of a few lines that lie beside a real one, unless another
// clock bears them out: they are more likely a clock's fault than a reception.
func withoutScraps(passes [][]slot, unitLines int) [][]slot {
	const scrapLines = 32
	longest := 0
	for _, pass := range passes {
		longest = max(longest, len(pass))
	}
	return slices.DeleteFunc(passes, func(pass []slot) bool {
		return !pass[0].confirmed && len(pass)*unitLines <= scrapLines && 4*len(pass) <= longest
	})
}

// unplaced counts the units that are in no pass, and apart from them the packets that are too few to be a strip.
func (t timing) unplaced(units []Unit, passes [][]slot) (untimed, strays int) {
	count := func(u *Unit, sign int) {
		if t.lines || u.Items >= convincing {
			untimed += sign
		} else {
			strays += sign * int(u.Items)
		}
	}
	for i := range units {
		count(&units[i], 1)
	}
	for _, pass := range passes {
		for _, s := range pass {
			count(s.Unit, -1)
		}
	}
	return untimed, strays
}
