package words_test

import (
	"strings"
	"testing"

	"github.com/skybeam-project/skybeam/internal/front/words"
	"github.com/skybeam-project/skybeam/pipelines/match"
	"github.com/skybeam-project/skybeam/schema"
	"github.com/skybeam-project/skybeam/schema/option"
)

func TestAOneToOneMatchIsNotSuggestedWithPriors(t *testing.T) {
	result := match.Result{ReusedPartners: 3}
	result.Inputs = make([]schema.InputSummary, 2)
	for _, prior := range []string{"", "mag"} {
		job := match.Job{Catalogs: []match.Catalog{{}, {Astrometry: match.Astrometry{Prior: prior}}}}
		if text := words.Match(option.Plain, &job, &result); strings.Contains(text, "uses each only once") != (prior == "") {
			t.Errorf("the prior %q gives %q", prior, text)
		}
	}
}
