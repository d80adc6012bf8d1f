package rule

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/schema"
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
	b = &Builder{Rule{Radius: radius, Sigma: sigma, Sides: make([]Side, n)}, options, epoch != "", make([]*Quantity, n), make([]unusedMotion, n)}
	if epoch != "" {
		if b.Epoch, err = ParseEpoch(epoch); err != nil {
			return nil, fmt.Errorf("--epoch: %w", err)
		}
	}
	hasErrors := false
	for i, o := range options {
		switch _, known := levels[o.ErrorLevel]; {
		case !known:
			return nil, fmt.Errorf("--error-level%d is %q; it must be 1sigma, 90 or 95", i+1, o.ErrorLevel)
		case o.Error == "" && (o.ErrorLevel != "" || o.ErrorFloor != 0):
			return nil, fmt.Errorf("--error-level%d and --error-floor%[1]d need --error%[1]d", i+1)
		case levels[o.ErrorLevel] != 1 && sigma == 0:
			return nil, fmt.Errorf("--error-level%d is for Gaussian errors; add --sigma", i+1)
		case !(o.ErrorFloor >= 0):
			return nil, fmt.Errorf("--error-floor%d must not be negative", i+1)
		}
		hasErrors, b.moving = hasErrors || o.Error != "", b.moving || o.Epoch+o.Motion != ""
	}
	switch {
	case !(radius >= 0 && radius <= 180*healpix.Degree):
		return nil, errors.New("--radius must be more than 0 and at most 180deg")
	case !(sigma >= 0 && sigma <= 1000):
		return nil, errors.New("--sigma must be more than 0 and at most 1000")
	case sigma > 0 && !hasErrors:
		return nil, errors.New("--sigma and --probability need errors; give --error1 or --error2")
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
		r, o, side := &resolver{all, &all[ra], include, catalogue + 1, ""}, b.options[catalogue], &b.Sides[catalogue]
		if rank != "" {
			q, _, err := r.column(rank, "--keep")
			if side.Rank = &q; err != nil {
				return err
			}
		}
		if o.Error != "" {
			if side.Errors, err = r.errors(o); err != nil {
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
		side.Motion, err = r.motion(o.Motion, "")
		return err
	}
}

// Finish decides, once every catalogue's columns are known, which move and to what date.
func (b *Builder) Finish() (*Rule, error) {
	if !b.moving {
		return &b.Rule, nil
	}
	var movers, named []int
	for i := range b.Sides {
		if b.Sides[i].Motion != nil {
			movers = append(movers, i)
		}
		if b.options[i].Motion != "" {
			named = append(named, i)
		}
	}
	if b.Epoch == 0 && len(movers) == 2 && len(named) == 1 {
		b.Sides[1-named[0]].Motion, movers = nil, named
	}
	if len(movers) == 0 {
		return nil, errors.New("an epoch is given, but no catalogue has columns pmra and pmdec; name its proper motions with --pm1 or --pm2")
	}
	for _, i := range movers {
		if b.epochs[i] == nil {
			return nil, fmt.Errorf("catalogue %d has proper motions, but the date of its positions is not known; give --epoch%[1]d", i+1)
		}
		b.Sides[i].Motion.Epoch = *b.epochs[i]
	}
	if len(b.Sides) == 2 && len(movers) == 1 {
		switch still, date := 1-movers[0], b.epochs[1-movers[0]]; {
		case date != nil && date.Name != "" && (b.Epoch == 0 || b.options[still].Epoch != ""):
			b.Sides[still].Dates = date
			return &b.Rule, nil
		case date != nil:
			b.Epoch = cmp.Or(b.Epoch, date.Constant)
		}
	}
	for i, o := range b.options {
		if o.Epoch != "" && b.Sides[i].Motion == nil && (b.epochs[i].Name != "" || b.epochs[i].Constant != b.Epoch) {
			return nil, fmt.Errorf("--epoch%d would go unused: catalogue %[1]d has no proper motions, and only one other can be moved to its dates, with no --epoch", i+1)
		}
	}
	if b.Epoch == 0 {
		return nil, errors.New("cannot tell what date to move the positions to; give --epoch")
	}
	return &b.Rule, nil
}
