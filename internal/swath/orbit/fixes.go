package orbit

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/golang/geo/r3"
)

// Fix is an Earth-fixed position that a satellite sent.
type Fix struct {
	Time     float64
	Position r3.Vector
}

// InOrbit reports whether the position is at the height of a low orbit.
func (f Fix) InOrbit() bool {
	height := f.Position.Norm() - EquatorRadius
	return height > 200e3 && height < 2000e3
}

// Miss returns the least distance between some fixes and where an orbit is at their times.
func Miss(path Orbit, fixes []Fix) (float64, error) {
	least := math.Inf(1)
	for _, fix := range fixes {
		state, err := path.At(fix.Time)
		if err != nil {
			return 0, err
		}
		least = min(least, state.Position.Distance(fix.Position))
	}
	return least, nil
}

const (
	gm = 3.986004418e14
	// reach is how many seconds a state is carried, which puts it off by a few hundred metres at most.
	reach = 600
	// agreement is the metres by which a fix may miss the path through two others.
	agreement = 200
)

// ErrNoFix says that too few positions were received near a time.
var ErrNoFix = errors.New("too few on-board positions were received")

// Track is the orbit through some fixes. It follows the law of motion rather
// than a polynomial, so that it holds across gaps and past both ends.
type Track []timedState

type timedState struct {
	time float64
	State
}

// NewTrack keeps the fixes that agree with two others.
func NewTrack(fixes []Fix) (track Track) {
	fixes = slices.DeleteFunc(slices.Clone(fixes), func(f Fix) bool { return !f.InOrbit() })
	slices.SortStableFunc(fixes, func(a, b Fix) int { return cmp.Compare(a.Time, b.Time) })
	fixes = slices.CompactFunc(fixes, func(a, b Fix) bool { return a.Time == b.Time })
	for i, fix := range fixes {
		// Far partners give the better velocity.
		for _, step := range []int{8, -8, 3, -3, 1, -1} {
			if i+2*step < 0 || i+2*step >= len(fixes) {
				continue
			}
			witness, partner := fixes[i+step], fixes[i+2*step]
			if math.Abs(partner.Time-fix.Time) > reach/2 {
				continue
			}
			if state := aim(fix, partner); state.circles() && state.After(witness.Time-fix.Time).Position.Distance(witness.Position) < agreement {
				track = append(track, timedState{fix.Time, state})
				break
			}
		}
	}
	return track
}

// circles reports whether a state has about the speed of a circular orbit. A position that is stuck agrees with itself, but has not.
func (s State) circles() bool {
	return math.Abs(s.Velocity.Norm()/math.Sqrt(gm/s.Position.Norm())-1) < 0.02
}

// Fixes returns those that the track has kept.
func (t Track) Fixes() (fixes []Fix) {
	for _, s := range t {
		fixes = append(fixes, Fix{s.time, s.Position})
	}
	return fixes
}

// Covers reports whether the track reaches both of two times.
func (t Track) Covers(from, to float64) bool {
	return len(t) > 0 && from >= t[0].time-reach && to <= t[len(t)-1].time+reach
}

// aim finds the state at one fix that leads to another.
func aim(from, to Fix) State {
	state, seconds := State{Position: from.Position}, to.Time-from.Time
	for range 5 {
		miss := to.Position.Sub(state.After(seconds).Position)
		state.Velocity = state.Velocity.Add(turned(miss, -spin*seconds).Mul(1 / seconds))
	}
	return state
}

// At carries the nearest state to a time.
func (t Track) At(time float64) (State, error) {
	i, _ := slices.BinarySearchFunc(t, time, func(s timedState, time float64) int { return cmp.Compare(s.time, time) })
	if i == len(t) || i > 0 && time-t[i-1].time < t[i].time-time {
		i--
	}
	if i < 0 || math.Abs(time-t[i].time) > reach {
		return State{}, ErrNoFix
	}
	return t[i].After(time - t[i].time), nil
}

// After integrates the motion by Runge, Kutta and Nyström's fourth-order rule.
func (s State) After(seconds float64) State {
	steps := math.Ceil(math.Abs(seconds) / 20)
	for range int(steps) {
		h := seconds / steps
		k1 := gravity(s.Position)
		k2 := gravity(s.Position.Add(s.Velocity.Mul(h / 2)).Add(k1.Mul(h * h / 8)))
		coasted := s.Position.Add(s.Velocity.Mul(h))
		k3 := gravity(coasted.Add(k2.Mul(h * h / 2)))
		s = State{coasted.Add(k1.Add(k2.Mul(2)).Mul(h * h / 6)), s.Velocity.Add(k1.Add(k2.Mul(4)).Add(k3).Mul(h / 6))}
	}
	return s.turned(spin * seconds)
}

// gravity is that of the Earth with its equatorial bulge.
func gravity(p r3.Vector) r3.Vector {
	r2 := p.Norm2()
	bulge := 1.5 * j2 * EquatorRadius * EquatorRadius / r2
	pull := p.Mul(1 + bulge*(1-5*p.Z*p.Z/r2))
	pull.Z += 2 * bulge * p.Z
	return pull.Mul(-gm / (r2 * math.Sqrt(r2)))
}
