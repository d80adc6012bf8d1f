package meteor

import (
	"math"
	"slices"

	"github.com/skybeam-project/skybeam/schema"
)

// pointing is how an MSU-MR is mounted.
type pointing struct {
	span, roll, yaw float64 // degrees; the span is that of a line
	delay           float64 // seconds
	fitted          bool
	// offsets holds the columns and lines by which each channel looks past channel 2, which the values above describe.
	offsets [6][2]float64
}

var (
	// These are georef-lrpt's values, with its pitch of 0.4 degrees as a delay.
	pointingN2  = pointing{span: 110.5, roll: 2, delay: 0.98}
	pointingN22 = pointing{span: 110.3}
	// Channel 2 was fitted to the GSHHG coast on three passes, and channel 4 on one. Channels 1 and 3 were matched with channel 2.
	pointingN23 = pointing{
		span: 110.24, roll: -0.308, yaw: 0.06, delay: -0.02, fitted: true,
		offsets: [6][2]float64{{0.34, 0.29}, {}, {0.2, 0.9}, {-2.53, -1.45}},
	}
	// The same, on two passes. Neither had channel 4, whose offset is SatDump's.
	pointingN24 = pointing{
		span: 110.24, roll: -0.39, yaw: 0.25, delay: -0.25, fitted: true,
		offsets: [6][2]float64{{0.36, -1.27}, {}, {-0.02, 0.13}, {-2, 0}},
	}
)

// aim gives an MSU-MR scene its optics, and its channels their offsets.
func (p *pointing) aim(s *schema.Scene) {
	s.Optics = schema.Optics{Step: p.span / float64(s.Width), Roll: p.roll, Yaw: p.yaw, Delay: p.delay, Fitted: p.fitted && s.Width == lrptWidth}
	for i, c := range s.Channels {
		if c.Number >= 1 && c.Number <= len(p.offsets) {
			s.Channels[i].ColumnOffset, s.Channels[i].LineOffset = p.offsets[c.Number-1][0], p.offsets[c.Number-1][1]
		}
	}
}

// kmssOptics has pixels of 7 um behind a lens of 100 mm. The two cameras look to either side.
func kmssOptics(camera int) schema.Optics {
	return schema.Optics{Step: 7e-5 * 180 / math.Pi, Pushbroom: true, Roll: float64(45 - 30*camera), Delay: 0.2}
}

// superseded holds each roll, yaw and delay that scenes were written with before channels had offsets.
var superseded = map[string][][3]float64{
	"Meteor-M N2-3": {{-0.47, 0.15, -0.15}, {-0.43, 0.15, -0.22}},
	"Meteor-M N2-4": {{-0.36, 0.19, -0.42}},
}

// UpdatePointing gives today's pointing to a scene that was written with one since found to be wrong.
// Any other values are left, since they may be the user's own.
func UpdatePointing(s *schema.Scene) {
	written := [3]float64{s.Optics.Roll, s.Optics.Yaw, s.Optics.Delay}
	for _, c := range crafts {
		if c.fullName() == s.Satellite && slices.Contains(superseded[s.Satellite], written) {
			c.pointing.aim(s)
		}
	}
}
