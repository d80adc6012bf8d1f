package picture

import (
	"slices"
	"testing"
)

// evenly counts 100 pixels of each value in a range.
func evenly(low, high int) (counts Counts) {
	for value := low; value < high; value++ {
		counts[value] = 100
	}
	return counts
}

func TestAStretchPassesOverOutliers(t *testing.T) {
	counts := evenly(200, 400)
	counts[0], counts[1023] = 50, 50
	s := stretchOf(1, &counts)
	for value, want := range map[int]int{0: 0, 201: 0, 250: 63, 300: 128, 398: 255, 1023: 255} {
		if got := int(s.Shade(value)); got < want-1 || got > want+1 {
			t.Errorf("%d has the shade %d, want %d", value, got, want)
		}
	}
}

func TestFlatBandsGetNoColour(t *testing.T) {
	wide, flat := evenly(100, 700), evenly(3, 9)
	for name, c := range map[string]struct {
		counts []Counts
		want   []int
	}{
		"day":       {[]Counts{wide, evenly(0, 200), wide, wide}, []int{2, 1, 0}},
		"night":     {[]Counts{flat, flat, wide}, []int{2, 2, 2}},
		"two bands": {[]Counts{wide, flat, wide}, []int{2, 2, 0}},
		"no pixels": {make([]Counts, 1), []int{0, 0, 0}},
	} {
		var got []int
		for _, s := range ColoursOf(c.counts, nil) {
			got = append(got, s.Band)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: the bands are %v, want %v", name, got, c.want)
		}
	}
}

func TestTheNoiseOfANightStaysDark(t *testing.T) {
	noise, sea := evenly(9, 16), evenly(100, 120)
	for name, c := range map[string]struct {
		counts   []Counts
		channels []int
		bits     int
		dark     bool
		want     uint8 // the brightest shade
	}{
		"night":           {[]Counts{noise, noise, noise}, []int{1, 2, 3}, 8, true, 23},
		"night, 10 bits":  {[]Counts{evenly(40, 65)}, []int{1}, 10, true, 23},
		"a faint thermal": {[]Counts{noise}, []int{4}, 8, false, 255},
		"a faint day":     {[]Counts{sea, noise, noise}, []int{1, 2, 3}, 8, false, 255},
	} {
		colours := ColoursOf(c.counts, nil)
		dark, brightest := colours.Dim(c.counts, c.channels, c.bits), 0
		for value, n := range c.counts[colours[0].Band] {
			if n > 0 {
				brightest = value
			}
		}
		if got := colours[0].Shade(brightest); dark != c.dark || got != c.want {
			t.Errorf("%s: dark is %v, and the brightest shade %d", name, dark, got)
		}
	}
}
