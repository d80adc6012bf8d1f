package source

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/schema"
)

var epochWords = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b(?:[Ee]p(?:och)? ?= ?|at [Ee]poch |([Ee]poch:? ))([JB]?)((?:18|19|20)\d\d(?:\.\d+)?)(?:[^-\w]|$)`)
})

// withDescribedEpochs gives each position the epoch in its description, as in VizieR's "at Ep=2015.5", unless the file declares one.
func withDescribedEpochs(t table.Table) table.Table {
	stored := t.Info().Fields
	var fields []schema.Field
	for i := range stored {
		f := &stored[i]
		if f.Name == EpochColumn {
			return t // its rows have left their descriptions behind
		} else if f.Epoch != "" || !containsAny(f.Description, "Ep", "epoch") {
			continue
		}
		m := epochWords().FindStringSubmatch(f.Description)
		// Where no frame is named, "epoch 2000" often means the equinox.
		if m == nil || m[1] != "" && !containsAny(strings.ToLower(strings.Replace(f.Description, m[0], "", 1)), "equinox", "1950", "fk4", "fk5", "j2000", icrs) {
			continue
		} else if !ucdOf(f).isDeclared() && !nameOf(f).named {
			continue
		}
		if fields == nil {
			fields = slices.Clone(stored)
		}
		fields[i].Epoch = cmp.Or(m[2], "J") + m[3]
	}
	if fields == nil {
		return t
	}
	return table.Redescribe(t, fields)
}
