package rule

import (
	"math"
	"testing"
)

// The values are astropy's kpc_proper_per_arcmin, of Planck18 and of FlatLambdaCDM(70, 0.3).
func TestScalesAreAstropys(t *testing.T) {
	planck, plain := Cosmology{}.tabulate(), Cosmology{Hubble: 70, OmegaM: 0.3}.tabulate()
	for z, want := range map[float64][2]float64{
		1e-05: {0.012888711, 0.01245786},
		0.003: {3.8523948, 3.7237084},
		0.05:  {60.652666, 58.649673},
		0.4:   {332.47042, 322.37607},
		1.6:   {521.408, 508.3466},
		7:     {320.39739, 313.70847},
		30:    {108.54862, 106.46592},
	} {
		for i, d := range []*distances{planck, plain} {
			if got := d.kpcPerDegree(z) / 60; !(math.Abs(got/want[i]-1) < 1e-5) {
				t.Errorf("at z = %v, cosmology %d has %v kpc an arcminute, not %v", z, i, got, want[i])
			}
		}
	}
	for _, z := range []float64{0, -0.001, 99, math.NaN()} {
		if got := planck.kpcPerDegree(z); !math.IsNaN(got) {
			t.Errorf("z = %v has a scale of %v", z, got)
		}
	}
}
