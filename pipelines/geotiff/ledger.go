package geotiff

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"time"

	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/internal/swath/meteor"
)

// ledgerName begins with an underscore, so that it is not taken for a recording.
const ledgerName = "_passes.json"

// ledger is what a folder of maps remembers, to spare the next run from reading every recording again. It may be deleted.
type ledger struct {
	// Reading digests the options with which the recordings were read.
	Reading    string               `json:"reading"`
	Recordings map[string]recording `json:"recordings"` // by path, without secrets
	Maps       map[string]origin    `json:"maps"`       // by name
}

// state is that of a file when it was read.
type state struct {
	Size    int64  `json:"size"`
	Version string `json:"version"`
}

func stateOf(file storage.Entry) state { return state{file.Size, file.Version} }

// origin is what a map was made from.
type origin struct {
	Options    string           `json:"options"` // a digest
	Recordings map[string]state `json:"recordings"`
	End        time.Time        `json:"end"` // of the pass
}

func originOf(options string, pass recordedPass) origin {
	o := origin{options, map[string]state{}, pass.End}
	for _, file := range pass.files {
		o.Recordings[storage.Redact(file.Path)] = stateOf(file)
	}
	return o
}

// has reports whether one of the recordings is in that state, under any name.
func (o origin) has(s state) bool {
	return slices.Contains(slices.Collect(maps.Values(o.Recordings)), s)
}

// addsTo reports whether there are other options or new data since a map was made.
func (o origin) addsTo(was origin) bool {
	for _, s := range o.Recordings {
		if !was.has(s) {
			return true
		}
	}
	return o.Options != was.Options
}

// lacksSomeOf reports whether a recording that a map was made from has gone, or has shrunk.
func (o origin) lacksSomeOf(was origin) bool {
	for path, s := range was.Recordings {
		if !o.has(s) && o.Recordings[path].Size < s.Size {
			return true
		}
	}
	return false
}

type recording struct {
	state
	Passes []span `json:"passes"`
	// Whole says that nothing of it was left out, so that another TLE could not show more.
	Whole bool `json:"whole"`
}

// span is a pass, without what only a new survey could keep right.
type span struct {
	Satellite string    `json:"satellite"`
	Link      string    `json:"link"`
	Start     time.Time `json:"start"`
	End       time.Time `json:"end"`
}

func readLedger(ctx context.Context, dir, reading string) (*ledger, error) {
	text, err := storage.ReadFile(ctx, storage.Join(dir, ledgerName))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	l := new(ledger)
	if err := json.Unmarshal(text, l); err != nil || l.Maps == nil {
		l = &ledger{Maps: map[string]origin{}}
	}
	if l.Reading != reading || l.Recordings == nil {
		l.Reading, l.Recordings = reading, map[string]recording{}
	}
	return l, nil
}

func (l *ledger) write(ctx context.Context, dir string) error {
	text, err := json.Marshal(l)
	if err != nil {
		return err
	}
	return storage.WriteFile(ctx, storage.Join(dir, ledgerName), text)
}

// keepOnly forgets the recordings that have gone or changed, and returns the files that are then unknown.
func (l *ledger) keepOnly(files []storage.Entry) (unknown []storage.Entry) {
	kept := map[string]recording{}
	for _, file := range files {
		path := storage.Redact(file.Path)
		if r := l.Recordings[path]; r.Whole && r.state == stateOf(file) && r.Version != "" {
			kept[path] = r
		} else {
			unknown = append(unknown, file)
		}
	}
	l.Recordings = kept
	return unknown
}

// recordedPass is a pass, and the files that have some of it.
type recordedPass struct {
	span
	files []storage.Entry
}

// passes joins the spans of some files, in order of time.
func (l *ledger) passes(files []storage.Entry) (passes []recordedPass) {
	var all []recordedPass
	for _, file := range files {
		for _, s := range l.Recordings[storage.Redact(file.Path)].Passes {
			all = append(all, recordedPass{s, []storage.Entry{file}})
		}
	}
	slices.SortStableFunc(all, func(a, b recordedPass) int { return a.Start.Compare(b.Start) })
	latest := map[[2]string]int{}
	for _, next := range all {
		sender := [2]string{next.Satellite, next.Link}
		i, seen := latest[sender]
		if !seen || next.Start.Sub(passes[i].End) >= longestGap {
			latest[sender], passes = len(passes), append(passes, next)
			continue
		}
		p := &passes[i]
		if next.End.After(p.End) {
			p.End = next.End
		}
		p.files = append(p.files, next.files...)
		slices.SortFunc(p.files, func(a, b storage.Entry) int { return cmp.Compare(a.Path, b.Path) })
		p.files = slices.Compact(p.files)
	}
	return passes
}

const longestGap = meteor.LongestGap * time.Second
