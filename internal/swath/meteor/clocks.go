package meteor

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/skybeam-project/skybeam/internal/swath/orbit"
)

const (
	// clockSlack is the seconds by which sound clocks may differ, which is 130 m on the ground.
	clockSlack = 0.02
	// scannerTick holds the scanner's step of 4 ms, and the up to 4 ms more by which it trails the packets.
	scannerTick = 0.008
	// fixAge is the whole seconds by which a position's stamp trails the navigation clock, in every recording seen.
	fixAge = 1
	// widestWindow is the seconds within which clocks of whole seconds must pin the time. Its middle is then within 1 km.
	widestWindow = 0.3
)

// window is the corrections to the packets' clock, in seconds, that another clock allows.
type window struct{ low, high float64 }

// unread is the window of a clock that was not received, or that does not run steadily.
var unread = window{math.Inf(-1), math.Inf(1)}

func (w window) and(other window) window {
	return window{max(w.low, other.low), min(w.high, other.high)}
}

func (w window) meets(other window) bool { return w.low <= other.high && other.low <= w.high }

func (w window) middle() float64 { return (w.low + w.high) / 2 }

// onDayOf moves the window of a clock that tells only the time of day.
func (w window) onDayOf(dated window) window {
	days := nearestDay(w.middle(), dated.middle()) - w.middle()
	return window{w.low + days, w.high + days}
}

// windowOf takes a clock's leads over the packets, each cut down to a tick, and believes them if most agree.
// Strips begin all over the second, so a few dozen readings of whole seconds pin the time to hundredths.
func windowOf(leads []float64, tick float64) window {
	leads = slices.DeleteFunc(leads, math.IsNaN)
	slices.Sort(leads)
	var most []float64
	for first, last := 0, 0; last < len(leads); last++ {
		for leads[last]-leads[first] > tick+clockSlack {
			first++
		}
		if last+1-first > len(most) {
			most = leads[first : last+1]
		}
	}
	if 2*len(most) <= len(leads) {
		return unread
	}
	return window{most[len(most)-1] - clockSlack, most[0] + tick + clockSlack}
}

// clocks is what the service packets of some strips say of the packets' clock.
type clocks struct{ scanner, navigation, position window }

var nothingRead = clocks{unread, unread, unread}

func clocksOf(strips []slot) clocks {
	var scanner, navigation, position []float64
	for _, s := range strips {
		if s.Service != nil && !s.mended {
			scanner = append(scanner, math.Remainder(s.Service.Scanner-s.Time, orbit.Day))
			navigation = append(navigation, s.Service.Navigation-s.Time)
			position = append(position, s.Service.Fix.Time+fixAge-s.Time)
		}
	}
	return clocks{windowOf(scanner, scannerTick), windowOf(navigation, 1), windowOf(position, 1)}
}

func (c clocks) meets(other clocks) bool {
	return c.scanner.meets(other.scanner) && c.navigation.meets(other.navigation) && c.position.meets(other.position)
}

func (c clocks) and(other clocks) clocks {
	return clocks{c.scanner.and(other.scanner), c.navigation.and(other.navigation), c.position.and(other.position)}
}

// correction returns the seconds to add to the packets' times, and whether a clock that has the date bears them out.
// It takes two clocks that agree. The positions' comes first, since it is against them that lines are placed.
func (c clocks) correction() (seconds float64, dated bool, err error) {
	var packets window
	for _, clock := range []window{c.position, c.navigation} {
		if clock == unread {
			continue
		}
		own := packets.onDayOf(clock)
		if c.scanner != unread {
			scanner := c.scanner.onDayOf(clock)
			if scanner.meets(clock) && !scanner.meets(own) {
				return scanner.middle(), true, nil
			}
		}
		if own.meets(clock) {
			return math.Round(own.middle()), true, nil
		}
	}
	if c.position != unread && c.navigation != unread && c.position.meets(c.navigation) {
		if both := c.position.and(c.navigation); both.high-both.low <= widestWindow {
			return both.middle(), true, nil
		}
		return 0, false, c.disagreement("it is too short to be timed by clocks of whole seconds")
	}
	if c == nothingRead {
		return 0, false, nil
	}
	// Some craft stamp packets in UTC and some in Moscow time, but the scanner's zone is always known.
	for _, zone := range []float64{0, moscow, -moscow} {
		if c.scanner != unread && c.scanner.meets(window{zone, zone}) {
			return zone, false, nil
		}
	}
	return 0, false, c.disagreement("no other clock says which is right")
}

func (c clocks) disagreement(why string) error {
	var leads []string
	names := []string{"the scanner's", "the navigation unit's", "the positions'"}
	for i, clock := range []window{c.scanner, c.navigation, c.position} {
		if clock != unread {
			leads = append(leads, fmt.Sprintf("%s is %+.1f s", names[i], clock.middle()))
		}
	}
	return fmt.Errorf("its clocks disagree (%s from the packets'), and %s, so its lines cannot be placed", strings.Join(leads, ", "), why)
}

// stretches cuts a pass where the packets' clock jumped by a whole number of strips, which its times alone show as a gap.
func stretches(pass []slot) (all [][]slot) {
	first, soFar := 0, nothingRead
	for from, to := 0, 1; to <= len(pass); to++ {
		if to < len(pass) && pass[to].index == pass[to-1].index+1 {
			continue
		}
		run := clocksOf(pass[from:to])
		if soFar.meets(run) {
			soFar = soFar.and(run)
		} else {
			all, first, soFar = append(all, pass[first:from]), from, run
		}
		from = to
	}
	return append(all, pass[first:])
}

// setClocks corrects the times of LRPT strips by the other clocks in their service packets.
// It returns the units without those whose clocks cannot be reconciled, which it leaves out if they are to be placed.
func (p *Plan) setClocks(s *Stream, units []Unit, hints *Hints) []Unit {
	dropped := map[*Unit]bool{}
	for _, pass := range newTiming(s.format(), units).passes(units) {
		for _, strips := range stretches(pass) {
			seconds, dated, err := clocksOf(strips).correction()
			if err == nil || hints.Unplaced {
				for _, strip := range strips {
					strip.correct(seconds, dated)
				}
				continue
			}
			p.LeftOut = append(p.LeftOut, unplaced{s.faultOf(strips, err)})
			p.Losses.UntimedLines += int64(len(strips) * s.format().unitLines)
			for _, strip := range strips {
				dropped[strip.Unit] = true
			}
		}
	}
	kept := units[:0]
	for i := range units {
		if !dropped[&units[i]] {
			kept = append(kept, units[i])
		}
	}
	return kept
}

// correct adds to a unit's time. Giving it the date that it lacked counts as no correction.
func (u *Unit) correct(seconds float64, dated bool) {
	u.correction = seconds
	if !u.Dated {
		u.correction = math.Remainder(seconds, orbit.Day)
	}
	// Packets with no day were taken to be in Moscow time, as N2's are. That guess is not the clock's fault.
	if noDay := u.Key>>48 == 0; noDay && math.Abs(u.correction-moscow) < moscow/2 {
		u.correction -= moscow
	}
	if math.Abs(u.correction) <= clockSlack {
		u.correction = 0
	}
	u.Time, u.Dated, u.confirmed = u.Time+seconds, u.Dated || dated, dated
}
