package geotiff

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/skybeam-project/skybeam/internal/engine"
	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/internal/storage/publish"
	"github.com/skybeam-project/skybeam/internal/swath"
	"github.com/skybeam-project/skybeam/internal/swath/coast"
	"github.com/skybeam-project/skybeam/internal/swath/meteor"
	"github.com/skybeam-project/skybeam/pipelines"
	"github.com/skybeam-project/skybeam/pipelines/internal/launch"
	"github.com/skybeam-project/skybeam/schema/option"
)

// Batch is what became of each pass.
type Batch struct {
	Made []Made `json:"made"`
	// Done names the maps that were there already. Outdated are those of them whose recordings or options have since changed.
	Done     []string `json:"done"`
	Outdated []string `json:"outdated"`
	// Kept are outdated too, but have lost a recording, so that a new map might show less. IfChanged leaves them.
	Kept []string `json:"kept"`
	// Quicklooks were missing, and were made again for maps that were there.
	Quicklooks []string `json:"quicklooks"`
	// Growing are the recordings that are still being written. Their passes are left for the next run.
	Growing []string `json:"growing"`
	// LeftOut says why each other file or pass has no map.
	LeftOut []string `json:"left_out"`
	Seconds float64  `json:"seconds"`
}

// Made is a new map in the folder.
type Made struct {
	Name string `json:"name"`
	Result
}

// RunEach makes a map and a quicklook of each pass, in the folder that Output names, and skips the passes that have one.
// With Overwrite it makes them all again, and with IfChanged as well only the outdated ones. Each map appears whole or not at all.
// A failure does not keep the other passes from their maps, and is returned at the end. It is no failure that there is no pass yet,
// but it is one if there are passes and all are left out.
func RunEach(ctx context.Context, job Job) (Batch, error) {
	return launch.Committed(ctx, job, job.Options, func(ctx context.Context, _ *publish.Commit, job Job) (Batch, error) {
		start := time.Now()
		s, err := openStation(ctx, job)
		if err != nil {
			return Batch{}, err
		}
		err = s.run(ctx)
		s.Seconds = time.Since(start).Seconds()
		return s.Batch, err
	})
}

// station is one run over a folder of recordings.
type station struct {
	Batch
	job      Job
	window   swath.Window
	options  string // a digest of those that a map depends on
	ledger   *ledger
	maps     []string  // the names in the folder
	listed   time.Time // when the recordings were
	unmapped []string  // what LeftOut says of passes
}

func openStation(ctx context.Context, job Job) (*station, error) {
	job.SummaryFile = ""
	options, err := job.mapOptions()
	switch {
	case job.Output == "" || hasExtension(job.Output, ".tif", ".tiff"):
		err = option.Errorf("with %s, give %s a folder", option.EachPass, option.Output)
	case job.Quicklook != "":
		err = option.Errorf("%s writes a quicklook beside each map; drop %s", option.EachPass, option.Quicklook)
	}
	if err != nil {
		return nil, pipelines.Usage(err)
	}
	s := &station{job: job, window: options.Window}
	var coastline coast.Lines
	if job.Coastline != "" {
		if coastline, err = launch.ReadCoastline(ctx, new(launch.Recipe), job.Coastline); err != nil {
			return nil, err
		}
	}
	// Skybeam's version and the TLEs are left out, since they change without making a map wrong.
	options.Window = swath.Window{}
	if s.options, err = digestOf(options, coastline, job.Date, job.Satellite, job.IgnoreParity); err != nil {
		return nil, err
	}
	reading, err := digestOf(engine.Version(), job.Date, job.Satellite, job.IgnoreParity)
	if err != nil {
		return nil, err
	}
	entries, err := storage.List(ctx, job.Output)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, entry := range entries {
		s.maps = append(s.maps, storage.Base(entry.Path))
	}
	s.ledger, err = readLedger(ctx, job.Output, reading)
	return s, err
}

func (s *station) run(ctx context.Context) error {
	files, err := launch.RecordingsOf(ctx, s.job.Recordings, s.filesIn)
	if err != nil {
		return err
	}
	s.listed = time.Now()
	const filesAtOnce = 32 // which bounds a survey's memory and staging
	for some := range slices.Chunk(s.ledger.keepOnly(files), filesAtOnce) {
		if err := s.survey(ctx, some); err != nil {
			return err
		}
	}
	var failures []error
	for _, pass := range s.ledger.passes(files) {
		if s.window.Meets(meteor.Seconds(pass.Start), meteor.Seconds(pass.End)) && ctx.Err() == nil {
			failures = append(failures, s.mapPass(ctx, pass))
		}
	}
	failures = slices.DeleteFunc(append(failures, context.Cause(ctx)), func(err error) bool { return err == nil })
	if len(failures) > 0 {
		return fmt.Errorf("%w (maps made: %d; failed: %d)", failures[0], len(s.Made), len(failures))
	}
	if len(s.unmapped) > 0 && len(s.Made)+len(s.Done)+len(s.Growing) == 0 {
		return fmt.Errorf("no pass could be mapped; %s", s.unmapped[0])
	}
	return nil
}

