package swath

import (
	"slices"
	"testing"
)

// evenly counts 100 pixels of each value in a range.
func evenly(low, high int) (counts [1 << 10]int) {
	for value := low; value < high; value++ {
		counts[value] = 100
	}
	return counts
}

func TestAStretchPassesOverOutliers(t *testing.T) {
	counts := evenly(200, 400)
	counts[0], counts[1023] = 50, 50
	s := stretchOf(1, counts[:])
	for value, want := range map[int]int{0: 0, 201: 0, 250: 63, 300: 128, 398: 255, 1023: 255} {
		if got := int(s.shade([]int{-1, value})); got < want-1 || got > want+1 {
			t.Errorf("%d has the shade %d, want %d", value, got, want)
		}
	}
}

func TestFlatBandsGetNoColour(t *testing.T) {
	wide, flat := evenly(100, 700), evenly(3, 9)
	for name, c := range map[string]struct {
		counts [][1 << 10]int
		want   []int
	}{
		"day":       {[][1 << 10]int{wide, evenly(0, 200), wide, wide}, []int{0, 1, 2}},
		"night":     {[][1 << 10]int{flat, flat, wide}, []int{2, 2, 2}},
		"two bands": {[][1 << 10]int{wide, flat, wide}, []int{0, 2, 2}},
		"no pixels": {make([][1 << 10]int, 1), []int{0, 0, 0}},
	} {
		var got []int
		for _, s := range chooseColours(c.counts)[:3] {
			got = append(got, s.band)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: the bands are %v, want %v", name, got, c.want)
		}
	}
}
