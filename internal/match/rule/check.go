package rule

import (
	"cmp"
	"slices"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/schema/option"
)

func (o *Options) check(number int, isGaussian bool) error {
	switch _, known := levels[o.ErrorLevel]; {
	case !known:
		return option.Errorf("%s is %q; it must be 1sigma, 90 or 95", option.ErrorLevel.Of(number), o.ErrorLevel)
	case o.Error == "" && (o.ErrorLevel != "" || o.ErrorFloor != 0):
		return option.Errorf("%s and %s need %s", option.ErrorLevel.Of(number), option.ErrorFloor.Of(number), option.PositionError.Of(number))
	case levels[o.ErrorLevel] != 1 && !isGaussian:
		return option.Errorf("%s is for Gaussian errors; add %s", option.ErrorLevel.Of(number), option.Sigma)
	case !(o.ErrorFloor >= 0):
		return option.Errorf("%s must not be negative", option.ErrorFloor.Of(number))
	}
	return nil
}

// firstWith returns the number of the first catalogue that has an option, or 0.
func (b *Builder) firstWith(value func(Options) string) int {
	return 1 + slices.IndexFunc(b.options, func(o Options) bool { return value(o) != "" })
}

// checkReach also gives the default radius to a rule that has no other limit.
func (b *Builder) checkReach() error {
	errors, radii := b.firstWith(func(o Options) string { return o.Error }), b.firstWith(func(o Options) string { return o.Radius })
	switch {
	case !(b.Radius >= 0 && b.Radius <= 180*healpix.Degree):
		return option.Errorf("%s must be more than 0 and at most 180deg", option.Radius)
	case !(b.Sigma >= 0 && b.Sigma <= 1000):
		return option.Errorf("%s must be more than 0 and at most 1000", option.Sigma)
	case b.Sigma > 0 && errors == 0:
		return option.Errorf("%s and %s need errors; give %s or %s",
			option.Sigma, option.Probability, option.PositionError.Of(1), option.PositionError.Of(2))
	case errors > 0 && radii > 0:
		return option.Errorf("%s does not go with %s; give that error as a radius too, with %s",
			option.Radius.Of(radii), option.PositionError.Of(errors), option.Radius.Of(errors))
	case b.IsChosen && (errors+radii > 0 || b.Radius > 0 || b.RadiusKpc > 0):
		return option.Errorf("%s chooses one radius for all the rows, so it goes with no errors and no other radius", option.Radius.As("auto"))
	case errors+radii == 0 && b.RadiusKpc == 0 || b.OnlyWeighs:
		b.Radius = cmp.Or(b.Radius, DefaultRadius)
	}
	for i := 1; i < len(b.options) && radii > 1; i++ {
		if b.options[i].Radius == "" {
			return option.Errorf("neither catalogue 1 nor catalogue %d has a radius; give %s or %s", i+1, option.Radius.Of(1), option.Radius.Of(i+1))
		}
	}
	return nil
}

func (b *Builder) checkLengths() error {
	redshifts := b.firstWith(func(o Options) string { return o.Redshift })
	switch c := b.Cosmology; {
	case !(b.RadiusKpc >= 0 && b.RadiusKpc <= 1e7):
		return option.Errorf("%s must be more than 0 and at most 10000Mpc", option.Radius)
	case c.Hubble != 0 && !(c.Hubble >= 10 && c.Hubble <= 1000):
		return option.Errorf("%s is in km/s/Mpc, and must be from 10 to 1000", option.Hubble)
	case !(c.OmegaM >= 0 && c.OmegaM <= 1):
		return option.Errorf("%s must be more than 0 and at most 1", option.OmegaM)
	case c != (Cosmology{}) && redshifts == 0:
		return option.Errorf("%s and %s need redshifts; give %s or %s", option.Hubble, option.OmegaM, option.Redshift.Of(1), option.Redshift.Of(2))
	}
	for i := 1; i < len(b.options) && b.RadiusKpc > 0 && redshifts != 1; i++ {
		if b.options[i].Redshift == "" {
			return option.Errorf("%s needs a redshift; name its column with %s or %s",
				option.Radius.As(LengthText(b.RadiusKpc)), option.Redshift.Of(1), option.Redshift.Of(i+1))
		}
	}
	return nil
}
