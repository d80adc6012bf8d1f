package pack

import (
	"cmp"
	"encoding/binary"
	"hash/crc32"
	"math"
	"slices"

	"github.com/skybeam-project/skybeam/internal/engine"
	"github.com/skybeam-project/skybeam/internal/engine/store"
	"github.com/skybeam-project/skybeam/schema"
)

// Rounds says how a shuffle is made in two rounds. In one round, each block would read a small pack from each lane's file.
// In two, a task first gathers the packs that one group of the files has for some consecutive blocks. Those are one range of
// each file, and become one pack for each block and catalogue. The zero value stands for one round.
type Rounds struct {
	Groups int64 // of files
	Blocks int64 // of each task
}

const (
	// A largePack is worth a request of its own.
	largePack = 1 << 20
	// Under fewLanes, or fewPacks for each worker, a second round would cost more than it saves.
	fewLanes, fewPacks = 16, 512
	// lanesPerTask leaves each worker several tasks, since one alone could not fill its network.
	lanesPerTask = 4
)

// PlanRounds is for a shuffle of about so many bytes of some catalogues, from all the lanes of some workers to so many blocks.
func PlanRounds(workers, lanes, blocks, catalogues, bytes int64) Rounds {
	packs := lanes * blocks * catalogues
	if lanes < fewLanes || packs < fewPacks*workers || bytes/packs >= largePack {
		return Rounds{}
	}
	// The first round makes lanes x parts requests and the second groups x blocks x catalogues. Their sum is least where they are equal.
	tasks := max(workers, lanes/lanesPerTask)
	parts := min(int64(math.Ceil(math.Sqrt(float64(tasks*blocks*catalogues)/float64(lanes)))), tasks, blocks)
	return Rounds{Groups: (tasks + parts - 1) / parts, Blocks: (blocks + parts - 1) / parts}
}

// TaskOf returns the number of the task that gathers a pack.
func (r Rounds) TaskOf(p schema.Pack) int64 {
	return p.Key.Block/r.Blocks*r.Groups + int64(crc32.ChecksumIEEE([]byte(p.Object)))%r.Groups
}

// Gatherer is one lane of the stage that joins small packs. It does not decode their rows.
type Gatherer struct {
	work   *engine.Workspace
	buffer []byte
	packs  []schema.Pack
}

// NewGatherer returns a lane for tasks whose packs are in files.
func NewGatherer(work *engine.Workspace) *Gatherer { return &Gatherer{work: work} }

// Do joins a task's packs, as many at a time as fit in the lane's memory.
func (g *Gatherer) Do(task schema.Task) error {
	var small []schema.Pack
	packs := slices.SortedFunc(slices.Values(task.Packs), func(a, b schema.Pack) int {
		return cmp.Or(cmp.Compare(a.Key.Block, b.Key.Block), cmp.Compare(a.Key.Catalogue, b.Key.Catalogue))
	})
	for i, p := range packs {
		isAlone := (i == 0 || packs[i-1].Key != p.Key) && (i == len(packs)-1 || packs[i+1].Key != p.Key)
		if p.Size >= largePack && isAlone || p.Size >= min(4*largePack, g.work.Spare()/2) {
			g.packs = append(g.packs, p)
		} else {
			small = append(small, p)
		}
	}
	for len(small) > 0 {
		n, size := 0, int64(0)
		for ; n < len(small) && size < g.work.Lane*3/4; n++ {
			size += small[n].Size + small[n].Segments*pendingSize
		}
		if err := g.join(small[:n]); err != nil {
			return err
		}
		small = small[n:]
	}
	return nil
}

// join writes a file that has one pack for each key of some, which are in the order of their keys.
func (g *Gatherer) join(packs []schema.Pack) error {
	ranges := make([]store.Range, len(packs))
	for i, p := range packs {
		ranges[i] = store.Range{Object: p.Object, Offset: p.Offset, Size: p.Size}
	}
	data, err := g.work.Store.ReadRanges(ranges, &g.buffer)
	if err != nil {
		return err
	}
	type listed struct{ entry, data []byte }
	var segments []listed
	var parts [][]byte
	name, offset := g.work.Store.NewName("rows"), int64(0)
	for i := 0; i < len(packs); {
		joined := schema.Pack{Key: packs[i].Key, Object: name, Offset: offset}
		for segments = segments[:0]; i < len(packs) && packs[i].Key == joined.Key; i++ {
			p := packs[i]
			joined.Size, joined.Segments, joined.Rows = joined.Size+p.Size, joined.Segments+p.Segments, joined.Rows+p.Rows
			rest := data[i][p.Segments*entrySize:]
			for entry := range slices.Chunk(data[i][:p.Segments*entrySize], entrySize) {
				_, _, size := readEntry(entry)
				segments, rest = append(segments, listed{entry, rest[:size]}), rest[size:]
			}
		}
		// In this order, a window of the block is one range of the pack.
		slices.SortFunc(segments, func(a, b listed) int {
			return cmp.Compare(binary.LittleEndian.Uint64(a.entry), binary.LittleEndian.Uint64(b.entry))
		})
		for _, s := range segments {
			parts = append(parts, s.entry)
		}
		for _, s := range segments {
			parts = append(parts, s.data)
		}
		g.packs, offset = append(g.packs, joined), offset+joined.Size
	}
	return g.work.Store.Spill(name, parts)
}

// Finish returns packs that have all the rows of the lane's tasks.
func (g *Gatherer) Finish() ([]schema.Pack, error) { return g.packs, nil }

// Close does nothing, since no file stays open.
func (*Gatherer) Close() {}
