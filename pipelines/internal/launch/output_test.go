package launch

import (
	"strings"
	"testing"

	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/internal/testkit"
	"github.com/skybeam-project/skybeam/pipelines"
)

func TestAWebFileWithNoVersionIsNeverUnchanged(t *testing.T) {
	for version, wantSame := range map[string]bool{"": false, `"etag"`: true} {
		recipe := Recipe{Inputs: []storage.Entry{{Path: "http://127.0.0.1/a.csv", Size: 9, Version: version}}}
		first, err := recipe.Fingerprint(t.Context(), pipelines.Options{})
		testkit.Must(t, err)
		if second, _ := recipe.Fingerprint(t.Context(), pipelines.Options{}); (first == second) != wantSame {
			t.Errorf("version %q gives %s and %s", version, first, second)
		}
	}
}

func TestProvenanceGivesALongListByItsLength(t *testing.T) {
	got := Recipe{Options: []any{[]int{1, 2}, make([]int, longestList+1)}}.provenance()
	if !strings.Contains(got, `[[1,2],"1001 items"]`) {
		t.Errorf("got %.200s", got)
	}
}
