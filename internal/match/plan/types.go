package plan

import (
	"slices"

	"github.com/skybeam-project/skybeam/internal/engine/budget"
	"github.com/skybeam-project/skybeam/internal/match/find"
	"github.com/skybeam-project/skybeam/internal/source/partition"
	"github.com/skybeam-project/skybeam/schema"
)

// Setting is that of the Plan, with a rule that knows which columns of text files turned out to be strings.
func (k *Known) Setting(blocks *Blocks, b budget.Budget) find.Setting {
	s := k.Plan.Setting(blocks, b)
	s.Rule = s.Rule.WithStrings(func(catalogue, field int) bool {
		c := k.Catalogs[catalogue]
		packed := c.Packed()
		inferred, _ := partition.Carry(packed.Fields, k.Census.Kinds[catalogue], packed.Chosen[slices.Index(c.Chosen, field)])
		return inferred.Type == schema.String
	})
	return s
}
