package transforms

import (
	"github.com/apache/beam/sdks/v2/go/pkg/beam"
)

// Tile samples the positions in some splits (int64), and stages the cells of an index's leaves.
// It returns one element that says they are ready.
func Tile(s beam.Scope, dir string, splits beam.PCollection) beam.PCollection {
	ready, _ := scanAndMerge(s, dir, "Tile", splits)
	return ready
}

// WriteLeaves sends the rows of splits (int64) to their tiles, with copies in the margins, and encodes each
// tile, sorted, as a HATS leaf and its margin. It returns two collections of schema.Tally, which name the pieces.
func WriteLeaves(s beam.Scope, dir string, splits beam.PCollection) []beam.PCollection {
	return scatterAndWrite(s, dir, "ToTiles", "WriteLeaves", splits)
}

// WriteCone encodes the rows of splits (int64) that lie in a cone, with their distance from its centre.
// It returns two collections of schema.Tally, which name the pieces.
func WriteCone(s beam.Scope, dir string, splits beam.PCollection) []beam.PCollection {
	return scatterAndWrite(s, dir, "InCone", "WriteCone", splits)
}

func scatterAndWrite(s beam.Scope, dir, scatter, write string, splits beam.PCollection) []beam.PCollection {
	packs, read := beam.ParDo2(s.Scope(scatter), &splitFn{Dir: dir, Stage: scatter}, splits)
	s = s.Scope(write)
	_, written := beam.ParDo2(s, &blockFn{Dir: dir, Stage: write}, beam.Reshuffle(s, groupPacks(s, &groupFn{Whole: true}, packs)))
	return []beam.PCollection{read, written}
}
