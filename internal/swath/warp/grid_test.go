package warp

import "testing"

func TestEncloseLeavesOutTheWidestGap(t *testing.T) {
	for _, c := range []struct {
		spans [][2]float64
		want  [2]float64
	}{
		{[][2]float64{{10, 20}, {15, 40}}, [2]float64{10, 40}},
		{[][2]float64{{-175, -160}, {150, 170}}, [2]float64{150, 200}},
		{[][2]float64{{-190, -170}, {-178, -175}}, [2]float64{170, 190}},
		{[][2]float64{{-100, -90}, {0, 10}, {90, 110}}, [2]float64{-100, 110}},
		{[][2]float64{{0, 200}, {-170, 10}}, [2]float64{-180, 180}},
		{[][2]float64{{-180, 180}, {170, 190}}, [2]float64{-180, 180}},
	} {
		var boxes []Box
		for _, span := range c.spans {
			boxes = append(boxes, Box{span[0], -1, span[1], 2})
		}
		if got := Enclose(boxes); got != (Box{c.want[0], -1, c.want[1], 2}) {
			t.Errorf("%v: got %v", c.spans, got)
		}
	}
}
