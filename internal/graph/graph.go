// Package graph holds the Beam transforms of Skybeam's jobs. They are thin: the work is in plain Go, rows
// stay in the job's staging area, and Beam moves only names and counts. Each takes the folder of that area.
package graph

import (
	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/skybeam-project/skybeam/internal/match/plan"
)

// Match adds the cross-match whose plan is in staging, or will be once the one element of after has arrived.
// It is the same graph on every runner; a stage that the job does not need is absent. It returns PCollections of schema.Tally.
func Match(s beam.Scope, dir string, shape plan.Shape, after beam.PCollection) []beam.PCollection {
	g := &builder{s: s, dir: dir, inProcess: shape.InProcess}
	if !shape.InProcess {
		g.workers, g.rounds = shape.Workers, shape.Rounds
	}

	var packs []beam.PCollection // of KV<BlockKey, Pack>
	var blocks beam.PCollection  // of Task
	if shape.Stored {
		blocks, packs = g.storedBlocks(after)
	} else {
		if shape.Dated {
			after = g.scan(datesStage, after)
		}
		after = g.scan(surveyStage, after)
		packs = g.runAndMerge(partitionStage, g.splits(partitionStage, after))
		packs[0] = g.gather(packs[0])
		blocks = g.groupBlocks(packs...)
	}
	if shape.Proposes {
		messages := g.propose(blocks, shape)
		if shape.Resolves {
			messages[0] = g.run(resolveStage, g.groupWhole(messages[0]))
		}
		blocks = g.groupBlocks(append(messages, packs...)...)
	}
	rows := g.run(matchStage, g.inOrder(blocks, !shape.KeepOrder))
	if shape.KeepOrder {
		g.run(sortStage, g.inOrder(g.groupWhole(g.gather(rows)), true))
	}
	return g.tallies
}

// propose returns packs of messages and then, if the prior is estimated, packs that name it.
func (g *builder) propose(blocks beam.PCollection, shape plan.Shape) []beam.PCollection {
	if shape.EstimatesPrior {
		return g.runAndMerge(proposeStage, blocks)
	}
	return []beam.PCollection{g.run(proposeStage, blocks)}
}

// Index adds the writing of a HATS collection. The tallies that it returns name the pieces of each leaf and its margin.
func Index(s beam.Scope, dir string) []beam.PCollection {
	g := &builder{s: s, dir: dir}
	leaves := g.scan(cutLeavesStage, beam.Impulse(s))
	packs := g.runAndMerge(toLeavesStage, g.splits(toLeavesStage, leaves))
	g.run(writeLeavesStage, beam.Reshuffle(s, g.groupWhole(packs...)))
	return g.tallies
}

// Cone adds a cone search. The tallies that it returns name the pieces of the output.
func Cone(s beam.Scope, dir string) []beam.PCollection {
	g := &builder{s: s, dir: dir}
	packs := g.runAndMerge(inConeStage, g.splits(inConeStage, beam.Impulse(s)))
	g.run(writeConeStage, beam.Reshuffle(s, g.groupWhole(packs...)))
	return g.tallies
}
