package healpix_test

import (
	"testing"

	"github.com/skybeam-project/skybeam/healpix"
)

func TestAnAngleIsWrittenAsItWouldBeTyped(t *testing.T) {
	for _, text := range []string{"80arcsec", "1.5arcmin", "100arcmin", "2.25deg", "1arcsec", "1.234arcsec", "500mas", "3601arcsec"} {
		if angle, err := healpix.ParseAngle(text); err != nil || angle.String() != text {
			t.Errorf("%s is written as %s, %v", text, angle, err)
		}
	}
}