func pathsOf(files []storage.Entry) (paths []string) {
	for _, file := range files {
		paths = append(paths, file.Path)
	}
	return paths
}

// stemOf returns the name of a pass's map and quicklook, without the extension.
// One that is there keeps its name, even if its recordings now start at another time.
func (s *station) stemOf(pass recordedPass) string {
	stem := swath.NameOf(pass.Start, pass.Satellite, pass.Link)
	sender := stem[len(swath.NameLayout):]
	for _, extension := range []string{".tif", ".png"} {
		for _, other := range s.maps {
			stamp, sameSender := strings.CutSuffix(other, sender+extension)
			if !sameSender {
				continue
			}
			start, err := time.Parse(swath.NameLayout, stamp)
			end := cmp.Or(s.ledger.Maps[stamp+sender+".tif"].End, start)
			if err == nil && end.After(pass.Start.Add(-longestGap)) && start.Before(pass.End) {
				return stamp + sender
			}
		}
	}
	return stem
}

func (s *station) mapPass(ctx context.Context, pass recordedPass) error {
	if slices.ContainsFunc(pass.files, s.isGrowing) {
		return nil
	}
	stem, now := s.stemOf(pass), originOf(s.options, pass)
	name := stem + ".tif"
	was, known := s.ledger.Maps[name]
	outdated, lacking := known && now.addsTo(was), now.lacksSomeOf(was)
	if !slices.Contains(s.maps, name) || s.job.Overwrite && (!s.job.IfChanged || outdated && !lacking) {
		result, made, err := s.write(ctx, pass, stem, writing{replaceQuicklook: true})
		if !made {
			return err
		}
		s.Made, s.ledger.Maps[name] = append(s.Made, Made{name, result}), now
		return s.ledger.write(ctx, s.job.Output)
	}
	s.Done = append(s.Done, name)
	switch {
	case outdated && lacking:
		s.Kept = append(s.Kept, name)
	case outdated:
		s.Outdated = append(s.Outdated, name)
	case slices.Contains(s.maps, stem+".png"):
	case lacking:
		s.LeftOut = append(s.LeftOut, stem+".png: it cannot be made again, since a recording of its map has gone")
	default:
		_, made, err := s.write(ctx, pass, stem, writing{keepMap: true})
		if made {
			s.Quicklooks = append(s.Quicklooks, stem+".png")
		}
		return err
	}
	return nil
}

// write runs the job of one pass. It is no failure that the pass misses the map, or that a recording changes meanwhile.
func (s *station) write(ctx context.Context, pass recordedPass, stem string, w writing) (_ Result, made bool, _ error) {
	job := s.job
	job.Paths, job.IfChanged, job.Since, job.Until = pathsOf(pass.files), false, pass.Start.Add(-time.Second), pass.End.Add(time.Second)
	job.Output, job.Quicklook = storage.Join(s.job.Output, stem+".tif"), storage.Join(s.job.Output, stem+".png")
	result, err := launch.Committed(ctx, job, job.Options, w.stage)
	if err == nil {
		return result, true, nil
	}
	err = fmt.Errorf("%s.tif: %w", stem, err)
	if missesTheMap(err) {
		s.LeftOut, s.unmapped = append(s.LeftOut, err.Error()), append(s.unmapped, err.Error())
		return result, false, nil
	}
	if growing := s.findGrowing(ctx, pass.files); growing {
		return result, false, nil
	}
	return result, false, err
}

func digestOf(values ...any) (string, error) {
	encoded, err := json.Marshal(values)
	return fmt.Sprintf("%x", sha256.Sum256(encoded)), err
}

// missesTheMap reports whether a pass failed only for not having the area or the channels that its map needs.
func missesTheMap(err error) bool {
	fault, named := errors.AsType[*option.Error](err)
	return named && slices.ContainsFunc(fault.Mentions(), func(m option.Mention) bool {
		return slices.Contains([]option.Name{option.BBox, option.Channels, option.RGB, option.Camera}, m.Name)
	})
}
