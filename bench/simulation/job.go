package main

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"time"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/parquet-go/parquet-go"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/engine/staging"
	"github.com/skybeam-project/skybeam/internal/engine/store"
	"github.com/skybeam-project/skybeam/internal/graph"
	"github.com/skybeam-project/skybeam/internal/match/join"
	"github.com/skybeam-project/skybeam/internal/match/plan"
	"github.com/skybeam-project/skybeam/internal/match/rule"
	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/internal/storage/lease"
	"github.com/skybeam-project/skybeam/internal/storage/publish"
	"github.com/skybeam-project/skybeam/internal/table/format"
	"github.com/skybeam-project/skybeam/internal/table/output"
	"github.com/skybeam-project/skybeam/schema"
)

// job is a match at 1 arcsec of two catalogues with the same objects, into a folder.
type job struct {
	workers, lanes int
	// Each catalogue has so many files, each of which is a split, and so many rows in all.
	files, rows, blocks int
	inOrder             bool
	latency             time.Duration
}

// nodeMemory is the default budget of a node with 64 GiB.
const nodeMemory = 32 << 30

// counts is what a job came to.
type counts struct {
	job
	stages []stageCounts
	pairs  int64
}

func (j job) simulate(ctx context.Context, setenv func(name, value string)) (*counts, error) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(j.lanes)) // a worker has a lane for each
	s, err := startStore(j.latency, setenv)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	if err := j.writeInputs(s); err != nil {
		return nil, err
	}
	s.begin("Plan")
	p, err := j.plan(ctx)
	if err != nil {
		return nil, err
	}
	held, err := lease.Acquire(ctx, "s3://"+jobBucket+"/staging")
	if err != nil {
		return nil, err
	}
	pairs, err := j.launch(ctx, s, p, held.Dir())
	s.begin("Clear")
	if released := held.Release(); err == nil {
		err = released
	}
	return &counts{j, s.stages, pairs}, err
}

type star struct {
	ID  int64   `parquet:"id"`
	RA  float64 `parquet:"ra"`
	Dec float64 `parquet:"dec"`
}

// writeInputs spreads every file over the whole sky, which is the worst case for a shuffle.
func (j job) writeInputs(s *countingStore) error {
	random, stars := rand.New(rand.NewPCG(1, 2)), make([]star, j.rows)
	for i := range stars {
		stars[i] = star{int64(i), 360 * random.Float64(), math.Asin(2*random.Float64()-1) * 180 / math.Pi}
	}
	var file bytes.Buffer
	w := parquet.NewGenericWriter[star](&file, parquet.PageBufferSize(1<<20))
	for _, catalogue := range []string{"a", "b"} {
		for i := range j.files {
			file.Reset()
			w.Reset(&file)
			if _, err := w.Write(stars[i*j.rows/j.files : (i+1)*j.rows/j.files]); err != nil {
				return err
			}
			if err := w.Close(); err != nil {
				return err
			}
			name, modified := fmt.Sprintf("%s/%05d.parquet", catalogue, i), map[string]string{"Last-Modified": "Mon, 02 Jan 2006 15:04:05 GMT"}
			if _, err := s.objects.PutObject(inputBucket, name, modified, &file, int64(file.Len()), nil); err != nil {
				return err
			}
		}
		random.Shuffle(len(stars), func(a, b int) { stars[a], stars[b] = stars[b], stars[a] })
	}
	return nil
}

func (j job) plan(ctx context.Context) (*plan.Plan, error) {
	request, err := (&plan.Options{Radius: healpix.Arcsec, Diagnose: true}).Check(make([]rule.Options, 2))
	if err != nil {
		return nil, err
	}
	request.KeepOrder = j.inOrder
	specs := make([]source.Spec, 2)
	for i, name := range []string{"a", "b"} {
		specs[i].Path = "s3://" + inputBucket + "/" + name + "/"
		if err := specs[i].FindFiles(ctx); err != nil {
			return nil, err
		}
	}
	p, err := request.Open(ctx, request.Inputs(specs), j.workers)
	if err != nil {
		return nil, err
	}
	p.Format, p.BlockRows = format.Parquet, int64((2*j.rows+j.blocks-1)/j.blocks)
	for _, c := range p.Catalogs { // files as small as these would share splits, and leave most lanes idle
		var splits []source.Split
		for _, split := range c.Splits {
			for part := range slices.Chunk(split.Parts, 1) {
				splits = append(splits, source.Split{Parts: part, Bytes: part[0].Bytes})
			}
		}
		c.Splits = splits
	}
	return p, nil
}

// launch does what a job's launcher does, with the simulation's runner.
func (j job) launch(ctx context.Context, s *countingStore, p *plan.Plan, dir string) (pairs int64, err error) {
	needs := p.Needs()
	needs.Pool = 0
	area, err := staging.HostCluster(ctx, dir, staging.Cluster{Memory: nodeMemory, Slots: 1, Needs: needs})
	if err != nil {
		return 0, err
	}
	defer area.Close()
	if err := p.Prepare(ctx, area.Budget); err != nil {
		return 0, err
	}
	if err := area.Store.Put(staging.PlanName, p); err != nil {
		return 0, err
	}
	pipeline, root := beam.NewPipelineWithRoot()
	graph.Sum(root, dir, graph.Match(root, dir, p.Shape(), beam.Impulse(root))...)
	if err := (runner{j.workers, s}).run(ctx, pipeline); err != nil {
		return 0, err
	}
	s.begin("Commit")
	return commit(area, p)
}

func commit(area *staging.Area, p *plan.Plan) (pairs int64, err error) {
	tally, err := store.Take[schema.Tally](area.Store, staging.TallyName)
	if err != nil {
		return 0, err
	}
	known, err := graph.KnownOf(area, tally.Values)
	if err != nil {
		return 0, err
	}
	if _, err := graph.SampleOf(area, p, tally.Values); err != nil {
		return 0, err
	}
	c := publish.Begin(area.Context)
	defer c.Close()
	table := output.Table{Format: p.Format, Fields: join.Fields(known), Pieces: tally.Pieces}
	if err := table.StageIn(c, &area.Workspace, publish.Target{Path: "s3://" + jobBucket + "/out/"}, ""); err != nil {
		return 0, err
	}
	return tally.Rows(), c.Publish()
}
