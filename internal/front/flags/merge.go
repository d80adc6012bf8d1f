package flags

import (
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"github.com/skybeam-project/skybeam/pipelines/match"
	"github.com/skybeam-project/skybeam/pipelines/merge"
	"github.com/skybeam-project/skybeam/schema/option"
)

// Merge is the flags of a merge.
type Merge struct {
	catalogFlags
	job *merge.Job
}

// NewMerge adds the flags that say what makes an object, and what the result has. None names a file or a URL.
func NewMerge(f *pflag.FlagSet, job *merge.Job) *Merge {
	f.Var(Angle(&job.Radius), "radius", "greatest separation of two linked rows, in mas, arcsec, arcmin or deg (default 1arcsec)")
	f.Float64Var(&job.Sigma, "sigma", 0, "link only rows within `N` standard deviations, as well as the radius (default errors only weigh the mean)")
	f.StringSliceVar(&job.Suffixes, "suffixes", nil, "`endings` for names that clash, one for each catalogue (default _1,_2)")
	f.StringVar(&job.Epoch, "epoch", "", "move positions by their proper motions to this `date`: a Julian year, MJD, JD or ISO date")
	return &Merge{addCatalogFlags(f, nil), job}
}

// Finish gives the job its catalogues, once the flags are set. A region that was given applies to them all.
func (m *Merge) Finish(paths []string) (err error) {
	if len(paths) < 2 || len(paths) > match.MaxCatalogs {
		return option.Usage(fmt.Errorf("a merge takes from 2 to %d catalogues, and was given %d", match.MaxCatalogs, len(paths)))
	}
	m.job.Catalogs, err = m.catalogsOf(paths)
	for i := range m.job.Catalogs {
		m.job.Catalogs[i].Region = m.catalogs[0].Region
	}
	return option.Usage(err)
}

// AddFiles adds the other flags of a merge, which are for the owner of the machine.
func (m *Merge) AddFiles() {
	MOC(m.set, &m.catalogs[0].Region)
	for _, name := range []string{"cone", "box", "moc"} {
		flag := m.set.Lookup(name)
		flag.Usage = strings.Replace(flag.Usage, "A's", "the", 1)
	}
}
