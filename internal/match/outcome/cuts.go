package outcome

import (
	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/match/find"
)

// Calibrate follows Judge. If the match is Calibrated, it makes it again with the same model and the first
// catalogue shifted, to see what probabilities rows get that have no counterpart.
func (f *Finished) Calibrate(run Trial) error {
	if !f.Calibrated {
		return nil
	}
	trial, shifted := *f.Plan, *f.Rule
	shifted.Shift = min(max(3*f.radius(), 30*healpix.Arcsec), 30*healpix.Degree)
	trial.Rule, trial.Given, trial.Catalogs = &shifted, f.Model, nil
	trial.Find, trial.Neighbours, trial.Join = find.Best1, 1, find.Join{Pairs: true}
	trial.KeepOrder, trial.Placed, trial.Counts = false, false, false
	for _, c := range f.Catalogs {
		bare := *c
		bare.Chosen = nil
		trial.Catalogs = append(trial.Catalogs, &bare)
	}
	d, err := run(&trial)
	if err == nil {
		f.cuts, f.suggestedCut = f.Diagnosis.Chances.Cuts(&d.Chances, f.Model.Completeness)
	}
	return err
}
