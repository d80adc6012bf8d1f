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
