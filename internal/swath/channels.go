package swath

import (
	"cmp"
	"slices"

	"github.com/skybeam-project/skybeam/schema"
	"github.com/skybeam-project/skybeam/schema/option"
)

const (
	// lrptChannels is how many channels LRPT sends at a time.
	lrptChannels = 3
	// steady is the coverage of a channel that was on through most of its pass.
	steady = 0.8
	// unbroken is the share of a pass above which what is lacking may be lost packets, rather than a switch.
	unbroken = 0.95
	// A pass is minor beside one with more than this many times its lines.
	minorRatio = 3
	// scrapLines is 20 seconds of MSU-MR.
	scrapLines = 128
)

// switched reports whether the satellite changed its channels during the pass. If not, low coverage is only poor reception.
func (p *scenePass) switched() bool { return p.Link == "LRPT" && len(p.Channels) > lrptChannels }

// shareWith returns about how much of the pass was sent with all of some channels.
func (p *scenePass) shareWith(channels []int) float64 {
	if !p.switched() {
		return 1
	}
	least, whole := 1.0, 0.0
	for _, c := range p.Channels {
		whole += c.Coverage / lrptChannels
		if slices.Contains(channels, c.Number) {
			least = min(least, c.Coverage)
		}
	}
	return least / whole
}

// steadyChannels returns those that were sent together through most of the pass.
func (p *scenePass) steadyChannels() []int {
	channels := slices.Clone(p.Channels)
	if p.switched() {
		slices.SortStableFunc(channels, func(a, b schema.Channel) int { return cmp.Compare(b.Coverage, a.Coverage) })
		channels = slices.DeleteFunc(channels[:lrptChannels], func(c schema.Channel) bool { return c.Coverage < steady })
	}
	return numbersOf(channels)
}

// numbersOf returns the channels' numbers in order, each once.
func numbersOf(channels []schema.Channel) (numbers []int) {
	for _, c := range channels {
		numbers = append(numbers, c.Number)
	}
	slices.Sort(numbers)
	return slices.Compact(numbers)
}

// mainPasses returns those that choose the map's channels: not night passes beside a day pass, nor minor ones.
func mainPasses(all []scenePass) []scenePass {
	longest := func(passes []scenePass) (lines int) {
		for _, p := range passes {
			lines = max(lines, p.received)
		}
		return lines
	}
	passes := slices.DeleteFunc(slices.Clone(all), func(p scenePass) bool { return !p.sunlit })
	if byDay := longest(passes); byDay <= scrapLines && minorRatio*byDay < longest(all) {
		passes = slices.Clone(all)
	}
	most := longest(passes)
	return slices.DeleteFunc(passes, func(p scenePass) bool { return minorRatio*p.received < most })
}

func commonChannels(passes []scenePass) []int {
	common := passes[0].steadyChannels()
	for _, p := range passes[1:] {
		own := p.steadyChannels()
		common = slices.DeleteFunc(common, func(number int) bool { return !slices.Contains(own, number) })
	}
	return common
}

// chooseChannels takes by default the channels that the main passes share. It leaves out the passes that lack one, and says so.
func (l *Layout) chooseChannels(wanted []int, by option.Name) error {
	passes := passesOf(l.Sources)
	var found []schema.Channel
	for _, p := range passes {
		found = append(found, p.Channels...)
	}
	l.Channels = wanted
	if len(wanted) == 0 {
		l.Channels = commonChannels(mainPasses(passes))
	}
	if len(l.Channels) == 0 {
		return option.Errorf("no channel runs through all the passes; choose among %v with %s", numbersOf(found), option.Channels)
	}
	for _, p := range passes {
		sent := option.Sprintf("channels %v, and the map has %v; choose others with %s", numbersOf(p.Channels), l.Channels, by)
		if !hasChannels(p.Scene, l.Channels) {
			l.LeftOut = append(l.LeftOut, option.Sprintf("%s: it has %s", p.name(), sent))
		} else if share := p.shareWith(l.Channels); share < unbroken {
			l.LeftOut = append(l.LeftOut, option.Sprintf("about %.0f%% of %s: the satellite switched among %s", 100*(1-share), p.name(), sent))
		}
	}
	l.Sources = slices.DeleteFunc(l.Sources, func(s Source) bool { return !hasChannels(&s.Scene, l.Channels) })
	if len(l.Sources) == 0 {
		return errLacksChannels(by, wanted, found)
	}
	return nil
}

func errLacksChannels(by option.Name, wanted []int, found []schema.Channel) error {
	return option.Errorf("no pass has all of %s; the channels received are %v", by.As(wanted), numbersOf(found))
}

func hasChannels(s *schema.Scene, channels []int) bool {
	return !slices.ContainsFunc(channels, func(number int) bool { return s.Channel(number).Number == 0 })
}
