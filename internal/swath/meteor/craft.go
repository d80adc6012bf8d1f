package meteor

import (
	"slices"
	"strings"

	"github.com/skybeam-project/skybeam/schema/option"
)

// craft is a satellite, and how its MSU-MR is mounted.
type craft struct {
	name       string
	number     int // in NORAD's catalogue
	instrument uint8
	pointing   *pointing
}

var crafts = []craft{
	{"N2", 40069, 0, &pointingN2},
	{"N2-2", 44387, 2, &pointingN22},
	{"N2-3", 57166, 3, &pointingN23},
	{"N2-4", 59051, 4, &pointingN24},
}

// someCraft stands for one that is not known, whose pass can only be pictured.
var someCraft = craft{pointing: &pointingN22}

func (c *craft) fullName() string { return strings.TrimSpace("Meteor-M " + c.name) }

// Satellites returns the names that Hints.Satellite may have.
func Satellites() (names []string) {
	for _, c := range crafts {
		names = append(names, c.name)
	}
	return names
}

// IsMeteor reports whether a NORAD number is that of a known satellite.
func IsMeteor(number int) bool {
	return slices.ContainsFunc(crafts, func(c craft) bool { return c.number == number })
}

// senderOf returns the satellite that most lines name, or nil.
func senderOf(pass []slot) *craft {
	var votes [256]int
	for _, s := range pass {
		votes[s.Instrument]++
	}
	for i, c := range crafts {
		if 2*votes[c.instrument+1] > len(pass)-votes[0] {
			return &crafts[i]
		}
	}
	return nil
}

// identify takes the satellite that most lines name, or else the user's word.
func identify(pass []slot, hints *Hints) (*craft, error) {
	if sender := senderOf(pass); sender != nil {
		return sender, nil
	}
	if at := slices.IndexFunc(crafts, func(c craft) bool { return c.name == hints.Satellite }); at >= 0 {
		return &crafts[at], nil
	}
	if hints.Unplaced {
		return &someCraft, nil
	}
	return nil, option.Errorf("it does not say which satellite sent it; pass %s with one of %s", option.Satellite, strings.Join(Satellites(), ", "))
}
