package source

import (
	"context"
	"crypto/rand"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/source/hats"
	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/internal/storage/publish"
	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/schema/option"
)

// Input is what the user says about a catalogue.
type Input struct {
	// Path is a file, a folder, a glob, a URL, or a table of a TAP service as tap+URL#TABLE or vizier:TABLE.
	Path string
	// Name, if set, stands for the Path in the summary, the report and an output's metadata.
	Name string `json:",omitempty"`
	// RA and Dec name the position columns. By default they are found. Each may list, with commas,
	// the columns of its parts, and both may name one column that holds the two.
	RA, Dec string
	// Unit is that of the position columns, deg, rad, hour or hhmmss, where the file does not say.
	Unit string
	// Frame is that of the position columns, where the file does not say: icrs, galactic, supergalactic,
	// ecliptic, an equinox such as b1950 or j1975, or mixed if a column gives each row's.
	Frame string
	// Columns are the ones to carry to the output. By default all are.
	Columns []string
	// Where keeps only the rows for which this expression is true.
	Where string
	// Region keeps only the rows that lie in it.
	Region healpix.Region
	// AcceptOverflow reads the result of a query even if the service says that it cut it short.
	AcceptOverflow bool
	// SkipBadRows leaves out, and counts, the rows that have an impossible position or the wrong number of values.
	SkipBadRows bool `json:",omitempty"`
}

// NoColumn stands for none among an input's Columns. Whoever passes it must see that the result has some other.
const NoColumn = "\x00"

// Spec is an input with its files.
type Spec struct {
	Input
	Origin
	Common
	Number int             // 1 for the first catalogue, as in the options that messages name
	Files  []storage.Entry // set by FindFiles; of a HATS catalogue, those that describe it
	Index  *hats.Catalog   // nil unless it is HATS
	// Launcher is the process that found the files, and the folder that relative paths start from.
	Launcher struct{ Process, Folder string }

	// These serve only within one process: the table that is in memory in place of a file, and an index's cache.
	held  table.Table
	cache *Cache
}

var thisProcess = sync.OnceValue(rand.Text)

// FindFiles lists the input's files.
func (s *Spec) FindFiles(ctx context.Context) (err error) {
	ctx = storage.WithDownloads(ctx)
	s.Launcher.Process = thisProcess()
	s.Launcher.Folder, _ = os.Getwd() // without one, no relative path is found
	found, err := s.findOrigin(ctx)
	if err == nil && !found {
		err = s.findStored(ctx)
	}
	// A file that is named by itself is read as it is, wherever it lies.
	if err != nil || s.Index != nil || s.Stream || len(s.Files) == 1 && strings.HasPrefix(s.Path, s.Files[0].Path) {
		return err
	}
	s.findPartitions()
	return s.refuseVersioned(ctx)
}

func (s *Spec) findStored(ctx context.Context) (err error) {
	if s.Index, err = hats.Open(ctx, s.Path); err != nil {
		return err
	}
	if s.Index != nil {
		s.Files = s.Index.Described
		return nil
	}
	if s.Files, err = publish.Files(ctx, s.Path); err != nil {
		return err
	}
	return hats.RefuseWithin(s.Path, s.Files)
}

// Check finds what is wrong with the options of catalogue n.
func (in Input) Check(n int) error {
	if !slices.Contains([]string{"", "deg", "rad", "hour", packedUnit}, in.Unit) {
		return option.Errorf("%s is %q; it must be deg, rad, hour or hhmmss", option.Unit.Of(n), in.Unit)
	}
	if frame := in.givenFrame(); frame != "" && !frame.IsKnown() {
		return option.Errorf("%s is %q; it must be icrs, galactic, supergalactic, ecliptic, mixed, or an equinox such as b1950 or j1975", option.Frame.Of(n), in.Frame)
	}
	return in.Region.Validate()
}
