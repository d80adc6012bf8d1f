package rule

import (
	"cmp"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/schema"
	"github.com/skybeam-project/skybeam/schema/option"
)

// Options is what the user says of one catalogue's errors and motions.
type Options struct {
	// Error is an angle, or COL[,COL[,COL]][:UNIT]: a radius; the errors in RA and
	// Dec, with their correlation or without; or an ellipse's axes and its angle.
	Error string
	// ErrorLevel is what the errors are: 1sigma, or the 90 or 95 percent contour.
	ErrorLevel string
	// ErrorFloor is the least error, and that of rows which have none.
	ErrorFloor healpix.Angle
	// Epoch is the date of the positions, or the column that has it.
	Epoch string
	// Motion is PMRA,PMDEC[,PARALLAX,RV][:UNIT], where PMRA includes cos(Dec).
	Motion string
}

// Builder makes a rule from the user's words and the catalogues' columns.
type Builder struct {
	Rule
	options []Options
	moving  bool
	epochs  []*Quantity
	// unused is what each catalogue has that the user did not ask for.
	unused []unusedMotion
}

// NewBuilder checks what can be checked before any file is read. epoch may be empty.
func NewBuilder(radius healpix.Angle, sigma float64, epoch string, options []Options) (b *Builder, err error) {
	n := len(options)
	b = &Builder{Rule{Radius: radius, Sigma: sigma, Catalogues: make([]Terms, n)}, options, epoch != "", make([]*Quantity, n), make([]unusedMotion, n)}
	if epoch != "" {
		if b.Epoch, err = ParseEpoch(epoch); err != nil {
			return nil, option.Errorf("%s: %w", option.Epoch, err)
		}
	}
	hasErrors := false
	for i, o := range options {
		switch _, known := levels[o.ErrorLevel]; {
		case !known:
			return nil, option.Errorf("%s is %q; it must be 1sigma, 90 or 95", option.ErrorLevel.Of(i+1), o.ErrorLevel)
		case o.Error == "" && (o.ErrorLevel != "" || o.ErrorFloor != 0):
			return nil, option.Errorf("%s and %s need %s", option.ErrorLevel.Of(i+1), option.ErrorFloor.Of(i+1), option.PositionError.Of(i+1))
		case levels[o.ErrorLevel] != 1 && sigma == 0:
			return nil, option.Errorf("%s is for Gaussian errors; add %s", option.ErrorLevel.Of(i+1), option.Sigma)
		case !(o.ErrorFloor >= 0):
			return nil, option.Errorf("%s must not be negative", option.ErrorFloor.Of(i+1))
		}
		hasErrors, b.moving = hasErrors || o.Error != "", b.moving || o.Epoch+o.Motion != ""
	}
	switch {
	case !(radius >= 0 && radius <= 180*healpix.Degree):
		return nil, option.Errorf("%s must be more than 0 and at most 180deg", option.Radius)
	case !(sigma >= 0 && sigma <= 1000):
		return nil, option.Errorf("%s must be more than 0 and at most 1000", option.Sigma)
	case sigma > 0 && !hasErrors:
		return nil, option.Errorf("%s and %s need errors; give %s or %s",
			option.Sigma, option.Probability, option.PositionError.Of(1), option.PositionError.Of(2))
	case !hasErrors:
		b.Radius = cmp.Or(radius, DefaultRadius)
	}
	return b, nil
}

// DefaultRadius is that of a rule with no errors.
const DefaultRadius = healpix.Arcsec

// Needs returns what finds a catalogue's columns for the rule, and for a rank if that names one.
func (b *Builder) Needs(catalogue int, rank string) source.Needs {
	return func(all []schema.Field, ra int, include func(int) int) (err error) {
		r, o, terms := &resolver{all, &all[ra], include, catalogue + 1, option.Mention{}}, b.options[catalogue], &b.Catalogues[catalogue]
		if rank != "" {
			q, _, err := r.column(rank, option.Mention{Name: option.Keep})
			if err != nil {
				return err
			}
			terms.Rank = &q
		}
		if o.Error != "" {
			if terms.Errors, err = r.errors(o); err != nil {
				return err
			}
		}
		if !b.moving {
			b.unused[catalogue] = r.findUnused()
			return nil
		}
		if b.epochs[catalogue], err = r.epoch(o.Epoch); err != nil {
			return err
		}
		terms.Motion, err = r.motion(o.Motion, "")
		return err
	}
}

// Finish decides, once every catalogue's columns are known, which move and to what date.
func (b *Builder) Finish() (*Rule, error) {
	if !b.moving {
		return &b.Rule, nil
	}
	var movers, named []int
	for i := range b.Catalogues {
		if b.Catalogues[i].Motion != nil {
			movers = append(movers, i)
		}
		if b.options[i].Motion != "" {
			named = append(named, i)
		}
	}
	if b.Epoch == 0 && len(movers) == 2 && len(named) == 1 {
		b.Catalogues[1-named[0]].Motion, movers = nil, named
	}
	if len(movers) == 0 {
		return nil, option.Errorf("an epoch is given, but no catalogue has columns pmra and pmdec; name its proper motions with %s or %s",
			option.Motion.Of(1), option.Motion.Of(2))
	}
	for _, i := range movers {
		if b.epochs[i] == nil {
			return nil, option.Errorf("catalogue %d has proper motions, but the date of its positions is not known; give %s", i+1, option.Epoch.Of(i+1))
		}
		b.Catalogues[i].Motion.Epoch = *b.epochs[i]
	}
	if len(b.Catalogues) == 2 && len(movers) == 1 {
		switch still, date := 1-movers[0], b.epochs[1-movers[0]]; {
		case date != nil && date.Name != "" && (b.Epoch == 0 || b.options[still].Epoch != ""):
			b.Catalogues[still].Dates = date
			return &b.Rule, nil
		case date != nil:
			b.Epoch = cmp.Or(b.Epoch, date.Constant)
		}
	}
	for i, o := range b.options {
		if o.Epoch != "" && b.Catalogues[i].Motion == nil && (b.epochs[i].Name != "" || b.epochs[i].Constant != b.Epoch) {
			return nil, option.Errorf("%s would go unused: catalogue %d has no proper motions, and only one other can be moved to its dates, with no %s",
				option.Epoch.Of(i+1), i+1, option.Epoch)
		}
	}
	if b.Epoch == 0 {
		return nil, option.Errorf("cannot tell what date to move the positions to; give %s", option.Epoch)
	}
	return &b.Rule, nil
}
