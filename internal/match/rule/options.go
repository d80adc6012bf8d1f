package rule

import (
	"cmp"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/schema"
	"github.com/skybeam-project/skybeam/schema/option"
)

// Options is what the user says of one catalogue's errors, motions, radii and redshifts. An expression may stand for any column.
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
	// Radius gives each row its own: COL[:UNIT], or one angle or length for them all. The radii of a pair's rows add.
	Radius string
	// Redshift is the column by which lengths become angles.
	Redshift string
	// Prior is COL[,COL...]: values, such as magnitudes, whose spread among the counterparts is learnt for the probabilities.
	Prior string
}

// Builder makes a rule from the user's words and the catalogues' columns.
type Builder struct {
	Rule
	options []Options
	moving  bool
	epochs  []*Quantity
	// unused is what each catalogue has that the user did not ask for.
	unused       []unusedMotion
	where, score *pairText
	// mayBeStill says that the catalogues which move may be others than these.
	mayBeStill bool
}

// NewBuilder checks what can be checked before any file is read. It is given the rule's own settings, but for the epoch, which may be empty.
func NewBuilder(settings Rule, epoch string, options []Options) (b *Builder, err error) {
	n := len(options)
	b = &Builder{Rule: settings, options: options, moving: epoch != "", epochs: make([]*Quantity, n), unused: make([]unusedMotion, n)}
	b.Catalogues = make([]Terms, n)
	if epoch != "" {
		if b.Epoch, err = ParseEpoch(epoch); err != nil {
			return nil, option.Errorf("%s: %w", option.Epoch, err)
		}
	}
	for i, o := range options {
		if err := o.check(i+1, b.Sigma > 0 || b.OnlyWeighs); err != nil {
			return nil, err
		}
		b.moving = b.moving || o.Epoch+o.Motion != ""
	}
	if err := cmp.Or(b.checkLengths(), b.checkReach()); err != nil {
		return nil, err
	}
	if b.where, err = newPairText(option.Where, b.Where, n); err != nil {
		return nil, err
	}
	b.score, err = newPairText(option.Score, b.Score, n)
	return b, err
}

// WithRadius returns a new builder, of a rule that has this radius and of the first catalogue and another has only the motions.
func (b *Builder) WithRadius(radius healpix.Angle, other int) *Builder {
	trial, _ := NewBuilder(Rule{Radius: radius, Epoch: b.Epoch}, "", make([]Options, 2)) // nothing in them can be at fault
	for i, o := range []Options{b.options[0], b.options[other]} {
		trial.options[i] = Options{Epoch: o.Epoch, Motion: o.Motion}
	}
	trial.moving, trial.mayBeStill = b.moving, len(b.options) > 2
	return trial
}

// DefaultRadius is that of a rule with no other limit.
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
		if err := cmp.Or(b.where.include(r), b.score.include(r), r.reach(o, terms)); err != nil {
			return err
		}
		if o.Prior != "" {
			if err := r.priors(o.Prior, terms); err != nil {
				return err
			}
		}
		for i := range terms.Statistics {
			if err := r.statistic(&terms.Statistics[i]); err != nil {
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

// reach finds the columns that say how far a catalogue's rows reach.
func (r *resolver) reach(o Options, terms *Terms) (err error) {
	if o.Error != "" {
		terms.Errors, err = r.errors(o)
	}
	if o.Radius != "" && err == nil {
		terms.Radius, err = r.radius(o)
	}
	if o.Redshift != "" && err == nil {
		terms.Redshift = new(Quantity)
		*terms.Redshift, _, err = r.column(o.Redshift, option.Redshift.Of(r.number))
	}
	return err
}

// Finish completes the rule, once every catalogue's columns are known.
func (b *Builder) Finish() (_ *Rule, err error) {
	for other := min(1, len(b.Catalogues)-1); other < len(b.Catalogues) && err == nil; other++ {
		terms := &b.Catalogues[other]
		terms.Where, err = b.where.bind(&b.Rule, other)
		if err == nil {
			terms.Score, err = b.score.bind(&b.Rule, other)
		}
	}
	if b.moving && err == nil {
		err = b.chooseDates()
	}
	return &b.Rule, err
}

// chooseDates decides which catalogues move, and to what date.
func (b *Builder) chooseDates() error {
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
	if len(movers) == 0 && b.mayBeStill {
		return nil
	} else if len(movers) == 0 {
		return option.Errorf("an epoch is given, but no catalogue has columns pmra and pmdec; name its proper motions with %s or %s",
			option.Motion.Of(1), option.Motion.Of(2))
	}
	for _, i := range movers {
		if b.epochs[i] == nil {
			return option.Errorf("catalogue %d has proper motions, but the date of its positions is not known; give %s", i+1, option.Epoch.Of(i+1))
		}
		b.Catalogues[i].Motion.Epoch = *b.epochs[i]
	}
	if len(b.Catalogues) == 2 && len(movers) == 1 {
		switch still, date := 1-movers[0], b.epochs[1-movers[0]]; {
		case date != nil && date.Name != "" && (b.Epoch == 0 || b.options[still].Epoch != ""):
			b.Catalogues[still].Dates = date
			return nil
		case date != nil:
			b.Epoch = cmp.Or(b.Epoch, date.Constant)
		}
	}
	for i, o := range b.options {
		if o.Epoch != "" && b.Catalogues[i].Motion == nil && (b.epochs[i].Name != "" || b.epochs[i].Constant != b.Epoch) {
			return option.Errorf("%s would go unused: catalogue %d has no proper motions, and only one other can be moved to its dates, with no %s",
				option.Epoch.Of(i+1), i+1, option.Epoch)
		}
	}
	if b.Epoch == 0 {
		return option.Errorf("cannot tell what date to move the positions to; give %s", option.Epoch)
	}
	return nil
}
