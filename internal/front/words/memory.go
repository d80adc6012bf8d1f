package words

import (
	"fmt"
	"strings"

	"github.com/skybeam-project/skybeam/pipelines"
)

// InMemory is Job for work whose rows were handed back, and not written anywhere.
func InMemory(s *pipelines.Summary, found string) string {
	var text strings.Builder
	for i := range s.Inputs {
		fmt.Fprintf(&text, "%c: %s\n%s", 'A'+i, describeInput(&s.Inputs[i]), Faults(s.Inputs[i].Faults))
	}
	fmt.Fprintf(&text, "%s\n%s in %.2f s\n", found, Counted(s.RowsWritten, "row"), s.Seconds)
	return text.String()
}
