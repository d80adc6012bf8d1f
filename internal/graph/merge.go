package graph

import (
	"math"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/skybeam-project/skybeam/internal/engine/staging"
	"github.com/skybeam-project/skybeam/schema"
)

func init() {
	register.DoFn5x1[int, func(*schema.Tally) bool, func([]byte), emitPack, emitTally, error](&mergeFn{})
	register.Emitter1[[]byte]()
}

// lastBlock is the maximum, in a stage's tally, of the blocks that it had or made packs for.
const lastBlock = "last_block"

// valuesOnly is the catalogue of a pack that has no rows, and only brings the names of values to its block.
const valuesOnly = math.MinInt32

// scan reads a stage's splits, once the one element of after has arrived, and merges what the lanes found.
// Like after, the one element that it returns is the names of values ([]byte).
func (g *builder) scan(stage string, after beam.PCollection) beam.PCollection {
	_, names, _ := g.merged(stage, g.splits(stage, after))
	return names
}

// runAndMerge is run for a stage whose lanes find something that every block needs. It returns the stage's
// packs, and a pack for each block that names the merged value. A side input would not be safe on Spark.
func (g *builder) runAndMerge(stage string, tasks beam.PCollection) []beam.PCollection {
	packs, _, named := g.merged(stage, tasks)
	return []beam.PCollection{packs, named}
}

func (g *builder) merged(stage string, tasks beam.PCollection) (packs, names, named beam.PCollection) {
	s := g.s.Scope(stage)
	packs, tallies := beam.ParDo2(s, &stageFn{Dir: g.dir, Stage: stage}, tasks)
	names, named, tally := beam.ParDo3(s, &mergeFn{g.dir, stage}, beam.GroupByKey(s, beam.AddFixedKey(s, g.foldUp(stage, tallies))))
	g.tallies = append(g.tallies, tally)
	return packs, names, named
}

// merging is the tally of all a stage's lanes, with the names of the values that were made from theirs.
type merging struct {
	output
	made []string
}

// make stages a value for later stages, and for the launcher.
func (m *merging) make(area *staging.Area, kind string, value any) error {
	err := m.put(area, kind, value)
	m.made = append(m.made, m.tally.Values[len(m.tally.Values)-1])
	return err
}

type mergeFn struct{ Dir, Stage string }

func (f *mergeFn) ProcessElement(_ int, next func(*schema.Tally) bool, emitNames func([]byte), emitPack emitPack, emitTally emitTally) error {
	m := &merging{output: output{tally: AddUp(next)}}
	if err := Do(f.Dir, func(area *staging.Area) error { return stepOf(f.Stage).merge(area, m) }); err != nil {
		return err
	}
	names := strings.Join(m.made, " ")
	for block := range int64(m.tally.Maxima[lastBlock]) + 1 {
		key := schema.BlockKey{Block: block, Catalogue: valuesOnly}
		emitPack(key, schema.Pack{Key: key, Values: names})
	}
	emitTally(m.tally)
	emitNames([]byte(names))
	return nil
}
