package rule

import (
	"cmp"
	"math"
)

// Cosmology is a flat universe. The zero value is Planck 2018, as astropy has it, with its photons and neutrinos.
// With either parameter given it has only matter and a cosmological constant, as papers mean who quote just these two.
type Cosmology struct {
	Hubble float64 // in km/s/Mpc
	OmegaM float64
}

// Planck Collaboration 2020, A&A 641, A6, table 2, with BAO.
const (
	planckHubble = 67.66
	planckOmegaM = 0.30966 // without the neutrinos
	// These follow from a microwave background of 2.7255 K.
	planckOmegaPhotons = 5.402015e-5
	neutrinoEnergy     = 8.617333e-5 * 0.7137658555 * 2.7255 // kT today, in eV
)

// mostRedshift is beyond every source, and under the 99 that stands for a missing one.
const mostRedshift = 30

// radiation returns the density of photons and neutrinos, over (1+z)^4. One of the
// three neutrinos has a mass of 0.06 eV (Komatsu et al. 2011, ApJS 192, 18, equation 26).
func (c Cosmology) radiation(onePlusZ float64) float64 {
	if c != (Cosmology{}) {
		return 0
	}
	massive := math.Pow(1+math.Pow(0.3173*0.06/neutrinoEnergy/onePlusZ, 1.83), 1/1.83)
	return planckOmegaPhotons * (1 + 0.22710731766*3.046/3*(2+massive))
}

// distances is the comoving distance, and its slope, at even steps of ln(1+z).
type distances struct{ kpc, slope [distanceSteps + 2]float64 }

const distanceSteps = 128

var distanceStep = math.Log1p(mostRedshift) / distanceSteps

func (c Cosmology) tabulate() *distances {
	const lightSpeed = 299792.458 // km/s
	matter, hubbleKpc := cmp.Or(c.OmegaM, planckOmegaM), 1000*lightSpeed/cmp.Or(c.Hubble, planckHubble)
	vacuum := 1 - matter - c.radiation(1)
	slope := func(step float64) float64 {
		s := math.Exp(step * distanceStep)
		return distanceStep * hubbleKpc * s / math.Sqrt(s*s*s*(matter+s*c.radiation(s))+vacuum)
	}
	d := &distances{}
	for i := range d.kpc {
		d.slope[i] = slope(float64(i))
		if i > 0 { // Simpson's rule
			d.kpc[i] = d.kpc[i-1] + (d.slope[i-1]+4*slope(float64(i)-0.5)+d.slope[i])/6
		}
	}
	return d
}

// kpcPerDegree returns the proper length that a small angle spans at a redshift, or NaN if that is not one.
func (d *distances) kpcPerDegree(z float64) float64 {
	if !(z > 0 && z <= mostRedshift) {
		return math.NaN()
	}
	whole, t := math.Modf(math.Log1p(z) / distanceStep)
	i := int(whole)
	rise := d.kpc[i+1] - d.kpc[i] // a cubic Hermite spline
	comoving := d.kpc[i] + t*(d.slope[i]+t*(3*rise-2*d.slope[i]-d.slope[i+1]+t*(d.slope[i]+d.slope[i+1]-2*rise)))
	return comoving / (1 + z) * math.Pi / 180
}
