package pack

import (
	"cmp"
	"slices"

	"github.com/skybeam-project/skybeam/schema"
)

// ByBlock groups packs in memory, and returns a task for each block that has any, in the order of the blocks.
func ByBlock(packs []schema.Pack) (tasks []schema.Task) {
	packs = slices.Clone(packs)
	slices.SortStableFunc(packs, func(a, b schema.Pack) int { return cmp.Compare(a.Key.Block, b.Key.Block) })
	for len(packs) > 0 {
		n := 1
		for n < len(packs) && packs[n].Key.Block == packs[0].Key.Block {
			n++
		}
		tasks, packs = append(tasks, schema.Task{Number: packs[0].Key.Block, Portions: 1, Packs: packs[:n:n]}), packs[n:]
	}
	return tasks
}
